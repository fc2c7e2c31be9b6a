"""The symbol table: the names that a task declares, and the checks on each use of one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import chain, islice

from planloop.parsing.groups import Word
from planloop.parsing.limits import MAX_DIAGNOSTICS
from planloop.parsing.report import Report, Severity, counted, quoted
from planloop.planning.domain import Domain
from planloop.planning.expressions import bracketed
from planloop.planning.formulas import ROOT_TYPE, Parameter, is_variable
from planloop.planning.task import supertypes

Types = tuple[str, ...]
Scope = Mapping[str, Types]
"""The variables that are bound, with their types."""

Signatures = Mapping[str, tuple[Parameter, ...]]

OWN_OBJECT_TYPE = "'object' is PDDL's type of everything, so it can have no parent. Rename your own type."

_MAX_LISTED, _MAX_COMPARED = 20, 200
_OTHER_KIND = {
    "predicate": "is a function, so it is not true or false. Compare it, or in :init write (= (FUNCTION …) NUMBER).",
    "function": "is a predicate, so it has no value. For a number, declare it in :functions.",
}


def type_text(types: Types) -> str:
    return types[0] if len(types) == 1 else bracketed("either", *types)


def _declared(kind: str, names: Collection[str]) -> str:
    """A sentence that lists the names which the domain declares."""
    shown = [name[:100] for name in islice(names, _MAX_LISTED)]
    if len(names) > _MAX_LISTED:
        shown.append("…")
    return f"The domain's {kind}s are {', '.join(shown)}." if names else f"The domain has no {kind}s."


@dataclass
class SymbolTable:
    """The declared names, against which each use is checked. Offsets say where in the file to report something.

    `unreliable` has the kinds of name, such as "type", whose declarations had errors. An unknown name of such a kind is
    not reported, as it may only follow from those errors.

    `borrowed` is None in a problem. In a domain it collects the objects that actions name although they are not
    constants, and so must be borrowed from the problem.

    `features` has the requirements that the file makes use of, each with its first offset.

    `misspelt_types` has the predicates and functions declared with a type that seems misspelt, with offset and message.

    `object_parent_at` is where `:types` gives `object` a parent. That is an error once something is declared an object.
    """

    report: Report
    domain: Domain
    objects: Mapping[str, Types]
    unreliable: set[str] = field(default_factory=set)
    borrowed: dict[str, tuple[int, str]] | None = None
    features: dict[str, int] = field(default_factory=dict)
    misspelt_types: dict[tuple[str, str], tuple[int, str]] = field(default_factory=dict)
    object_parent_at: int | None = None
    _fits: dict[tuple[Types, Types], tuple[bool, bool]] = field(default_factory=dict)

    @property
    def in_problem(self) -> bool:
        return self.borrowed is None

    def uses(self, requirement: str, offset: int) -> None:
        self.features.setdefault(requirement, offset)

    @cached_property
    def bare_functions(self) -> set[str]:
        """The functions that may be written without brackets, as they have no arguments."""
        return {name for name, parameters in self.domain.functions.items() if not parameters} - set(self.objects)

    @cached_property
    def derived_predicates(self) -> set[str]:
        return {axiom.predicate for axiom in self.domain.axioms}

    def check_type(self, word: Word, signature: tuple[str, str] | None) -> None:
        """An undeclared type is an error, but in the `signature` of a predicate or function only a warning.

        Even there it is an error if it is close to a declared type and the predicate or function is then used.
        """
        if word.text == ROOT_TYPE and self.object_parent_at is not None:
            self.report.error(self.object_parent_at, OWN_OBJECT_TYPE)
            self.unreliable.add("type")
        if word.text != ROOT_TYPE and word.text not in self.domain.types and "type" not in self.unreliable:
            guess = self.report.did_you_mean(word.text, chain([ROOT_TYPE], self.domain.types))
            usual = _declared("type", self.domain.types) if self.in_problem else "Add it to :types."
            cause = f"The type {quoted(word.text)} is not declared. {guess or usual}"
            if signature and guess and signature not in self.misspelt_types:
                self.misspelt_types[signature] = word.offset, cause
            else:
                self.report.add("warning" if signature else "error", word.offset, cause)

    def check_call(self, kind: str, name: Word, args: Sequence[Word], scope: Scope, mismatch: Severity) -> None:
        """Checks a "predicate" or a "function" with its arguments. `mismatch` is the severity of an impossible type."""
        declared = self.domain.predicates if kind == "predicate" else self.domain.functions
        parameters = declared.get(name.text)
        if self.misspelt_types and (kind, name.text) in self.misspelt_types:
            self.report.error(*self.misspelt_types.pop((kind, name.text)))
        is_other_kind = parameters is None and name.text in (
            self.domain.functions if kind == "predicate" else self.domain.predicates
        )
        found = [self.types_of(arg, scope) for arg in args if not is_other_kind]
        if parameters is None:
            if is_other_kind:
                self.report.error(name.offset, f"{quoted(name.text)} {_OTHER_KIND[kind]}")
            elif kind not in self.unreliable and self.report.errors <= MAX_DIAGNOSTICS:
                fix = self._advice_for_undeclared(kind, name.text, found, declared)
                self.report.error(name.offset, f"The {kind} {quoted(name.text)} is not declared. {fix}")
        elif len(parameters) != len(args):
            self.report.error(
                name.offset,
                f"{quoted(name.text)} takes {counted(len(parameters), 'argument')}, not {len(args)}. "
                f"It is declared as {quoted(bracketed(name.text, *parameters))}.",
            )
        else:
            for arg, types, parameter in zip(args, found, parameters, strict=True):
                if types and types != parameter.types:
                    self._check_fit(name.text, arg, types, parameter, mismatch)

    def _advice_for_undeclared(self, kind: str, name: str, args: Sequence[Types | None], declared: Signatures) -> str:
        """What to do about an undeclared name. A problem must use the domain's, so it is told what those are."""
        fitting = [
            other
            for other, slots in islice(declared.items(), _MAX_COMPARED)
            if len(slots) == len(args)
            and all(
                not given or self._compare_types(given, slot.types)[1] for given, slot in zip(args, slots, strict=True)
            )
        ]
        guess = self.report.did_you_mean(name, fitting) or self.report.did_you_mean(name, declared)
        if not self.in_problem:
            return guess or f"Add it to :{kind}s."
        nearest = get_close_matches(name[:100], fitting, n=1, cutoff=0)
        if nearest and not guess:
            guess = f"Did you mean {quoted(nearest[0])}, which takes these arguments?"
        listed = islice(declared.items(), _MAX_LISTED + 1)
        signatures = [bracketed(other, *(slot.name for slot in slots)) for other, slots in listed]
        return f"{guess} {_declared(kind, signatures)}".strip()

    def types_of(self, term: Word, scope: Scope) -> Types | None:
        """The declared types of a variable or object; None, with a diagnostic, if it has no declaration."""
        types = self.objects.get(term.text) or scope.get(term.text)
        if types:
            return types
        shown = quoted(term.text)
        if is_variable(term.text):
            if term.text[1:] in self.objects:
                fix = f"Did you mean the object {quoted(term.text[1:])}?"
            else:
                where = "Name an object" if self.in_problem else "Add it to the parameters"
                fix = self.report.did_you_mean(term.text, scope, f"{where}, or bind it with forall or exists.")
            self.report.error(term.offset, f"The variable {shown} is not bound. {fix}")
        elif "object" not in self.unreliable and term.text not in (self.borrowed or ()):
            if "?" + term.text in scope:
                fix = f"Did you mean {quoted('?' + term.text)}?"
            else:
                fix = self.report.did_you_mean(term.text, self.objects)
            if self.borrowed is None:
                self.report.error(term.offset, f"The object {shown} is not declared. {fix or 'Add it to :objects.'}")
            else:
                self.borrowed[term.text] = (term.offset, fix)
        return None

    def _check_fit(self, name: str, arg: Word, types: Types, parameter: Parameter, mismatch: Severity) -> None:
        if (types, parameter.types) not in self._fits:
            self._fits[types, parameter.types] = self._compare_types(types, parameter.types)
        within, overlaps = self._fits[types, parameter.types]
        if within or "type" in self.unreliable:
            return
        self.report.add(
            "warning" if overlaps else mismatch,
            arg.offset,
            f"{quoted(arg.text)} has type {quoted(type_text(types))}, but {quoted(name)} takes type "
            f"{quoted(type_text(parameter.types))} there. Check its type and the order of the arguments.",
        )

    def _compare_types(self, given: Types, wanted: Types) -> tuple[bool, bool]:
        """Whether a given type is a wanted one or a subtype of it; and whether some object could have both types."""
        if any(kind != ROOT_TYPE and kind not in self.domain.types for kind in (*given, *wanted)):
            return True, True
        if not supertypes(self.domain, given).isdisjoint(wanted):
            return True, True
        return False, not self._subtypes(given).isdisjoint(self._subtypes(wanted))

    def _subtypes(self, types: Types) -> set[str]:
        found: set[str] = set()
        waiting = list(types)
        while waiting:
            kind = waiting.pop()
            if kind not in found:
                found.add(kind)
                waiting += self._children.get(kind, ())
        return found

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children = {ROOT_TYPE: list(self.domain.types)}
        for kind, parents in self.domain.types.items():
            for parent in parents:
                children.setdefault(parent, []).append(kind)
        return children
