"""From a description to PDDL, round by round. It shares the driver, the planners and the conversation with `loop`."""

from planloop.formalizing.playing import (
    ROUNDS,
    example_formalization,
    formalize,
    new_formalization,
    play,
    settings_for,
    with_objection,
)
from planloop.formalizing.prompt import conversation_for, language_in
from planloop.formalizing.records import Draft, Formalization
