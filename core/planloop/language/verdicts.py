"""The validator's verdicts and causes as sentences."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches

from planloop.language.conditions import OPPOSITE_COMPARISONS
from planloop.language.english import on_one_line
from planloop.language.wording import Wording
from planloop.planning.expressions import Amount, FunctionTerm, NumericError, calculate, tidy
from planloop.planning.formulas import Atom, Comparison, Formula, Not, literals, negate
from planloop.planning.plan import Happening, Step
from planloop.planning.state import State
from planloop.validation import (
    BrokenInvariant,
    Cause,
    Destroyed,
    Exhausted,
    Failure,
    Fault,
    Interference,
    MissingTime,
    NeverHeld,
    NeverHolds,
    NumericFault,
    Shortfall,
    TimingFault,
    TooLate,
    UnknownAction,
    UnknownObject,
    Unmet,
    UnmetPrecondition,
    UnreadableStep,
    Validation,
    WrongArity,
    WrongDuration,
    WrongType,
    separated,
)

MAX_CONDITIONS = 8
_MAX_PROVIDERS = 3
_MAX_NAMED = 6
_MAX_QUOTED = 160
_MIRRORED = {"<": ">", "<=": ">=", "=": "=", "!=": "!=", ">=": "<=", ">": "<"}


def describe_verdict(
    wording: Wording, validation: Validation, instead: bool = False, limit: int = MAX_CONDITIONS
) -> str:
    """Whether the plan is valid, and if not, the first thing that is wrong, with at most `limit` conditions.

    `instead` adds what holds in place of each.
    """
    plan, task, say = validation.plan, wording.task, wording.say
    if plan.kind != "steps":
        return say(f"feedback.answer-{plan.kind}")
    if validation.valid:
        sentences = [_success(wording, validation)]
    elif validation.failures:
        failure = validation.failures[0]
        sentences = [describe_failure(wording, failure, validation.states[failure.state] if instead else None, limit)]
    else:
        unmet = unmet_listing(wording, validation.unmet_goals, validation.states[-1] if instead else None, limit)
        sentences = [say("feedback.goal-unmet" if plan.steps else "feedback.empty-goal-unmet", unmet=unmet)]
    if validation.sequenced and plan.steps:
        sentences.append(say("feedback.sequenced"))
    elif task.temporal and not validation.valid and separated(task, validation) is not None:
        sentences.append(say("feedback.no-gap", gap=tidy(10 * task.tolerance)))
    return wording.language.paragraph(sentences)


def describe_failure(
    wording: Wording, failure: Failure, state: State | None = None, limit: int = MAX_CONDITIONS
) -> str:
    """Given the state in which the step fails, it says what holds in place of each condition."""
    why = fault_clause(wording, failure.step, failure.fault, state, limit)
    if failure.time is None or isinstance(failure.fault, MissingTime):
        key = "cannot-run"
    elif isinstance(failure.fault, UnmetPrecondition):
        key = "cannot-end" if failure.fault.when == "end" else "cannot-start"
    else:
        key = "fails-at"
    step = quoted_step(wording, failure.step)
    return wording.say(f"feedback.{key}", number=failure.number, step=step, time=failure.time, why=why)


def describe_fault(wording: Wording, step: Step, fault: Fault, state: State | None = None) -> str:
    """Why a step cannot run, for a step that has no number."""
    why = fault_clause(wording, step, fault, state)
    return wording.say("feedback.step-cannot-run", step=quoted_step(wording, step), why=why)


def describe_simultaneous(wording: Wording, validation: Validation) -> list[str]:
    """Warnings of steps that share a time stamp and interfere, in a task without time."""
    say = wording.say
    return [
        say("feedback.simultaneous", first=each.first.step, second=each.second.step, subject=_subject(wording, each))
        for each in validation.simultaneous[:MAX_CONDITIONS]
    ]


def describe_cause(wording: Wording, cause: Cause | TooLate | Exhausted) -> str:
    condition = quoted(wording, cause.condition)
    match cause:
        case Destroyed(Not(fact), step) if step:
            return wording.say("feedback.made-true", step=step, condition=quoted(wording, fact))
        case Destroyed(_, step):
            return wording.say("feedback.destroyed" if step else "feedback.expired", step=step, condition=condition)
        case NeverHeld(_, providers):
            key = "feedback.never-held" if providers else "feedback.not-yet"
            return wording.say(key, condition=condition, ways=_ways(wording, providers))
        case NeverHolds():
            return wording.say("feedback.never-holds", condition=condition)
        case Exhausted(_, fact):
            return wording.say("feedback.exhausted", fact=wording.fact(fact))
        case Shortfall():
            return _shortfall(wording, cause)
        case TooLate(_, supply):
            return wording.say(
                "feedback.too-late", condition=condition, by=describe_happening(wording, supply), time=supply.time
            )


def unmet_listing(
    wording: Wording, unmet: Sequence[Unmet], state: State | None = None, limit: int = MAX_CONDITIONS
) -> str:
    """Clauses such as "B is not clear, because A is on B". Without the state, they have no "because".

    A quantified condition is quoted once, however many objects break it, and so is a fact that rules out several.
    """
    shown = unmet[: limit + (len(unmet) == limit + 1)]
    explained: set[Formula] = set()
    by_reason: dict[Atom | None, list[tuple[Formula, str]]] = {}
    for each in shown:
        clause = _falsity(wording, each)
        if each.part != each.condition and each.condition not in explained:
            named = {arg for atom, _ in literals(each.part) for arg in atom.args}
            unnamed = dict.fromkeys(wording.object(name) for _, name in each.witness if name not in named)
            names = wording.language.listing(unnamed)
            rule = quoted(wording, each.condition)
            clause = wording.say(f"feedback.breaks{'-for' if names else ''}", clause=clause, rule=rule, names=names)
        explained.add(each.condition)
        by_reason.setdefault(_reason(wording, each, state), []).append((each.part, clause))
    plain = [clause for _, clause in by_reason.pop(None, ())]
    if len(shown) < len(unmet):
        plain.append(wording.say("feedback.more-conditions", count=len(unmet) - len(shown)))
    groups = [_because(wording, clauses, fact) for fact, clauses in by_reason.items() if fact]
    return wording.say("feedback.semicolon").join([*groups, wording.language.clauses(plain)] if plain else groups)


def fault_clause(
    wording: Wording, step: Step, fault: Fault, state: State | None = None, limit: int = MAX_CONDITIONS
) -> str:
    """What is wrong with the step, to follow "cannot run:"."""
    language, say = wording.language, wording.say
    match fault:
        case UnmetPrecondition(unmet):
            return unmet_listing(wording, unmet, state, limit)
        case UnreadableStep():
            return say("feedback.unreadable-step")
        case UnknownAction(name):
            hint = _suggestion(wording, name, wording.task.domain.actions, str)
            return say("feedback.unknown-action", name=on_one_line(name, _MAX_QUOTED)) + hint
        case WrongArity(expected, given):
            clause = say("feedback.wrong-arity", action=step.action, count=expected, given=given)
            form = Step(step.action, tuple(each.name for each in wording.task.domain.actions[step.action].parameters))
            return clause if state is None else say("feedback.as-in", clause=clause, form=quoted_step(wording, form))
        case UnknownObject(name, expected):
            hint = _suggestion(wording, name, wording.task.objects_of(expected), wording.object)
            return say("feedback.unknown-object", name=on_one_line(name, _MAX_QUOTED)) + hint
        case WrongType(name, position, expected):
            noun = str if wording.style == "pddl" else wording.vocabulary.kinds.of_type
            wanted = language.with_article(language.listing(map(noun, expected), "or"))
            actual = language.listing(language.with_article(noun(kind)) for kind in wording.task.objects[name])
            called = wording.object(name)
            return say("feedback.wrong-type", position=position, wanted=wanted, name=called, actual=actual)
        case NumericFault(amount, problem):
            # The only numbers of a classical task are its costs.
            key = "undefined-cost" if wording.task.classical else problem
            return say(f"feedback.{key}", amount=wording.expression(amount))
        case _:
            return _timing_clause(wording, fault, state, limit)


def _timing_clause(wording: Wording, fault: TimingFault, state: State | None, limit: int) -> str:
    language, say = wording.language, wording.say
    match fault:
        case BrokenInvariant(unmet, by, start, end):
            needed = language.listing(language.capped([quoted(wording, each.part) for each in unmet], limit))
            key = "feedback.invariant-broken" if by else "feedback.invariant-unmet"
            by_what, now = by and describe_happening(wording, by), unmet_listing(wording, unmet, state, limit)
            return say(key, needed=needed, start=start, end=end, by=by_what, unmet=now)
        case WrongDuration(given, constraint, bound):
            if given is None or constraint is None or bound is None:
                return say("feedback.no-duration" if given is None else "feedback.bad-duration", given=given)
            wanted = _wanted(wording, constraint.operator, bound, constraint.right)
            return say("feedback.wrong-duration", wanted=wanted, given=given)
        case Interference(first, second):
            one, other = describe_happening(wording, first), describe_happening(wording, second)
            return say("feedback.interference", first=one, second=other, subject=_subject(wording, fault))
        case MissingTime():
            return say("feedback.missing-time")


def quoted(wording: Wording, formula: Formula) -> str:
    """A condition as a noun in a sentence. PDDL needs no quotation marks, and "both" quotes its words alone."""
    text = wording.formula(formula)
    if wording.style == "pddl":
        return text
    words = wording.language.quoted(text.removesuffix(str(formula)).rstrip())
    return words if wording.style == "words" else f"{words}{wording.language.space}{formula}"


def quoted_step(wording: Wording, step: Step, timed: bool = False) -> str:
    """`timed` includes its start and duration, if it has them. PDDL needs no quotation marks."""
    said = wording.timed_step(step) if timed else wording.step(step)
    text = on_one_line(said, _MAX_QUOTED * (2 if step.action else 1))
    return text if step.action and said == str(step) else wording.language.quoted(text)


def _ways(wording: Wording, providers: Sequence[Step]) -> str:
    steps = list(dict.fromkeys(quoted_step(wording, step) for step in providers))
    return wording.language.listing(wording.language.capped(steps, _MAX_PROVIDERS), "or")


def _shortfall(wording: Wording, cause: Shortfall) -> str:
    language, term, uses = wording.language, wording.expression(cause.term), [use for use in cause.uses if use.step]
    total = tidy(sum(use.amount for use in uses))
    steps = language.listing(language.capped([str(use.step) for use in uses], _MAX_NAMED))
    key = "feedback.unmoved" if not uses else "feedback.used" if total < 0 else "feedback.added"
    sentences = [wording.say(key, count=len(uses), steps=steps, amount=abs(total), term=term)]
    if cause.providers:
        sentences.append(wording.say("feedback.way-out", ways=_ways(wording, cause.providers)))
    return language.paragraph(sentences)


def _success(wording: Wording, validation: Validation) -> str:
    problem, count = wording.task.problem, len(validation.plan)
    if not count:
        return wording.say("feedback.empty-valid")
    details = [] if validation.makespan is None else [wording.say("feedback.by-time", time=validation.makespan)]
    if problem.minimizes_cost:
        details.append(wording.say("feedback.at-cost", cost=validation.cost))
    elif problem.metric is not None and validation.cost != validation.makespan:
        details.append(
            wording.say("feedback.with-metric", metric=wording.expression(problem.metric.amount), cost=validation.cost)
        )
    return wording.say("feedback.valid", steps=wording.say("words.steps", count=count), details="".join(details))


def _falsity(wording: Wording, unmet: Unmet) -> str:
    """A clause that says that the condition is false, with the values that a comparison reads."""
    language = wording.language
    if undefined := [term for term, value in unmet.values if value is None]:
        return language.clauses(wording.value(term, None) for term in undefined[:_MAX_NAMED])
    if bound := _missed_bound(wording, unmet):
        return bound
    if wording.style == "pddl":
        clause = wording.say("words.false", fact=unmet.part)
    else:
        clause = wording.formula(negate(unmet.part))
    values = language.clauses(wording.value(term, value) for term, value in unmet.values[:_MAX_NAMED])
    return wording.say("feedback.with-values", clause=clause, values=values) if values else clause


def _missed_bound(wording: Wording, unmet: Unmet) -> str | None:
    """For a comparison that has a fluent alone on one side: "the fuel must be at least 40, but is 25"."""
    comparison = unmet.part.part if isinstance(unmet.part, Not) else unmet.part
    if not isinstance(comparison, Comparison):
        return None
    values = {term: value for term, value in unmet.values if value is not None}
    operator = comparison.operator if comparison is unmet.part else OPPOSITE_COMPARISONS[comparison.operator]
    sides = (comparison.left, operator, comparison.right), (comparison.right, _MIRRORED[operator], comparison.left)
    for term, relation, other in sides:
        if isinstance(term, FunctionTerm) and term.function in wording.task.fluents and term in values:
            try:
                amount = calculate(other, {}, values)
            except NumericError:
                return None
            wanted = _wanted(wording, relation, tidy(amount), other)
            return wording.say("feedback.bound", term=wording.expression(term), wanted=wanted, value=values[term])
    return None


def _wanted(wording: Wording, relation: str, value: float, source: Amount) -> str:
    """Such as "at most 40 (the firewood)"."""
    wanted = wording.say(f"feedback.{relation}", amount=value)
    if isinstance(source, int | float):
        return wanted
    key = "feedback.namely-pddl" if wording.style == "pddl" else "feedback.namely"
    return wording.say(key, wanted=wanted, source=wording.expression(source))


def _reason(wording: Wording, unmet: Unmet, state: State | None) -> Atom | None:
    """The fact that holds instead of a plain condition."""
    if state is None or unmet.part != unmet.condition:
        return None
    # A plain verdict should not wait for the diagnosis and all that it imports.
    from planloop.diagnosis import holds_instead

    return holds_instead(wording.task, unmet.part, state)


def _because(wording: Wording, unmet: Sequence[tuple[Formula, str]], fact: Atom) -> str:
    """Two facts that differ only in their last words are told as one: "the truck is at the depot, not the airport"."""
    said, (wanted, _) = wording.fact(fact), unmet[0]
    if len(unmet) == 1 and isinstance(wanted, Atom) and wanted.predicate == fact.predicate:
        differing = [pair for pair in zip(fact.args, wanted.args, strict=True) if pair[0] != pair[1]]
        held, lacking = map(wording.object, differing[0])
        if len(differing) == 1 and wording.fact(wanted) == said.removesuffix(held) + lacking:
            return wording.say("feedback.contrast", fact=said, other=lacking)
    return wording.say("feedback.because", unmet=wording.language.clauses(clause for _, clause in unmet), fact=said)


def describe_happening(wording: Wording, happening: Happening) -> str:
    return wording.say(f"feedback.happening-{happening.part}", step=happening.step)


def _subject(wording: Wording, clash: Interference) -> str:
    subject = clash.subject
    return wording.expression(subject) if isinstance(subject, FunctionTerm) else quoted(wording, subject)


def _suggestion(wording: Wording, name: str, known: Iterable[str], worded: Callable[[str], str]) -> str:
    """Names the known name that is nearest to a misspelt one, if any is near."""
    nearest = get_close_matches(name, list(known), n=1, cutoff=0.75)
    return wording.say("feedback.nearest", name=worded(nearest[0])) if nearest else ""
