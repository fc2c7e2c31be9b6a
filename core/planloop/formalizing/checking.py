"""One round: the files are taken from the reply and checked, and the feedback is written.

Nothing here reads the reference, so the model cannot learn anything of it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from planloop.errors import Diagnostic, InputError
from planloop.formalizing.records import Draft, Formalization, Status
from planloop.formalizing.replies import Definition, definitions_in
from planloop.language import language_of
from planloop.loop import Reply
from planloop.modelling import Review, review
from planloop.modelling.sentences import joined, listed, say
from planloop.modelling.warnings import crowded_starts
from planloop.models import completion_of
from planloop.parsing import domain_text, parse_domain, parse_goal
from planloop.parsing.files import normalized
from planloop.parsing.groups import NAME, Group, read_groups
from planloop.parsing.report import Report
from planloop.planning.expressions import bracketed
from planloop.planning.locations import SourceText
from planloop.planning.plan import Plan
from planloop.planning.task import Task
from planloop.search import solve
from planloop.validation import validate

_DOMAIN_FILE, _PROBLEM_FILE = "domain.pddl", "problem.pddl"
_MOST_DIAGNOSTICS = 20
_ADVICE_ON_DOMAIN = re.compile(
    r"(?<=[.?]) [^.?]*(?:(?:to|in) :(?:types|constants|predicates|functions|requirements)|in the domain|the flag)\.$"
)
"""The last sentence of a diagnostic, if it offers a change to the domain, such as "Add it to :constants."."""


def take_reply(record: Formalization, reply: Reply) -> Draft:
    """The next round, not yet checked. A file stays as it was unless the reply has exactly one whole version of it.

    If that leaves no pair of files to check, the round is "incomplete", and its feedback asks for what is lacking.
    """
    last = record.iterations[-1] if record.iterations else None
    texts = {"domain": last.domain_text if last else record.domain, "problem": last.problem_text if last else ""}
    # Drafts inside a pasted `<think>` block are no part of the answer.
    found = definitions_in(normalized(completion_of(reply.completion.text, 0).text))
    versions = {kind: _versions(found, kind) for kind in (["problem"] if record.domain else texts)}
    taken = {kind: each[0].text for kind, each in versions.items() if len(each) == 1 and not each[0].cut_off}
    texts |= taken
    draft = Draft(len(record.iterations) + 1, reply.completion, reply.origin, texts["domain"], texts["problem"])
    notes = (record.say("own-domain"),) if _has_own_domain(record, found) else ()
    wanted = [kind for kind in versions if kind not in taken]
    if reply.completion.finish == "length" or any(each.cut_off for each in found):
        faults = [record.say("cut-off")]
    elif not found:
        faults, wanted = [record.say("no-pddl")], [kind for kind in wanted if not texts[kind]] or wanted
    else:
        # A file that the reply leaves out is unchanged, unless there has been none or the reply changes nothing.
        wanted = [kind for kind in wanted if versions[kind] or not texts[kind] or not any(versions.values())]
        faults = [record.say(f"missing-{kind}") for kind in wanted if not versions[kind]]
        faults += [record.say(f"two-of-{kind}", count=len(versions[kind])) for kind in wanted if versions[kind]]
    if not wanted:
        return replace(draft, warnings=notes)
    paragraph = language_of(record.language).paragraph
    verdict = paragraph([*notes, *faults])
    kept = [record.say(f"kept-{kind}") for kind in versions if kind not in wanted]
    request = record.say("send-both" if len(wanted) > 1 else f"send-{wanted[0]}")
    return replace(draft, status="incomplete", verdict=verdict, feedback=paragraph([verdict, *kept, request]))


def check_last(record: Formalization) -> Draft:
    """Checks the files of the last round, and returns that round with its verdict and its feedback."""
    draft = record.iterations[-1]
    reviewed, domain_notes = review(record.source_of(draft)), draft.warnings
    task, plan = reviewed.task, reviewed.plan
    if task and reviewed.solvable is None:
        # Solve is limited by the clock, so only a plan is taken from it: the rest may differ from machine to machine.
        plan = solve(task).plan
    status, verdict = _verdict(record, reviewed, has_plan=plan is not None)
    diagnostics = tuple(_diagnostics(record, reviewed.diagnostics))
    draft = replace(draft, status=status, verdict=verdict, diagnostics=diagnostics, plan=tuple(plan or ()))
    unmet = list(_unmet_objections(record, task)) if task else []
    if task:
        starts = (sentence for _, sentence in islice(crowded_starts(task), _MOST_DIAGNOSTICS))
        doubts = (*(joined(task, [record.say("impossible-start"), each]) for each in starts), *unmet)
        draft = replace(draft, warnings=(*domain_notes, *_goal_warnings(record, task), *doubts), doubts=doubts)
    if status in ("errors", "no-plan"):
        # Of the doubts, an impossible initial state is left out: it is among the diagnostics already.
        told = [*domain_notes, verdict, *_with_their_lines(record, diagnostics), *unmet, _declared_names(record)]
        return replace(draft, feedback=_lines(*told, request_to_revise(record)))
    # A doubt may be mistaken, so the model hears of each only once.
    heard = {doubt for past in record.iterations[:-1] if past.status != "no-plan" for doubt in past.doubts}
    if set(draft.doubts) <= heard:
        return draft
    offer_to_repeat = "" if unmet else record.say("or-repeat")
    return replace(draft, feedback=_lines(*domain_notes, *draft.doubts, request_to_revise(record), offer_to_repeat))


def request_to_revise(record: Formalization) -> str:
    return record.say("revise-problem" if record.domain else "revise-both")


def _versions(found: Iterable[Definition], kind: str) -> list[Definition]:
    """The different definitions of this kind. Two that differ only in layout or comments count as one."""
    return list({each.tokens: each for each in found if each.kind == kind}.values())


def _has_own_domain(record: Formalization, found: Iterable[Definition]) -> bool:
    """Whether the reply has a domain that is not the given one. Repeating that one does no harm."""
    given = parse_domain(record.domain) if record.domain else None
    written = (parse_domain(each.text) for each in _versions(found, "domain") if not each.cut_off)
    return given is not None and any(each is None or domain_text(each) != domain_text(given) for each in written)


def _verdict(record: Formalization, reviewed: Review, *, has_plan: bool) -> tuple[Status, str]:
    if (task := reviewed.task) is None:
        return "errors", record.say("errors", count=sum(each.severity == "error" for each in reviewed.diagnostics))
    if reviewed.why:
        return "no-plan", joined(task, [say(task, "no-plan"), reviewed.why.summary])
    return ("has-plan", say(task, "has-plan")) if has_plan else ("unknown", say(task, "plan-unknown"))


def _diagnostics(record: Formalization, found: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """The diagnostics about what the model wrote. None points into a given domain, or offers a change to it."""
    for each in found:
        if not record.domain and each.file in (_DOMAIN_FILE, _PROBLEM_FILE):
            yield each
        elif each.file == _PROBLEM_FILE:
            yield replace(each, cause=_ADVICE_ON_DOMAIN.sub("", each.cause))
        elif each.file == _DOMAIN_FILE and each.severity == "error":
            # The domain is sound by itself, so this is an object that it names and leaves to its problems.
            name = NAME.match(normalized(record.domain).split("\n")[each.line - 1], each.column - 1)
            cause = record.say("needs-object", name=name[0].lower() if name else "")
            yield Diagnostic(_PROBLEM_FILE, 1, 1, "error", cause)


def _with_their_lines(record: Formalization, diagnostics: tuple[Diagnostic, ...]) -> list[str]:
    """The diagnostics as text, errors first. Each quotes its line of PDDL, as a model cannot count lines."""
    draft, entries = record.iterations[-1], []
    files = {_DOMAIN_FILE: draft.domain_text.split("\n"), _PROBLEM_FILE: draft.problem_text.split("\n")}
    for each in sorted(dict.fromkeys(diagnostics), key=lambda each: each.severity):
        line = "".join(files[each.file][each.line - 1 : each.line])
        entries.append(f"{each}\n    {line[max(0, each.column - 100) : each.column + 100].strip()}")
    return language_of(record.language).capped(entries, _MOST_DIAGNOSTICS)


def _declared_names(record: Formalization) -> str:
    """The domain's types, constants, predicates and functions, to remind the model of the names it can use."""
    domain = parse_domain(record.iterations[-1].domain_text)
    if domain is None:
        return ""
    sections = {
        ":types": list(domain.types),
        ":constants": list(domain.constants),
        ":predicates": [bracketed(name, *parameters) for name, parameters in domain.predicates.items()],
        ":functions": [bracketed(name, *parameters) for name, parameters in domain.functions.items()],
    }
    return _lines(record.say("declared"), *(bracketed(key, *names) for key, names in sections.items() if names))


def _unmet_objections(record: Formalization, task: Task) -> Iterator[str]:
    """A sentence for each step that the user said should not be possible, and that still is."""
    for past in record.iterations:
        if past.forbidden and validate(task, Plan(past.forbidden)).feasible:
            yield record.say("still-possible", steps=" ".join(step.line for step in past.forbidden))


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _goal_warnings(record: Formalization, task: Task) -> Iterator[str]:
    """Warns if the goal holds at the start, or lacks a part that an earlier round had."""
    if validate(task, Plan(())).valid:
        yield record.say("goal-at-start")
    now = _goals_in(record.iterations[-1].problem_text)
    for past in record.iterations[:-1]:
        before = _goals_in(past.problem_text)
        # A goal that no longer parses was only misspelt or renamed, unless there are now fewer goals.
        lost = [goal for goal in before if goal not in now and (len(now) < len(before) or _parses(task, goal))]
        if lost:
            yield record.say("goal-weakened", number=past.number, goals=listed(task, lost))
            return


def _goals_in(problem: str) -> list[str]:
    """The conjuncts of the goal, as text. They are read from the brackets alone, so the problem may have errors."""
    top = read_groups(problem, Report(SourceText("problem", problem)))
    parts = [group for group in top.walk() if group.head == ":goal"] if top else []
    for part in parts:
        parts += part.groups if part.head in (":goal", "and") else []
    return list(dict.fromkeys(_written(part) for part in parts if part.head not in (":goal", "and")))


def _written(group: Group) -> str:
    return f"({' '.join(_written(item) if isinstance(item, Group) else item.text for item in group.items)})"


def _parses(task: Task, goal: str) -> bool:
    try:
        parse_goal(task, goal)
    except InputError:
        return False
    return True
