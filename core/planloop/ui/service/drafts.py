"""A visitor's small texts, such as a pasted plan or a form's entries. They are stored as they change."""

from planloop.ui.service.site import Site


class Drafts:
    """Texts by name. A name such as "plan:TASK_ID" ties its draft to one task or run, so two tabs do not collide."""

    def __init__(self, site: Site, owner: str) -> None:
        self._site = site
        self._owner = owner

    def find(self, name: str) -> str | None:
        return self._site.drafts.find(self._owner, name, self._site.store.draft)

    def get(self, name: str, default: str = "") -> str:
        text = self.find(name)
        return default if text is None else text

    def save(self, name: str, text: str | None) -> None:
        """With None for its text, the draft is removed."""
        site, owner = self._site, self._owner
        if text == self.find(name):
            return
        if text:
            site.hosting.check_text(text)
            site.check_room(owner, runs=0)
        site.drafts.save(owner, name, text, lambda: site.store.save_draft(owner, name, text))
