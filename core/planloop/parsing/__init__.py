"""PDDL and phrasebook text to a `Task`, with diagnostics, and back to text."""

from planloop.parsing.files import OnNote, decode, decode_names, read_text
from planloop.parsing.limits import MAX_FILE_BYTES, MAX_NESTING
from planloop.parsing.phrasebooks import clean_toml, parse_phrasebook, phrasebook_text, with_language, with_phrase
from planloop.parsing.printing import action_text, axiom_text, domain_text, problem_text
from planloop.parsing.tasks import check, load_task, parse_domain, parse_goal, parse_task
