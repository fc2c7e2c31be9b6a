"""What a model, and a person, is told about a failed plan."""

from planloop.language.feedback.explanation import SLIPS, Explanation
from planloop.language.feedback.hints import ToldDistances
from planloop.language.feedback.rules import describe_broken_rule, describe_rule
from planloop.language.feedback.writing import MAX_WORDS, told_hints, write_feedback, write_improvement, write_retry
