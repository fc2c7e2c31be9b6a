"""Tasks, states, formulas and the semantics of actions, with numbers and time."""

from planloop.planning.domain import LEAST_COST, Action, Axiom, Domain, Metric, Problem, TimedLiteral
from planloop.planning.effects import (
    Add,
    Context,
    Delete,
    Effect,
    ForEach,
    IncreaseCost,
    SimpleEffect,
    Update,
    UpdateOperator,
    When,
    bound_effect,
    by_context,
    changed_by,
    guards_in,
    quantified_in,
    simple_effects,
    spans_time,
    unshadowed,
)
from planloop.planning.expressions import (
    DURATION,
    TOTAL_COST,
    TOTAL_TIME,
    Amount,
    Arithmetic,
    Binding,
    FunctionTerm,
    NumericError,
    NumericProblem,
    Relation,
    Row,
    amount_text,
    bound_amount,
    bracketed,
    calculate,
    compare,
    compile_amount,
    picker,
    tidy,
)
from planloop.planning.facts import FactBase
from planloop.planning.formulas import (
    EQUALS,
    ROOT_TYPE,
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
    children,
    comparisons,
    conjuncts,
    free_variables,
    function_terms,
    is_variable,
    literals,
    negate,
    subformulas,
    substitute,
    without,
)
from planloop.planning.locations import Location, SourceMap, SourceText, Spans
from planloop.planning.plan import (
    CandidatePlan,
    Doubt,
    DoubtfulLine,
    Happening,
    Ignored,
    LineDoubt,
    Plan,
    PlanKind,
    Reading,
    Reason,
    Span,
    Standing,
    Step,
)
from planloop.planning.queries import Query
from planloop.planning.rules import Rule, RuleSet, stratify
from planloop.planning.state import Change, State, Subject, Trace, ValueChange, Watchers, name_of, subjects_of
from planloop.planning.task import TOLERANCE, LanguageCode, Phrasebook, Task, TaskSource, supertypes
from planloop.planning.tracing import locate_condition, locate_effect
from planloop.planning.world import StepEffects, World
