"""What the model is asked. Nothing here reads the reference."""

import re

from planloop.formalizing.records import Formalization
from planloop.formalizing.replies import definitions_in
from planloop.loop import Conversation
from planloop.parsing import domain_text, parse_domain
from planloop.planning.task import LanguageCode


def language_in(description: str) -> LanguageCode:
    """Chinese if it has more Chinese characters than English words. Either may quote names in the other."""
    characters, words = re.findall("[\u4e00-\u9fff]", description), re.findall("[A-Za-z]{2,}", description)
    return "zh" if len(characters) > len(words) else "en"


def conversation_for(record: Formalization) -> Conversation:
    """What the next round is asked."""
    parts = [record.say("role"), record.say("write-problem" if record.domain else "write-both")]
    if record.domain:
        parts.append(f"{record.say('the-domain')}\n```pddl\n{_domain_alone(record.domain)}\n```")
    parts.append(f"{record.say('the-description')}\n{record.description}")
    return Conversation("\n\n".join(parts), record.say("request"), record.iterations, record.settings.history)


def _domain_alone(text: str) -> str:
    """The domain's text with its comments, unless the file holds a problem too: that could give away the answer."""
    domain = parse_domain(text)
    if domain and any(each.kind == "problem" for each in definitions_in(text)):
        text = domain_text(domain)
    return text.strip()
