"""Plan to verdict, trace and causes."""

from planloop.validation.causes import (
    Cause,
    Destroyed,
    Exhausted,
    NeverHeld,
    NeverHolds,
    TooLate,
    find_causes,
    late_supplies,
)
from planloop.validation.cycles import revisits
from planloop.validation.links import CausalLink, causal_links
from planloop.validation.separation import separated
from planloop.validation.shortfalls import Shortfall, Use
from planloop.validation.steps import check_form, check_step, is_well_formed, precondition_of
from planloop.validation.validator import initial_cost, validate
from planloop.validation.verdict import (
    BrokenInvariant,
    ConflictingUpdates,
    DivisionByZero,
    Failure,
    Fault,
    Interference,
    MalformedStep,
    MissingTime,
    Overflow,
    TimingFault,
    UndefinedCost,
    UndefinedValue,
    UnknownAction,
    UnknownObject,
    Unmet,
    UnmetPrecondition,
    UnreadableStep,
    Validation,
    WrongArity,
    WrongDuration,
    WrongType,
)
