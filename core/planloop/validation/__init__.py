"""Plan to verdict, trace and causes."""

from planloop.validation.causes import (
    Cause,
    Destroyed,
    Exhausted,
    NeverHeld,
    NeverHolds,
    Shortfall,
    TooLate,
    Use,
    find_causes,
    late_supplies,
)
from planloop.validation.history import CausalLink, causal_links, revisits, truth_flips
from planloop.validation.providers import Providers
from planloop.validation.separation import separated
from planloop.validation.steps import check_form, is_well_formed, precondition_of
from planloop.validation.validator import initial_cost, validate
from planloop.validation.verdict import (
    BrokenInvariant,
    Failure,
    Fault,
    Interference,
    MalformedStep,
    MissingTime,
    NumericFault,
    TimingFault,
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
