"""Sentences, the prompt and feedback."""

from importlib import import_module
from typing import TYPE_CHECKING

from planloop.language.choices import (
    CUSTOM,
    STRATEGIES,
    STYLES,
    Strategy,
    Style,
    caveat,
    check_strategy,
    describe_reveals,
    reveals,
    unsuited,
    uses_search,
)
from planloop.language.guidance import MAX_LEGAL_STEPS, write_guidance
from planloop.language.languages import LANGUAGES, language_of
from planloop.language.passages import Passage, PhraseKey
from planloop.language.prompt import Prompt, build_prompt
from planloop.language.template import DEFAULT_TEMPLATE
from planloop.language.verdicts import (
    describe_cause,
    describe_fault,
    describe_simultaneous,
    describe_verdict,
)
from planloop.language.wording import Wording, answer_wording, wording_of

if TYPE_CHECKING:
    from planloop.language.drafting import draft_request, phrasebook_in_force, read_draft
    from planloop.language.feedback import SLIPS, Explanation, write_feedback, write_retry
    from planloop.language.findings import (
        describe_claim,
        describe_finding,
        describe_heading,
        describe_landmarks,
        describe_method,
        describe_reachability,
        describe_trend,
    )

__all__ = [
    "CUSTOM",
    "DEFAULT_TEMPLATE",
    "LANGUAGES",
    "MAX_LEGAL_STEPS",
    "SLIPS",
    "STRATEGIES",
    "STYLES",
    "Explanation",
    "Passage",
    "PhraseKey",
    "Prompt",
    "Strategy",
    "Style",
    "Wording",
    "answer_wording",
    "build_prompt",
    "caveat",
    "check_strategy",
    "describe_cause",
    "describe_claim",
    "describe_fault",
    "describe_finding",
    "describe_heading",
    "describe_landmarks",
    "describe_method",
    "describe_reachability",
    "describe_reveals",
    "describe_simultaneous",
    "describe_trend",
    "describe_verdict",
    "draft_request",
    "language_of",
    "phrasebook_in_force",
    "read_draft",
    "reveals",
    "unsuited",
    "uses_search",
    "wording_of",
    "write_feedback",
    "write_guidance",
    "write_retry",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Loads on first use the modules that need search or the models, so that validating starts fast."""
        if name in __all__:
            for module in ("findings", "feedback", "drafting"):
                if (found := getattr(import_module(f"{__name__}.{module}"), name, None)) is not None:
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
