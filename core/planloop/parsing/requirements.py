"""Requirement flags. They never change which plans are valid, so a missing one is only a warning."""

from collections.abc import Iterable, Mapping

from planloop.parsing.groups import Group, Word
from planloop.parsing.report import Report, quoted

_PURPOSES = {
    ":typing": "Types need",
    ":equality": "'=' needs",
    ":negative-preconditions": "'not' in a condition needs",
    ":disjunctive-preconditions": "'or' and 'imply' need",
    ":existential-preconditions": "'exists' needs",
    ":universal-preconditions": "'forall' in a condition needs",
    ":conditional-effects": "'when' and 'forall' in an effect need",
}
_ADL = tuple(_PURPOSES)
_PURPOSES |= {
    ":derived-predicates": "Derived predicates need",
    ":action-costs": "Action costs need",
    ":numeric-fluents": "Numeric conditions and effects need",
    ":durative-actions": "Durative actions need",
    ":duration-inequalities": "Bounds on a duration need",
    ":timed-initial-literals": "Timed literals need",
}
_IMPLIED = {
    ":adl": _ADL,
    ":ucpop": _ADL,
    ":quantified-preconditions": (":existential-preconditions", ":universal-preconditions"),
    ":disjunctive-preconditions": (":negative-preconditions",),
    ":fluents": (":action-costs", ":numeric-fluents"),
    ":timed-initial-literals": (":durative-actions",),
    ":time": (":durative-actions",),
    ":numeric-fluents": (":action-costs",),
    ":domain-axioms": (":derived-predicates",),
}
_OTHERS = (
    *(":strips", ":object-fluents", ":continuous-effects"),
    *(":preferences", ":constraints", ":non-deterministic", ":probabilistic-effects"),
)
_KNOWN = (*_PURPOSES, *_IMPLIED, *_OTHERS)


def read_requirements(sections: Iterable[Group], report: Report) -> tuple[str, ...]:
    flags = []
    for item in (item for section in sections if not section.damaged for item in section.items[1:]):
        if not isinstance(item, Word):
            report.error(item.offset, "Requirements have no brackets. The form is (:requirements :strips :typing …).")
        elif item.text in _KNOWN:
            flags.append(item.text)
        else:
            fix = report.did_you_mean(":" + item.text.lstrip(":"), _KNOWN, "It is ignored.")
            report.warn(item.offset, f"{quoted(item.text)} is not a known requirement. {fix}")
    return tuple(dict.fromkeys(flags))


def check_requirements(declared: Iterable[str], features: Mapping[str, int], report: Report) -> None:
    """Warns at the first use of each feature that no declared flag covers."""
    covered = {flag for given in declared for flag in (given, *_IMPLIED.get(given, ()))}
    for flag, offset in features.items():
        if flag in _PURPOSES and flag not in covered:
            report.warn(offset, f"{_PURPOSES[flag]} the requirement {flag}. Add it to :requirements.")
