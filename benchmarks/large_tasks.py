"""Tasks whose shapes make analysis dear, each with an answer of one step that fails."""

from itertools import pairwise, product


def huge_grid(side: int) -> tuple[str, str, str]:
    """Every cell of a square is to be visited, so the goal has thousands of facts."""
    domain = """(define (domain grid) (:predicates (at ?p) (seen ?p) (next ?p ?q))
      (:action go :parameters (?p ?q) :precondition (and (at ?p) (next ?p ?q))
        :effect (and (not (at ?p)) (at ?q) (seen ?q))))"""
    cells = {(x, y): f"c{x}-{y}" for x, y in product(range(side), repeat=2)}
    roads = [
        f"(next {name} {cells[x + dx, y + dy]})"
        for (x, y), name in cells.items()
        for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0))
        if (x + dx, y + dy) in cells
    ]
    goals = " ".join(f"(seen {name})" for name in cells.values())
    problem = f"""(define (problem p) (:domain grid) (:objects {" ".join(cells.values())})
      (:init (at c0-0) (seen c0-0) {" ".join(roads)}) (:goal (and {goals})))"""
    return domain, problem, "(go c0-0 c0-1)"


def ground_actions(actions: int) -> tuple[str, str, str]:
    """Planes taxi round a ring, and the file has an action for each move between two segments."""
    segments, planes = [f"s{n}" for n in range(actions // 2)], [f"plane{n}" for n in range(15)]
    moves = []
    for number, (way, back) in product(range(len(segments)), ((1, "south"), (-1, "north"))):
        here, there, beyond = (segments[(number + way * n) % len(segments)] for n in range(3))
        moves.append(f"""(:action move-{here}-{there} :parameters (?a - plane)
          :precondition (and (at ?a {here}) (moving ?a) (facing ?a {back}) (free {there})
            {" ".join(f"(unblocked {there} {plane})" for plane in planes[:5])})
          :effect (and (not (at ?a {here})) (at ?a {there}) (free {here}) (not (free {there}))
            (occupied {there}) (not (occupied {here})) (blocked {beyond} ?a) (not (unblocked {beyond} ?a))
            (not (blocked {there} ?a)) (unblocked {there} ?a)))""")
    domain = f"""(define (domain airfield) (:requirements :typing) (:types plane segment direction)
      (:constants {" ".join(segments)} - segment {" ".join(planes)} - plane north south - direction)
      (:predicates (at ?a - plane ?s - segment) (moving ?a - plane) (facing ?a - plane ?d - direction)
        (free ?s - segment) (occupied ?s - segment) (blocked ?s - segment ?a - plane)
        (unblocked ?s - segment ?a - plane))
      (:action turn :parameters (?a - plane ?d ?e - direction) :precondition (facing ?a ?d)
        :effect (and (not (facing ?a ?d)) (facing ?a ?e)))
      {"".join(moves)})"""
    starts = dict(zip(planes, segments[::10], strict=False))
    init = [
        f"(at {plane} {at}) (occupied {at}) (moving {plane}) (facing {plane} south)" for plane, at in starts.items()
    ]
    init += [f"(free {segment})" for segment in segments if segment not in starts.values()]
    init += [f"(unblocked {segment} {plane})" for segment, plane in product(segments, planes)]
    goals = " ".join(f"(at {plane} {segment})" for plane, segment in zip(starts, segments[::-7], strict=False))
    problem = f"(define (problem p) (:domain airfield) (:init {' '.join(init)}) (:goal (and {goals})))"
    return domain, problem, "(move-s0-s1 plane0)"


def many_parameters(parameters: int) -> tuple[str, str, str]:
    """Reactions that rewire a chain of different atoms, of which there are too many choices to list."""
    atoms, variables = [f"a{n}" for n in range(60)], [f"?x{n}" for n in range(parameters)]
    actions = []
    for number in range(50):
        cut = number % (parameters - 3)
        one, two, three, four = variables[cut : cut + 4]
        bonds = [f"(bond {a} {b})" for a, b in pairwise(variables) if (a, b) != (two, three)]
        apart = [f"(not (= {a} {b}))" for a, b in product(variables[-6:], variables) if a < b]
        actions.append(f"""(:action react{number} :parameters ({" ".join(variables)})
          :precondition (and {" ".join(bonds + apart)} (inert {variables[-1]} {variables[-2]}))
          :effect (and (not (bond {one} {two})) (not (bond {two} {one})) (not (bond {three} {four}))
            (not (bond {four} {three})) (bond {one} {four}) (bond {four} {one})
            (bond {two} {three}) (bond {three} {two})))""")
    domain = f"""(define (domain reactions) (:requirements :equality :negative-preconditions)
      (:predicates (bond ?x ?y) (inert ?x ?y)) {"".join(actions)})"""
    pairs = [*pairwise(atoms), *zip(atoms, atoms[7:], strict=False)]
    init = " ".join(f"(bond {a} {b}) (bond {b} {a}) (inert {a} {b})" for a, b in pairs)
    goals = " ".join(f"(bond {a} {b})" for a, b in zip(atoms, atoms[3:], strict=False))
    problem = f"""(define (problem p) (:domain reactions) (:objects {" ".join(atoms)})
      (:init {init}) (:goal (and {goals})))"""
    return domain, problem, f"(react0 {' '.join(atoms[:parameters])})"
