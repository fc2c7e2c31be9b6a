"""What the picture of boxes shows: for each moment, which token is in which box, and which labels each one has."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TypeAlias

from planloop.language import wording_of
from planloop.pictures.captions import Label
from planloop.pictures.history import Moment, Note, Tone, Value
from planloop.pictures.labels import label_of, natural_key, number_text, said_of_subject, value_words
from planloop.pictures.roles import Node, Transport
from planloop.pictures.selection import Selection
from planloop.planning.formulas import Atom, function_terms
from planloop.planning.state import Subject
from planloop.structure import invariants_of, structure_of

Pile: TypeAlias = tuple[Node, ...]
"""A token, followed by those that lie on it."""

GENERAL = Node("tray", "", "general")
"""For facts and values that are about no object."""
NOWHERE = Node("tray", "", "nowhere")
"""For things that are in no place at the moment."""

_MAX_LABELS = 40
"""On one box at one time."""
_PREPOSITION = re.compile(r"^(?:at|in)(?:[-_]|$)|[-_](?:at|in|on)$")


@dataclass(eq=False)
class Frame:
    """One moment. A token is `inside` a box or `upon` another token. A box's labels are keyed by their fact.

    `links` are facts about the two ends of a road, which are drawn as arrows along it.
    """

    blamed: set[Node]
    inside: dict[Node, Node]
    upon: dict[Node, Node] = field(default_factory=dict)
    labels: dict[Node, dict[Hashable, Label]] = field(default_factory=dict)
    links: dict[Atom, Tone] = field(default_factory=dict)

    @cached_property
    def piles(self) -> dict[Node, list[Pile]]:
        above = {lower: upper for upper, lower in self.upon.items()}
        piles: dict[Node, list[Pile]] = {}
        for token in sorted(self.inside, key=lambda token: natural_key(token.name)):
            pile = [token]
            while pile[-1] in above:
                pile.append(above[pile[-1]])
            piles.setdefault(self.inside[token], []).append(tuple(pile))
        return piles

    def host(self, token: Node) -> Node | None:
        return self.inside.get(token) or self.upon.get(token)

    def surroundings(self, node: Node | None) -> Iterator[Node]:
        """The node, its host, the host of that, and so on."""
        while node is not None:
            yield node
            node = self.host(node)


class Contents:
    """The frames of what a selection shows. For each box, `labels` and `piles` list what it has at one time.

    The labels of the `bare` predicate give only its value: "n2" in place of "height n2". With a `transport`, its
    `vehicles` are drawn as such, and `holds` maps each hold of a nameless one to that vehicle.
    """

    def __init__(self, shown: Selection, bare: str = "", transport: Transport | None = None) -> None:
        self.shown, self.task, self.roles, self.bare = shown, shown.task, shown.roles, bare
        self._is_goal = shown.history.partial
        self.transport = transport
        self.vehicles = transport.vehicles if transport else frozenset()
        self.holds = {hold: min(self.vehicles) for hold in transport.holds} if transport else {}
        self._find_tokens_and_boxes()
        self._static = [] if self._is_goal else list(self._static_labels())
        facts = sorted(each for each in shown.kept if isinstance(each, Atom))
        # Each fact that places a token, with the token's host, in the order in which they are placed.
        positions = sorted(filter(shown.placement, facts), key=self._closeness)
        self._positions = {fact: self.roles.placements[fact.predicate].spots(fact) for fact in positions}
        self._vacancies = [f for f in facts if f.predicate in self.roles.vacancies and f.args[0] in self._boxed]
        # Equal moments share a frame. There are many while a long plan works on objects that are not shown.
        self.frames = list(map(cache(self._frame), shown.history.moments(shown.kept.__contains__)))
        self.tokens: set[Node] = set()
        self.labels: dict[Node, list[dict[Hashable, Label]]] = {}
        self.piles: dict[Node, list[list[Pile]]] = {}
        for frame in dict.fromkeys(self.frames):
            self.tokens.update(frame.inside, frame.upon)
            for box, labels in frame.labels.items():
                self.labels.setdefault(box, []).append(labels)
            for box, piles in frame.piles.items():
                # A step leaves most boxes as they were.
                if [piles] != self.piles.setdefault(box, [])[-1:]:
                    self.piles[box].append(piles)

    def notes(self) -> list[list[Note]]:
        """For each moment, the changes that are not drawn; for a goal, its facts that are not."""
        if self._is_goal:
            return [[Note(fact) for fact in sorted(self.shown.omitted) if isinstance(fact, Atom)]]
        omitted = {subject for subject in self.shown.omitted if subject[0] not in self.task.derived_predicates}
        notes: list[list[Note]] = [[]]
        for added, deleted, _, updated in self.shown.history.changes:
            own = [Note(fact, "added") for fact in added if fact in omitted]
            own += [Note(fact, "deleted") for fact in deleted if fact in omitted]
            own += [Note(Value(term, old, new or 0), "added") for term, old, new, _ in updated if term in omitted]
            notes.append(own)
        return notes

    def title(self, box: Node) -> str:
        """A nameless token is called after its predicate: "robot" for (at-robot ?x), and a dot for a bare (at ?x)."""
        if box.kind == "object":
            return label_of(self.task, box.name) + (":" if box.part == "card" else "")
        if box in self.vehicles or box in self.holds:
            return ""
        if box.kind == "nameless":
            return _PREPOSITION.sub("", box.name) or "●"
        if box.kind == "cell":
            return f"{box.name} {box.part}"
        return self._title_of_nowhere() if box == NOWHERE else box.name

    def _title_of_nowhere(self) -> str:
        """It is "under way" in a timed plan, if an invariant proves that these things are somewhere between steps.

        Goals and piles need no place, so their box has no title.
        """
        waiting = {pile[0].name for piles in self.piles[NOWHERE] for pile in piles}
        groups = invariants_of(self.task).groups
        settled = {group.objects[0] for group in groups if group.exactly_one and len(group.objects) == 1}
        if self.task.temporal and NOWHERE not in self.frames[0].piles and waiting <= settled:
            return "under way"
        return "" if self._is_goal or any(frame.upon for frame in self.frames) else "elsewhere"

    def _find_tokens_and_boxes(self) -> None:
        """Which things move, and which objects have enough to them to be worth a box."""
        self._tokens = dict.fromkeys([*self.holds, *self.holds.values()])
        self._boxed = set(self.shown.places)
        flags: dict[str, set[str]] = {}
        for subject in sorted(self.shown.kept):
            if placement := self.shown.placement(subject):
                token, hosts = placement.token(subject), placement.spots(subject).values()
                self._tokens.update(dict.fromkeys([token, *hosts] if placement.kind == "on" else [token]))
                self._boxed.update(host.name for host in hosts if host.kind == "object")
            elif isinstance(subject, Atom) and len(subject.args) == 1:
                flags.setdefault(subject.args[0], set()).add(subject.predicate)
            elif owner := self.shown.owner(subject):
                self._boxed.add(owner)
        self._boxed.update(token.name for token in self._tokens if token.kind == "object")
        # Many objects with a flag or two each take less room, and read better, as lists under those flags.
        predicates = set[str]().union(*(flags[name] for name in flags.keys() - self._boxed))
        if len(flags.keys() - self._boxed) <= len(predicates):
            self._boxed.update(name for name in flags if len(flags[name]) > 1)

    def _static_labels(self) -> Iterator[tuple[Subject, str]]:
        """Unchanging facts and numbers that help to follow a plan, with their words.

        They are the flags that set a few places apart, such as having a pump, and the limits that conditions put on a
        changing value. At full detail they are all numbers in conditions, and the one thing that an object is tied to.
        """
        task, roles, places = self.task, self.roles, set(self.shown.places)
        is_full = self.shown.detail == "everything"
        regions = roles.transport.regions if roles.transport else {}
        most = len(places) - 1 if len(places) <= 6 else len(places) / 2
        for name, facts in structure_of(task).initial.items():
            if name not in task.static_predicates or name in roles.roads:
                continue
            flags = [fact for fact in facts if len(fact.args) == 1 and fact.args[0] in places]
            if len(flags) <= most:
                yield from ((fact, self._words(fact, fact.args[0])) for fact in flags)
            if is_full and len({fact.args[0] for fact in facts if len(fact.args) == 2}) == len(facts):
                ties = (f for f in facts if f.args[0] not in roles.levels and regions.get(f.args[0]) != f.args[1])
                yield from ((fact, self._words(fact, fact.args[0])) for fact in ties)
        valued = {each.args for each in self.shown.kept if not isinstance(each, Atom)}
        conditions = (task.goal, *(action.all_conditions for action in task.domain.actions.values()))
        read = {term.function for each in conditions for term in function_terms(each)} - task.fluents
        for term, value in task.problem.values.items():
            if term.function in read and len(term.args) == 1 and (is_full or term.args in valued):
                yield term, f"{term.function} {number_text(value)}"

    def _frame(self, moment: Moment) -> Frame:
        nameless = (Node("nameless", predicate) for predicate, _ in moment.unmet)
        frame = Frame({*(Node("object", name) for name in moment.blamed), *nameless}, inside=dict(self.holds))
        self._label_facts(frame, moment, placed=self._place_tokens(frame, moment))
        for value in moment.values:
            owner = Node("object", value.term.args[0]) if value.term.args else GENERAL
            has_room = self.transport and owner == GENERAL
            words = wording_of(self.task).value(value.term, value.now) if has_room else value_words(value)
            frame.labels.setdefault(owner, {})[value.term] = Label(words, moment.tone(value))
        for subject, words in self._static:
            if subject.args[0] in self._boxed:
                frame.labels.setdefault(Node("object", subject.args[0]), {}).setdefault(subject, Label(words, "static"))
        for owner, labels in frame.labels.items():
            if len(labels) > _MAX_LABELS:
                urgent = sorted(labels.items(), key=lambda pair: pair[1].tone in ("plain", "static"))[:_MAX_LABELS]
                frame.labels[owner] = {**dict(urgent), "more": Label(f"{len(labels) - _MAX_LABELS} more", "static")}
        return frame

    def _place_tokens(self, frame: Frame, moment: Moment) -> set[Atom]:
        """Returns the facts that the positions show. One that contradicts them, in a faulty state, is left out."""
        placed, others = set(), []
        for fact in filter(moment.facts.__contains__, self._positions):
            spots, is_pile = self._positions[fact], self.roles.placements[fact.predicate].kind == "on"
            is_free = not any(frame.host(token) or token in frame.surroundings(host) for token, host in spots.items())
            if is_free and not (is_pile and any(host in frame.upon.values() for host in spots.values())):
                (frame.upon if is_pile else frame.inside).update(spots)
                placed.add(fact)
            elif not is_pile:
                others.append(fact)
        # A crate on a pile is also at the pile's place.
        for fact in others:
            if all(host in frame.surroundings(frame.host(token)) for token, host in self._positions[fact].items()):
                placed.add(fact)
        for token in self._tokens:
            if not frame.host(token) and (token.kind == "object" or token in self.vehicles):
                frame.inside[token] = NOWHERE
        return placed

    def _closeness(self, fact: Atom) -> int:
        """A rank: "on the crate" is drawn before "in the truck", that before a place, and that before a tray."""
        placement = self.roles.placements[fact.predicate]
        if placement.kind == "on":
            return 0
        if placement.spots(fact)[placement.token(fact)] in self._tokens:
            return 1
        return 2 if placement.hosts else 3

    def _label_facts(self, frame: Frame, moment: Moment, placed: set[Atom]) -> None:
        """Labels the facts that positions do not show, those that have just gone, and those that are needed."""
        deleted = (old for old in moment.deleted - moment.unmet if not self.shown.placement(old))
        gone = {old for old in deleted if not any(self._replaces(new, old) for new in moment.added)}
        vacant = self._vacant(placed)
        # A position cannot show the hand in (carry ?robot ?ball ?hand), so that fact keeps its label.
        evident = {fact for fact in placed if len(fact.args) <= len(self.roles.placements[fact.predicate].hosts) + 1}
        if not self._is_goal:
            evident |= {fact for fact in self._vacancies if (fact in vacant) == (fact in moment.facts)} - moment.unmet
        for fact in sorted((moment.facts | gone) - evident, key=lambda fact: natural_key(str(fact))):
            self._add_label(frame, fact, moment.tone(fact))
        for needed in sorted(moment.unmet & self.shown.kept - moment.facts):
            placement = self.shown.placement(needed)
            # A ring says enough about a thing that is in the wrong place, or a gripper that is not free.
            is_about_hold = len(needed.args) == 1 and Node("object", needed.args[0]) in self.holds
            if isinstance(needed, Atom) and not (placement and placement.hosts) and not is_about_hold:
                self._add_label(frame, needed, "unmet", "needed: ")
        # A box can look empty without being free: its `:init` may lack the fact, or its content may not be shown.
        if not (self._is_goal or self.task.temporal):
            for fact in sorted(vacant - moment.facts - moment.unmet - gone):
                self._add_label(frame, fact, "plain", "not: ")

    def _vacant(self, placed: set[Atom]) -> set[Atom]:
        """The facts, such as (clear x), that follow from nothing being drawn in or on their object."""
        filled = {(f.predicate, f.args[index]) for f in placed if (p := self.shown.placement(f)) for index in p.hosts}
        fillers = self.roles.vacancies
        return {f for f in self._vacancies if not any((name, f.args[0]) in filled for name in fillers[f.predicate])}

    def _replaces(self, new: Atom, old: Atom) -> bool:
        """Whether the new fact takes the old one's spot, as (fuel t 2) replaces (fuel t 3)."""
        if self.shown.owner(new) != self.shown.owner(old):
            return False
        value = self.roles.variables.get(new.predicate)
        if new.predicate == old.predicate and value is not None:
            return new.args[:value] + new.args[value + 1 :] == old.args[:value] + old.args[value + 1 :]
        shown_alike = not new.args or new.args[0] in self._boxed
        return shown_alike and invariants_of(self.task).exclusive(new, old)

    def _add_label(self, frame: Frame, fact: Atom, tone: Tone, prefix: str = "") -> None:
        """On the box of the object that the fact is about; in a list under its flag; or as an arrow along a road."""
        is_road = any(fact.args in pairs for pairs in self.roles.roads.values())
        if is_road and not prefix and all(name in self.shown.places for name in fact.args):
            frame.links[fact] = tone
            return
        name = self.shown.owner(fact)
        if len(fact.args) == 1 and fact.args[0] in self._boxed and fact.args[0] not in self.roles.levels:
            name = fact.args[0]
        if name and name in self._boxed:
            owner, words = Node("object", name), self._words(fact, name)
        elif len(fact.args) == 1 and name:
            owner, words = Node("tray", fact.predicate), label_of(self.task, name)
        else:
            owner, words = GENERAL, self._words(fact, None)
        value = self.roles.variables.get(fact.predicate)
        rank, count = self.roles.levels.get("" if value is None else fact.args[value], (0, 0))
        frame.labels.setdefault(owner, {})[fact] = Label(prefix + words, tone, rank / (count - 1) if count else None)

    def _words(self, fact: Atom, owner: str | None) -> str:
        """A phrasebook's words where it has them. Derived wording is a guess, and longer than the name."""
        if fact.predicate == self.bare:
            return fact.args[self.roles.variables[self.bare]]
        if fact.predicate in self.task.phrases.predicates and (owner is None or owner == fact.args[0]):
            return said_of_subject(self.task, fact) if owner else wording_of(self.task).fact(fact)
        others = list(fact.args)
        if owner:
            others.remove(owner)
        repeats = len(others) == 1 and others[0].startswith(fact.predicate)  # as in (capacity truck capacity-2)
        return " ".join(others if repeats and owner else [fact.predicate, *others])
