"""The evaluator of conditions: whether one is true in a set of facts, and for which objects.

A condition is compiled once into a function, as a long plan tests the same few again and again. Objects for its
variables are found as a database would: by joining the facts of one atom after another, not by trying all choices.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import count
from typing import NamedTuple, TypeAlias

from planloop.errors import InputError
from planloop.planning.expressions import NumericError, Row, compare, compile_amount, picker
from planloop.planning.facts import MAX_COMBINATIONS, FactBase, Pattern
from planloop.planning.formulas import (
    EQUALS,
    And,
    Atom,
    Comparison,
    Exists,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    Parameter,
    alternatives_of,
    comparisons,
    conjuncts,
    free_variables,
    literals,
    negate,
    substitute,
)

Test: TypeAlias = Callable[[FactBase, Row], bool]
Spend: TypeAlias = Callable[[float], None]
"""Is told of each piece of work, in about microseconds, before it is done. It ends a search by raising an exception."""

MAX_VARIABLES = 500
"""Each variable may take a join of its own, and each join is one level deeper in Python's stack."""
_MAX_DISJUNCTS = 64
"""Splitting every disjunction can take exponential space. Those that are left whole are checked as they stand."""


def compile_condition(formula: Formula, columns: Sequence[str]) -> Test:
    """A function that tells whether the formula is true in some facts, when its free variables have a row's objects."""
    match formula:
        case Atom(predicate, args):
            pick = picker(args, columns)
            if predicate == EQUALS:
                return lambda facts, row: len(set(pick(row))) == 1
            return lambda facts, row: (predicate, pick(row)) in facts.true
        case Comparison():
            return _compile_comparison(formula, columns)
        case Not(part):
            test = compile_condition(part, columns)
            return lambda facts, row: not test(facts, row)
        case And(parts):
            return _all_of([compile_condition(part, columns) for part in parts])
        case Or(parts):
            tests = [compile_condition(part, columns) for part in parts]
            return lambda facts, row: any(test(facts, row) for test in tests)
        case Imply(premise, conclusion):
            return compile_condition(Or((Not(premise), conclusion)), columns)
        case Forall(variables, body):
            return compile_condition(Not(Exists(variables, negate(body))), columns)
        case Exists(variables, body):
            # The queries are planned on first use, as nested quantifiers can have very many.
            queries = cache(lambda: [Query(*each, columns) for each in disjuncts(variables, body)])
            return lambda facts, row: any(True for query in queries() for _ in query.rows(facts, row))


def _compile_comparison(comparison: Comparison, columns: Sequence[str]) -> Test:
    left, right = compile_amount(comparison.left, columns), compile_amount(comparison.right, columns)

    def compares(facts: FactBase, row: Row) -> bool:
        try:
            return compare(comparison.operator, left(facts.values, row), right(facts.values, row))
        except NumericError as error:
            facts.undefined = error
            return False

    return compares


def _all_of(tests: Sequence[Test]) -> Test:
    def all_hold(facts: FactBase, row: Row) -> bool:
        for test in tests:  # noqa: SIM110 (a generator would slow the innermost loop)
            if not test(facts, row):
                return False
        return True

    return tests[0] if len(tests) == 1 else all_hold


class _Join(NamedTuple):
    """Lengthens a row by the arguments of each fact that fits one atom, and keeps those rows that pass the `test`.

    `key` picks from a row the objects that the atom already has, and `work` is the cost of trying one fact.
    """

    pattern: Pattern
    key: Callable[[Row], Row]
    test: Test
    work: float

    def extend(self, rows: Iterable[Row], source: FactBase, facts: FactBase, spend: Spend | None) -> Iterator[Row]:
        index, key, test = source.index(self.pattern).rows, self.key, self.test
        for row in rows:
            fitting = index.get(key(row), ())
            if spend and fitting:
                spend(self.work * len(fitting))
            for args in fitting:
                facts.tries_left -= 1
                if facts.tries_left < 0:
                    raise _past_the_limit(f"{MAX_COMBINATIONS:,} combinations of objects")
                longer = row + args
                if test(facts, longer):
                    yield longer


class Query:
    """Finds the objects for `variables` that make a condition true, given a row of objects for the `columns`.

    It joins next the atom that promises the fewest facts, judged by the `sizes` of the predicates if they are given,
    and tests each conjunct as soon as all its variables are bound. It begins with the atom `first`, if there is one.
    """

    def __init__(
        self,
        variables: Sequence[Parameter],
        condition: Formula,
        columns: Sequence[str] = (),
        sizes: Mapping[str, int] | None = None,
        first: Atom | None = None,
    ) -> None:
        if len(variables) > MAX_VARIABLES:
            raise _past_the_limit(f"{MAX_VARIABLES} variables")
        unbound = {variable.name: variable.types for variable in variables}
        waiting = {part: free_variables(part) for part in conjuncts(condition)}
        self.planning_work = 20 + len(waiting) * (8 + len(variables))

        def take_tests() -> list[Test]:
            """Takes out the waiting conjuncts whose variables are all bound by now.

            A comparison waits for the conjuncts before it, as they may guard it against an undefined value.
            """
            ready: list[Formula] = []
            for position, (part, names) in enumerate(waiting.items()):
                is_next = position == len(ready)
                if names.isdisjoint(unbound) and (is_next or not any(comparisons(part))):
                    ready.append(part)
            for part in ready:
                del waiting[part]
            return [compile_condition(part, columns) for part in ready]

        def expected_facts(atom: Atom) -> tuple[float, bool, int]:
            """About how many of its facts fit one row. Ties go to an atom with a known argument, and few open ones."""
            still_open = sum(arg in unbound for arg in atom.args)
            size = sizes[atom.predicate] if sizes else 1
            return size ** (still_open / len(atom.args)), still_open == len(atom.args), still_open

        self._guard = _all_of(take_tests())  # The conjuncts that have none of the variables.
        self._joins: list[_Join] = []
        while unbound or first:
            atom, first = first, None
            if atom is None:
                # A variable that no atom binds gets every object of its type, from (= ?x ?x).
                any_object = Atom(EQUALS, (next(iter(unbound)),) * 2)
                atoms = (part for part in waiting if isinstance(part, Atom))
                atom = min(atoms, key=expected_facts, default=any_object)
                waiting.pop(atom, None)
            pattern = Pattern.of(atom, unbound)
            key = picker([atom.args[place] for place in pattern.known], columns)
            columns = (*columns, *atom.args)
            for arg in atom.args:
                unbound.pop(arg, None)
            tests = take_tests()
            self._joins.append(_Join(pattern, key, _all_of(tests), 1 + len(tests) / 3))
        self._chosen = picker([variable.name for variable in variables], columns)

    def rows(
        self, facts: FactBase, row: Row = (), spend: Spend | None = None, first_from: FactBase | None = None
    ) -> Iterator[Row]:
        """The row, lengthened by each choice for the variables. The facts must not change meanwhile.

        With `first_from`, the first atom is matched against those facts alone.
        """
        found: Iterable[Row] = [row]
        if not self._guard(facts, row):
            return
        for join in self._joins:
            found = join.extend(found, first_from or facts, facts, spend)
            first_from = None
        for longer in found:
            yield row + self._chosen(longer)


cached_test = lru_cache(maxsize=4096)(compile_condition)
cached_query = lru_cache(maxsize=4096)(Query)


def _past_the_limit(limit: str) -> InputError:
    return InputError(
        f"A condition needs more than {limit} to be checked, which is past the limit. "
        "Use fewer quantified variables, or give them narrower types."
    )


class Disjunct(NamedTuple):
    """It is true if some choice of objects for the variables makes the conjunction true."""

    variables: tuple[Parameter, ...]
    condition: And


def disjuncts(variables: tuple[Parameter, ...], condition: Formula, exposed: Container[str] = ()) -> list[Disjunct]:
    """Splits a condition into conjunctions, of which one is true exactly if the condition is.

    A join can only find objects through plain atoms. So an `or` or an `exists` is split up if it has one of the
    `variables` that no plain atom binds, or a predicate that the caller wants `exposed` as a plain atom.
    """
    done: list[Disjunct] = []
    waiting = [Disjunct(variables, And(tuple(conjuncts(condition))))]
    taken = free_variables(condition)
    # No variable of a user's has a space in its name, but one from an outer call may.
    fresh_names = (name for serial in count() if (name := f"? {serial}") not in taken)
    while waiting:
        disjunct = waiting.pop()
        part = _part_to_split(disjunct, exposed, room=_MAX_DISJUNCTS - len(done) - len(waiting))
        if part is None:
            done.append(disjunct)
            continue
        others, variables = [each for each in disjunct.condition.parts if each is not part], disjunct.variables
        if isinstance(part, Exists):
            renamed = {variable.name: next(fresh_names) for variable in part.variables}
            variables += tuple(Parameter(renamed[variable.name], variable.types) for variable in part.variables)
            branches: Sequence[Formula] = [substitute(part.body, renamed)]
        else:
            branches = alternatives_of(part)
        for branch in reversed(branches):
            waiting.append(Disjunct(variables, And((*others, *conjuncts(branch)))))
    return done


def _part_to_split(disjunct: Disjunct, exposed: Container[str], room: int) -> Or | Imply | Exists | None:
    """The first conjunct that is worth splitting, and that makes no more disjuncts than there is `room` for."""
    parts = disjunct.condition.parts
    joined = {arg for part in parts if isinstance(part, Atom) and part.predicate != EQUALS for arg in part.args}
    loose = {variable.name for variable in disjunct.variables} - joined
    for part in parts:
        if not isinstance(part, Or | Imply | Exists):
            continue
        fits = isinstance(part, Exists) or len(parts) == 1 or len(alternatives_of(part)) <= room
        if fits and (free_variables(part) & loose or any(atom.predicate in exposed for atom, _ in literals(part))):
            return part
    return None
