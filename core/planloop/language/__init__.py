"""Sentences, the prompt and feedback.

`feedback`, `findings` and `drafting` need search or a model, and are imported by their own names, so that validating a
plan starts fast.
"""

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
from planloop.language.guidance import MAX_LEGAL_STEPS, Guidance, write_guidance
from planloop.language.languages import LANGUAGES, language_of
from planloop.language.passages import Passage, PhraseKey
from planloop.language.prompt import Prompt, build_prompt
from planloop.language.template import DEFAULT_TEMPLATE
from planloop.language.verdicts import describe_cause, describe_fault, describe_simultaneous, describe_verdict
from planloop.language.wording import Wording, answer_wording, wording_of
