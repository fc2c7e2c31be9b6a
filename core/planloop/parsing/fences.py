"""Markdown code fences, which come along with text that is pasted from a chat."""

import re

_FENCE = re.compile(r"^[^\S\n]*(?:```+|~~~+)[\w+-]*|(?<!`)```++[^\S\n]*+$", re.MULTILINE)
_NOT_NEWLINE = re.compile(r"[^\n]")


def unfenced(text: str, content: re.Pattern[str]) -> str:
    """The text with all but its code replaced by spaces, so that lines and columns stay as they were.

    The code is the fenced blocks in which `content` is found. Failing that, it is any part that has it, or else all the
    text but the fences.
    """
    fences = list(_FENCE.finditer(text)) if "```" in text or "~~~" in text else []
    if not fences:
        return text
    starts = [0, *(fence.end() for fence in fences)]
    ends = [*(fence.start() for fence in fences), len(text)]
    parts = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    wanted = [content.search(part) is not None for part in parts]
    # The parts lie outside and inside the fences in turn.
    if any(wanted[1::2]):
        wanted[::2] = [False] * len(wanted[::2])
    elif not any(wanted):
        wanted = [True] * len(parts)
    kept = [part if keep else _NOT_NEWLINE.sub(" ", part) for part, keep in zip(parts, wanted, strict=True)]
    return kept[0] + "".join(" " * len(fence[0]) + part for fence, part in zip(fences, kept[1:], strict=True))
