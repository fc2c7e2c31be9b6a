"""Wording for the names that a phrasebook lacks: fluent where a safe pattern fits, and otherwise neutral."""

from planloop.language.deriving.kinds import Kinds
from planloop.language.deriving.phrases import action_phrases, function_phrases, object_words, predicate_phrases
