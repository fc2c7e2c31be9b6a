"""A person's tags and note on a run."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from planloop.errors import InputError
from planloop.store.texts import storable

MAX_TAGS = 30
MAX_TAG_LENGTH = 60
MAX_NOTE_LENGTH = 20_000


@dataclass(frozen=True)
class Annotation:
    tags: tuple[str, ...] = ()
    note: str = ""

    @classmethod
    def of(cls, tags: Iterable[str], note: str = "") -> "Annotation":
        """Commas and semicolons separate tags. Raises `InputError` past a limit."""
        parts = (" ".join(part.split()) for tag in tags for part in re.split("[,;\n]", storable(tag)))
        tidy = tuple(dict.fromkeys(filter(None, parts)))
        if len(tidy) > MAX_TAGS or any(len(tag) > MAX_TAG_LENGTH for tag in tidy):
            raise InputError(f"A run has at most {MAX_TAGS} tags, of at most {MAX_TAG_LENGTH} characters each.")
        if len(note) > MAX_NOTE_LENGTH:
            raise InputError(f"A note has at most {MAX_NOTE_LENGTH:,} characters.")
        return cls(tidy, storable(note).strip())

    def joined(self, other: "Annotation") -> "Annotation":
        """Merges two annotations. A note that the other contains is left out, and so is whatever is past a limit."""
        shorter, longer = sorted((self.note, other.note), key=len)
        note = longer if shorter in longer else f"{self.note}\n{other.note}"
        return Annotation(tuple(dict.fromkeys(self.tags + other.tags))[:MAX_TAGS], note[:MAX_NOTE_LENGTH])

    def changed(self, before: "Annotation", after: "Annotation") -> "Annotation":
        """Applies an edit, from `before` to `after`, to this annotation, which another tab may have changed meanwhile.

        Tags that the edit did not touch stay. If both changed the note, both texts are kept.
        """
        tags = [tag for tag in self.tags if tag in after.tags or tag not in before.tags]
        tags += [tag for tag in after.tags if tag not in before.tags]
        if after.note in (before.note, self.note):
            note = self.note
        elif before.note and before.note in self.note:
            note = after.note.join(self.note.rsplit(before.note, 1))
        else:
            note = f"{self.note}\n{after.note}"
        return Annotation.of(tags, note)
