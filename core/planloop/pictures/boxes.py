"""The picture for any roles: boxes for places and containers, tokens that move between them, and labels.

Where there is room, the tokens that carry cargo are drawn as vehicles.
"""

from collections.abc import Iterator
from functools import cache, lru_cache

from planloop.pictures import marks, svg
from planloop.pictures.captions import LINE_HEIGHT, chip
from planloop.pictures.cells import Cell, from_corner
from planloop.pictures.contents import GENERAL, Contents, Frame
from planloop.pictures.figures import Figure, overflow, packed, padded, space
from planloop.pictures.graphs import Edge, Flow, Pen, draw_graph
from planloop.pictures.history import History
from planloop.pictures.interiors import Interiors
from planloop.pictures.labels import label_of, natural_key
from planloop.pictures.legend import MARGIN, with_legend
from planloop.pictures.maps import Map, grid_gap, in_region, on_grid
from planloop.pictures.roles import Node, Roles
from planloop.pictures.scene import Drawings
from planloop.pictures.selection import DETAILS, Selection, confirmed_roles
from planloop.pictures.svg import Point, Rect, Size
from planloop.planning.task import Task

_MAX_MAP_OVERFLOW = 2
"""Past this many first views, a map is more of a hindrance than its places packed without it."""
_LINK_PENS = {"added": Pen(svg.ACCENT, 3), "deleted": Pen(svg.MUTED, 3, "2 5"), "unmet": Pen(svg.BAD, 3)}


def draw_boxes(task: Task, roles: Roles, history: History) -> Drawings:
    """Tries layouts from the most detailed to the plainest, and draws the first that fits the view.

    A plainer layout that does not fit either, or that gives up the vehicles, must be at least a tenth smaller.
    """
    roles = confirmed_roles(roles, history)
    pages = _goal_pages(task, roles, history) if history.partial else _state_pages(task, roles, history)
    best = next(pages)
    while best.overflow > 1 and (page := next(pages, None)):
        if page.overflow <= 0.9 * best.overflow or (page.overflow <= 1 and not best.contents.transport):
            best = page
    if best.map.roads and best.overflow > _MAX_MAP_OVERFLOW:
        best = _page(Contents(Selection(task, roles, history, "in play")), with_roads=False)
    return Drawings("vehicles" if best.contents.transport else "boxes", best.size, best.draw, best.contents.notes())


def _state_pages(task: Task, roles: Roles, history: History) -> Iterator["_Page"]:
    positions = {each for each in roles.placements.values() if each.hosts}
    # Vehicles are for tasks in which nothing else has a position.
    if roles.transport and positions == {each for each in roles.transport.placements if each.hosts}:
        yield _page(Contents(Selection(task, roles, history, "state"), transport=roles.transport))
    tried = []  # Two levels of detail often show the same.
    for detail in DETAILS:
        selection = Selection(task, roles, history, detail)
        if (shown := (selection.kept, selection.places, selection.regions, detail == "everything")) not in tried:
            tried.append(shown)
            yield _page(Contents(selection))


def _goal_pages(task: Task, roles: Roles, history: History) -> Iterator["_Page"]:
    """A goal is drawn without roads. If that overflows and it only gives values, such as heights, a map is tried."""
    selection = Selection(task, roles, history, "state")
    yield _page(Contents(selection), with_roads=False)
    predicates = {subject[0] for subject in selection.kept}
    for name in predicates & roles.variables.keys():
        if len(predicates) == 1 and len(task.domain.predicates[name]) == 2:
            yield _page(Contents(selection, bare=name))


def _page(contents: Contents, *, with_roads: bool = True) -> "_Page":
    """The smallest layout of these contents, of which no more are tried once one fits the view.

    They are the roomy one, the tight one, and then those with narrower boxes beside the map.
    """
    best = _Page(contents, tight=False, with_roads=with_roads)
    can_be_tighter = contents.transport or contents.roles.piling or contents.tokens & best.interiors.owners.keys()
    if best.overflow > 1 and can_be_tighter:
        best = min(best, _Page(contents, tight=True, with_roads=with_roads), key=lambda page: page.overflow)
    for share in (3 / 4, 1 / 2, 1 / 4):
        if best.overflow > 1:
            narrower = _Page(contents, tight=best.tight, with_roads=with_roads, side_width=share)
            best = min(best, narrower, key=lambda page: page.overflow)
    return best


class _Page:
    """One layout of the contents, for all their frames. `overflow` is above 1 if it is too large for the view."""

    def __init__(self, contents: Contents, *, tight: bool, with_roads: bool, side_width: float = 1) -> None:
        self.contents, self._view = contents, contents.shown.history.view
        self.tight = tight
        places = [name for name in contents.shown.places if Node("object", name) not in contents.tokens]
        self._places = [Node("object", name) for name in places]
        self.map = Map(contents.task, contents.roles, places if with_roads else [], paved=bool(contents.transport))
        self._grids = self._coordinate_grids()
        gap = grid_gap(self.map.roads).width
        self.interiors = Interiors(contents, [self.map.cells, *self._grids], gap, tight=tight, side_width=side_width)
        flows: list[Flow] = ["LR", "TB"] if self.map.roads and not self.map.cells else ["LR"]
        boxes = min(map(self._arrange, flows), key=lambda figure: overflow(padded(figure, 0, 16).size, self._view))
        self._figure = with_legend(boxes, contents, self.map.names, omits_roads=not with_roads)
        width, height = self.size = self._figure.size
        # A long legend must not cost the picture its detail, so only one line of it counts.
        self.overflow = overflow(Size(width, min(height, boxes.size.height + MARGIN + LINE_HEIGHT + 3)), self._view)
        self._face = cache(self.interiors.face)
        self._spots, self._draw = lru_cache(8)(self._find_spots), lru_cache(8)(self._draw_frame)

    def _coordinate_grids(self) -> list[dict[Node, Cell]]:
        """A grid of the cells in use, for each kind of (x, y) coordinates."""
        levels = self.contents.roles.levels
        grids: dict[int, dict[Node, Cell]] = {}
        for box in sorted(box for box in self.contents.piles if box.kind == "cell"):
            column, columns = levels[box.name]
            grids.setdefault(columns, {})[box] = column, levels[box.part][0]
        return [from_corner(grid) for grid in grids.values()]

    def _arrange(self, flow: Flow) -> Figure:
        """The map first, then the other boxes that hold things, then the cards, with like next to like."""
        contents = self.contents
        boxes = [box for box in (*self._places, *contents.piles, *self.interiors.owners) if box not in contents.tokens]
        sizes = {box: self.interiors.of(box).size for box in boxes}
        parts = [*self._maps(sizes, flow), *(on_grid(cells, sizes, []) for cells in self._grids)]

        def likeness(box: Node) -> tuple[object, ...]:
            types = contents.task.objects.get(box.name, ()) if box.kind == "object" else ()
            return box not in contents.piles, box == GENERAL, box.kind, types, natural_key(box.name), box.part

        order = [*self._places, *sorted(sizes.keys() - set(self._places), key=likeness)]
        parts += [space(sizes[box], box) for box in order if not any(box in part.spots for part in parts)]
        return packed(parts, Size(self._view.width - 2 * MARGIN, self._view.height - 32), 7)

    def _maps(self, sizes: dict[Node, Size], flow: Flow) -> Iterator[Figure]:
        roads, region_of = self.map.roads, self.contents.shown.regions
        if self.map.cells:
            yield on_grid(self.map.cells, sizes, roads)
        elif roads:
            nodes = {place: space(sizes[place], place) for place in self._places}
            yield draw_graph(nodes, roads, [flow], gap=12)
        elif region_of:
            regions: dict[str, dict[Node, Size]] = {}
            for place in self._places:
                if place.name in region_of:
                    regions.setdefault(region_of[place.name], {})[place] = sizes[place]
            frame = Size(self._view.width / (len(regions) + 1), self._view.height)
            yield from (in_region(label_of(self.contents.task, name), own, frame) for name, own in regions.items())

    def draw(self, number: int) -> str:
        frames = self.contents.frames
        return self._draw(frames[number], frames[number - 1]) if number else self._draw_start()

    def _draw_start(self) -> str:
        """Nothing is marked yet, so a viewer that zooms in is pointed to the first thing that will move."""
        start, spots = self.contents.frames[0], self._spots(self.contents.frames[0])
        movers = (box for frame in self.contents.frames for box in spots if frame.host(box) != start.host(box))
        first = None if start.blamed else next(movers, None)
        return self._draw(start, start) + (svg.rect(*spots[first], fill="none", data_focus="") if first else "")

    def _draw_frame(self, frame: Frame, earlier: Frame) -> str:
        """What has moved since the `earlier` frame is marked."""
        spots, before = self._spots(frame), self._spots(earlier)
        boxes, between, tokens, crosses = self._figure.markup, "", "", ""
        for box, spot in spots.items():
            moved = earlier.host(box) != frame.host(box)
            blamed = box.part != "card" and box._replace(part="") in frame.blamed
            content = self._draw_box(box, spot.size, frame, moved=moved, blamed=blamed)
            if blamed:
                crosses += marks.cross_within(Point(spot.x + spot.width, spot.y), self.size)
            if moved and box in before:
                between += marks.ghost(before[box].centre, before[box].size, 6)
            group = svg.movable(":".join(filter(None, box)), spot.corner, content)
            if box in self.contents.tokens:
                tokens += group
            else:
                boxes += group
        for fact, tone in frame.links.items():
            origin, target = (Node("object", name) for name in fact.args)
            between += Edge(origin, target, [_LINK_PENS.get(tone, Pen(svg.WARN, 3))]).straight(spots, inset=6)
        return boxes + between + tokens + crosses

    def _find_spots(self, frame: Frame) -> dict[Node, Rect]:
        """The spot of every box, and of each token in a box. A token comes after the box that it is in."""
        spots = dict(self._figure.spots)
        waiting = list(spots)
        for box in waiting:
            for pile in frame.piles.get(box, ()):
                slot = self.interiors.of(box).spots[pile[0]].shifted(spots[box].corner)
                floor = slot.y + slot.height
                for token in pile:
                    size = self.interiors.of(token).size
                    floor -= size.height
                    spots[token] = Rect(slot.x, floor, *size)
                    waiting.append(token)
        return spots

    def _draw_box(self, box: Node, size: Size, frame: Frame, *, moved: bool, blamed: bool) -> str:
        owner, slots = self.interiors.owners.get(box), self.interiors.of(box).spots
        labels = frame.labels.get(owner, {}) if owner else {}
        if box.part == "card" and not labels:
            return ""
        markup = self._face(box, size)
        markup += "".join(svg.placed(slots[key].corner, chip(label).markup) for key, label in labels.items())
        if moved or blamed:
            ring = marks.ring(Size(size.width + 3, size.height + 3), self.interiors.radius(box) + 1, blamed=blamed)
            markup += svg.placed(Rect(0, 0, *size).centre, ring)
        return markup
