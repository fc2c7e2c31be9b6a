"""The picture for any roles: boxes for places and containers, tokens that move between them, and labels.

Where there is room, the tokens that carry cargo are drawn as vehicles.
"""

from collections.abc import Iterator
from functools import cache
from itertools import chain, groupby

from planloop.pictures import legend, marks, svg
from planloop.pictures.contents import GENERAL, NOWHERE, Contents, Label
from planloop.pictures.history import History
from planloop.pictures.interiors import LINE, MAX_TEXT, Interiors, Occupants, Spot, fitted
from planloop.pictures.labels import label_of, natural_key, paints, short_labels
from planloop.pictures.maps import FONT, MARGIN, Territory, along_roads, grid_of, in_region, on_grid, roads_of, straight
from planloop.pictures.packing import Cell, from_corner, overflow, packed
from planloop.pictures.roles import Node, Roles
from planloop.pictures.scene import FIRST_VIEW, GOAL_VIEW, Drawings
from planloop.pictures.selection import DETAILS, Selection, confirmed_roles
from planloop.pictures.svg import Point, Size
from planloop.pictures.vehicles import draw_vehicle
from planloop.planning import Task
from planloop.structure import invariants_of

_EMPTY = "No changing fact is true."
_MAX_VEHICLE_PLACES = 30
_MAX_VEHICLE_OVERFLOW = 1.15
_MAX_MAP_OVERFLOW = 2
"""Past this many first views, a map is more of a hindrance than its places packed without it."""
_CARRIED_LABELS = 150
"""The width of labels that a token carries with it, where there is room."""


def draw_boxes(task: Task, roles: Roles, history: History) -> Drawings:
    """Tries layouts from the most detailed to the plainest, and draws the first that fits the view.

    If none fits, a plainer one is preferred only where it is at least a tenth smaller.
    """
    roles = confirmed_roles(roles, history)
    pages = _goal_pages(task, roles, history) if history.partial else _state_pages(task, roles, history)
    best = next(pages)
    while best.overflow > (_MAX_VEHICLE_OVERFLOW if best.transport else 1) and (page := next(pages, None)):
        if best.transport or page.overflow <= max(1, 0.9 * best.overflow):
            best = page
    drawings, contents = list(best.drawings()), best.contents
    kind = "vehicles" if best.transport else "boxes"
    return Drawings(kind, best.size, [drawings[number] for number in contents.frame_of], contents.left_out())


def _state_pages(task: Task, roles: Roles, history: History) -> Iterator["_Page"]:
    """The layouts for a trace, from the most detailed to the plainest."""
    select = cache(lambda detail: Selection(task, roles, history, detail))
    only_transport = roles.transport and set(roles.transport.placements) == set(roles.placements.values())
    if only_transport and len(roles.places) <= _MAX_VEHICLE_PLACES:
        yield _Page(Contents(select("state"), transport=roles.transport))
    tried = []
    for detail in DETAILS:
        if (shown := (select(detail).kept, select(detail).places, detail == "everything")) not in tried:
            tried.append(shown)
            yield (page := _Page(Contents(select(detail))))
            if detail != "everything" and not page.occupants.tokens.isdisjoint(page.occupants.labels):
                yield _Page(page.contents, carried=0)
    if page.roads and page.overflow > _MAX_MAP_OVERFLOW:
        yield _Page(page.contents, carried=0, with_roads=False)


def _goal_pages(task: Task, roles: Roles, history: History) -> Iterator["_Page"]:
    """The layouts for a goal. Only one that gives many places a value, such as a height, is worth a map."""
    selection = Selection(task, roles, history, "state")
    contents = Contents(selection)
    yield _Page(contents, with_roads=False)
    yield _Page(contents, carried=0, with_roads=False)
    name, *others = {subject[0] for subject in selection.kept} or {""}
    if not others and name in roles.variables and len(task.domain.predicates[name]) == 2:
        yield _Page(Contents(selection, bare=name))


class _Page:
    """One layout of the contents, for all their frames."""

    def __init__(self, contents: Contents, *, carried: float = _CARRIED_LABELS, with_roads: bool = True) -> None:
        self.contents, self._task, self._frames = contents, contents.task, contents.frames
        transport = self.transport = contents.transport
        self._is_goal = contents.shown.history.partial
        view = self._view = GOAL_VIEW if self._is_goal else FIRST_VIEW
        self.occupants = Occupants(contents, carried)
        self._tokens, self._piles = self.occupants.tokens, self.occupants.piles
        self._places = [Node("object", name) for name in contents.shown.places]
        self.roads, road_names = roads_of(contents.shown) if with_roads else ([], [])
        self._grids = self._find_grids()
        self._titles = self._name_boxes()
        rooms = {box: view.width / (max(grid.values())[0] + 1) - 22 for grid in self._grids for box in grid}
        self._interiors = Interiors(self.occupants, self._titles, rooms, self._places, view, transport)
        self._paints = paints(self._task, (token.name for token in self._tokens))
        self._face, self._label = cache(self._draw_face), cache(_draw_label)
        territory = self._arrange()
        self._boxes = territory.boxes
        sentences = legend.sentences(contents, road_names, omits_roads=not with_roads)
        words, self.size = legend.draw(sentences or ([] if self._boxes else [_EMPTY]), territory.size, view)
        self._backdrop = territory.backdrop + words
        # A long legend must not cost the picture its detail, so only one line of it counts.
        counted = min(self.size.height, territory.size.height + MARGIN + LINE + 3)
        self.overflow = overflow(Size(self.size.width, counted), view)

    def _find_grids(self) -> list[dict[Node, Cell]]:
        """The grids to draw: the map if its roads form one, and one for each kind of (x, y) coordinates."""
        grids = [cells] if self._places and (cells := grid_of(self._places, self.roads)) else []
        levels = self.contents.roles.levels
        used = sorted((box for box in self._piles if box.kind == "cell"), key=lambda box: (levels[box.name][1], box))
        for _, group in groupby(used, key=lambda box: levels[box.name][1]):
            grids.append(from_corner({box: (levels[box.name][0], levels[box.part][0]) for box in group}))
        return grids

    def _name_boxes(self) -> dict[Node, str]:
        """Squares of a grid, cargo and holders lose the words that they all share, as room is short."""
        task, transport = self._task, self.transport
        brief = short_labels(task, (box.name for grid in self._grids for box in grid if box.kind == "object"))
        if transport:
            brief |= short_labels(task, transport.cargo) | short_labels(task, (box.name for box in transport.holds))
        titles = {}
        for box in (*self._places, *self._piles, *self.occupants.labels, *self._tokens):
            if box.part == "card":
                titles[box] = f"{label_of(task, box.name)}:"
            elif box.kind == "object":
                titles[box] = brief.get(box.name) or label_of(task, box.name)
            elif transport and (box in transport.holds or box in transport.vehicles):
                titles[box] = ""
            elif box.kind == "nameless":
                titles[box] = legend.nameless_title(box.name)
            else:
                titles[box] = f"{box.name} {box.part}" if box.kind == "cell" else box.name
        titles[NOWHERE] = self._name_nowhere()
        return {box: svg.shortened(title, MAX_TEXT * 0.6, FONT, bold=True) for box, title in titles.items()}

    def _name_nowhere(self) -> str:
        """The title of the box for things that are in no place.

        It is "under way" in a timed plan, if an invariant proves that these things are somewhere between steps. Goals
        and piles need no place, so their box has no title.
        """
        waiting = [{pile[0].name for pile in piles} for piles in self._piles.get(NOWHERE, [[]])]
        groups = invariants_of(self._task).groups
        settled = {group.objects[0] for group in groups if group.exactly_one and len(group.objects) == 1}
        if self._task.temporal and not waiting[0] and settled.issuperset(chain(*waiting)):
            return "under way"
        return "" if self._is_goal or any(frame.upon for frame in self._frames) else "elsewhere"

    def _arrange(self) -> Territory:
        """The map first, then the other boxes that hold things, then the cards, with like next to like."""
        boxes = [box for box in (*self._places, *self._piles, *self.occupants.labels) if box not in self._tokens]
        sizes = {box: self._interiors.of(box).size for box in boxes}
        parts = list(self._maps(sizes))

        def likeness(box: Node) -> tuple[object, ...]:
            types = self._task.objects.get(box.name, ()) if box.kind == "object" else ()
            is_card = box not in self._piles and box not in self._places
            rank = self._places.index(box) if box in self._places else 0
            return is_card, box == GENERAL, box.kind, types, rank, natural_key(box.name)

        loose = sorted(sizes.keys() - {box for part in parts for box in part.boxes}, key=likeness)
        parts += [Territory(sizes[box], {box: (Point(0, 0), sizes[box])}) for box in loose]
        size, corners = packed([part.size for part in parts], Size(self._view.width - 14, self._view.height - 32), 7)
        spots, backdrop = {}, ""
        for part, corner in zip(parts, (each.shifted(Point(MARGIN, MARGIN)) for each in corners), strict=True):
            spots.update({box: (at.shifted(corner), extent) for box, (at, extent) in part.boxes.items()})
            backdrop += part.backdrop and svg.placed(corner, part.backdrop)
        return Territory(size, spots, backdrop)

    def _maps(self, sizes: dict[Node, Size]) -> Iterator[Territory]:
        places, paved, transport = self._places, self.transport is not None, self.contents.roles.transport
        for cells in self._grids:
            yield on_grid(cells, sizes, [road for road in self.roads if road.ends[0] in cells], paved)
        if self.roads and not any(places[0] in cells for cells in self._grids):
            yield along_roads({place: sizes[place] for place in places}, self.roads, self._view, paved)
        elif transport and not (self.roads or self._is_goal):
            regions: dict[str, dict[Node, Size]] = {}
            for place in (place for place in places if place.name in transport.regions):
                regions.setdefault(transport.regions[place.name], {})[place] = sizes[place]
            for name, own in regions.items():
                yield in_region(
                    label_of(self._task, name), own, Size(self._view.width / (len(regions) + 1), self._view.height)
                )

    def drawings(self) -> Iterator[str]:
        before: dict[Node, Spot] = {}
        for number, frame in enumerate(self._frames):
            spots = dict(self._boxes)
            for box in self._boxes:
                self._place_tokens(box, number, spots)
            earlier = self._frames[max(number - 1, 0)]
            moved = {token for token in spots if earlier.host(token) != frame.host(token)}
            parts = [self._draw_box(box, spots[box], number, False) for box in self._boxes]
            parts += [marks.ghost(_centre(*before[each]), before[each][1], 6) for each in sorted(moved & before.keys())]
            for origin, target, tone, _ in frame.links:
                route = straight(self._boxes[origin], self._boxes[target], arrow=True, inset=6)
                colour = svg.WARN if tone == "plain" else marks.COLOURS[tone]
                parts.append(route.draw(colour, 3, "2 5" if tone == "deleted" else None))
            parts += [self._draw_box(box, spots[box], number, box in moved) for box in spots if box in self._tokens]
            before = spots
            yield self._backdrop + "".join(parts)

    def _place_tokens(self, box: Node, number: int, spots: dict[Node, Spot]) -> None:
        """Adds the spot of each token in the box, and of each token in those."""
        for pile, seat in self._interiors.piles(box, number):
            corner, room = self._interiors.of(box).slots[seat]
            left, floor = spots[box][0].x + corner.x, spots[box][0].y + corner.y + room.height
            for token in pile:
                size = self._interiors.of(token).size
                floor -= size.height
                spots[token] = Point(left, floor), size
                self._place_tokens(token, number, spots)

    def _draw_box(self, box: Node, spot: Spot, number: int, moved: bool) -> str:
        (corner, size), slots = spot, self._interiors.of(box).slots
        labels = "".join(self._label(label, slots[seat][0]) for label, seat in self._interiors.labels(box, number))
        blamed = box.part != "card" and box._replace(part="") in self._frames[number].blamed
        halo = marks.halo(
            Size(size.width - 4, size.height - 4), moved=moved, blamed=blamed, radius=self._radius(box) + 1
        )
        content = self._face(box, size) + labels + (halo and svg.placed(_centre(Point(0, 0), size), halo))
        if box.part == "card" and not labels:
            content = ""
        if number == 0 and self._frames[1:] and self._frames[0].host(box) != self._frames[1].host(box):
            content = marks.focused(content)
        return svg.movable(":".join(filter(None, box)), corner, content)

    def _radius(self, box: Node) -> float:
        """What a robot's grippers carry is round."""
        return 13 if self.transport and self.transport.has_grippers and box.name in self.transport.cargo else 6

    def _draw_face(self, box: Node, size: Size) -> str:
        """The box and its title, without its labels and tokens."""
        interior, transport, title = self._interiors.of(box), self.transport, self._titles[box]
        fill, ink, border, radius = svg.PANEL, svg.INK, svg.LINE, self._radius(box)
        if box.kind == "nameless":
            fill, ink, border = svg.INK, svg.PAPER, svg.INK
        elif box in self._tokens and box not in self._piles:
            (fill, ink), border = self._paints[box.name], svg.MUTED
        elif box in self._tokens:
            fill, border = svg.PAPER, svg.INK
        elif box.kind == "tray" or box.part == "card":
            fill, ink = svg.PAPER, svg.MUTED
        dashes = "4 3" if box.kind == "tray" else None
        body = svg.rect(0, 0, *size, radius, fill=fill, stroke=border, stroke_width=1.3, stroke_dasharray=dashes)
        if transport and box in self._tokens and box in transport.vehicles:
            body, ink = draw_vehicle(self._task, transport, box, interior.hold_width), "#ffffff"
        elif transport and box in transport.holds:
            body, ink = "", "#ffffff"
        elif box == GENERAL:
            body = ""
        whole = label_of(self._task, box.name) if box.kind == "object" else title
        words = title and svg.text(title, *_centre(*interior.title), FONT, ink, bold=True)
        return (svg.tooltip(whole) if whole != title else "") + body + words


def _centre(corner: Point, size: Size) -> Point:
    return Point(corner.x + size.width / 2, corner.y + size.height / 2)


def _draw_label(label: Label, corner: Point) -> str:
    """A label that is new is filled in, and one that has gone is struck out. A level is a bar along it."""
    (words, (width, _)), (x, y), tone = fitted(label), corner, label.tone
    fill, ink, border = _LABEL_COLOURS[tone]
    parts = [
        svg.tooltip(label.words) if not words.endswith(label.words) else "",
        svg.rect(x, y + 1, width, LINE - 2, 4, fill=fill, stroke=border),
        svg.text(words, x + width / 2, y + LINE / 2, FONT, ink, struck=tone == "deleted"),
    ]
    if label.level is not None:
        parts.append(svg.rect(x, y + LINE - 2, max(width * label.level, 2), 3, 1, fill=svg.WARN))
    if tone in ("plain", "static"):
        return svg.element("g", "".join(parts))
    return svg.element("g", "".join(parts), data_mark="unmet" if tone == "unmet" else "changed", data_focus="")


_LABEL_COLOURS = {
    "plain": (svg.PAPER, svg.INK, svg.LINE),
    "static": (svg.PAPER, svg.MUTED, None),
    "added": (svg.ACCENT, svg.PAPER, svg.LINE),
    "deleted": (svg.PAPER, svg.MUTED, svg.ACCENT),
    "unmet": (svg.BAD, svg.PAPER, svg.LINE),
}
