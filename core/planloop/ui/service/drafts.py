"""A visitor's small texts, such as a pasted plan or a form's entries. They are stored as they change."""

from planloop.ui.service.storage import Storage


class Drafts:
    """Texts by name. A name such as "plan:TASK_ID" ties its draft to one task or run, so two tabs do not collide."""

    def __init__(self, storage: Storage, owner: str) -> None:
        self._storage = storage
        self._owner = owner
        self.reload()

    def reload(self) -> None:
        self._texts = self._storage.drafts(self._owner)

    def get(self, name: str, default: str = "") -> str:
        return self._texts.get(name, default)

    def __contains__(self, name: str) -> bool:
        return name in self._texts

    def forget(self, name: str) -> None:
        self._texts.pop(name, None)
        self._storage.save_drafts(self._owner, {name: None})

    def save(self, **texts: str) -> None:
        changed = {name: text for name, text in texts.items() if text != self._texts.get(name)}
        self._storage.hosting.check_text(*changed.values())
        if changed:
            self._storage.check_room(self._owner, runs=0)
            self._texts |= changed
            self._storage.save_drafts(self._owner, changed)
