"""Small tasks, each correct, and the mistakes that people make in such tasks. A slip is (right text, wrong text)."""

LIBRARY = (
    """(define (domain library) (:requirements :adl :derived-predicates)
  (:types room book helper - object
          clerk porter - helper
          atlas novel - book)
  (:predicates (in ?h - helper ?r - room) (hall ?a ?b - room) (lies ?b - book ?r - room) (has ?h - helper ?b - book)
               (idle ?h - helper) (torn ?b - book) (whole ?b - book) (stamped ?b - book) (has-glue ?r - room)
               (has-stamp ?h - helper) (has-pen ?h - helper) (ready ?b - book) (reopened) (corridor ?a ?b - room))
  (:derived (ready ?b - book) (and (whole ?b) (stamped ?b)))
  (:action walk :parameters (?h - helper ?from ?to - room)
    :precondition (and (in ?h ?from) (hall ?from ?to))
    :effect (and (not (in ?h ?from)) (in ?h ?to)))
  (:action lift :parameters (?h - porter ?b - book ?r - room)
    :precondition (and (in ?h ?r) (lies ?b ?r) (idle ?h))
    :effect (and (has ?h ?b) (not (lies ?b ?r)) (not (idle ?h))))
  (:action lay :parameters (?h - porter ?b - book ?r - room)
    :precondition (and (in ?h ?r) (has ?h ?b))
    :effect (and (lies ?b ?r) (idle ?h) (not (has ?h ?b))))
  (:action glue :parameters (?h - clerk ?b - book ?r - room)
    :precondition (and (in ?h ?r) (lies ?b ?r) (torn ?b) (has-glue ?r))
    :effect (and (not (torn ?b)) (whole ?b)))
  (:action stamp :parameters (?h - clerk ?b - book ?r - room)
    :precondition (and (in ?h ?r) (lies ?b ?r) (or (has-stamp ?h) (has-pen ?h)))
    :effect (stamped ?b))
  (:action reopen :parameters ()
    :precondition (forall (?b - book) (ready ?b))
    :effect (reopened)))""",
    """(define (problem monday) (:domain library)
  (:objects lobby stacks attic bindery - room
            ann - clerk
            bob - porter
            world - atlas
            emma kim - novel)
  (:init (in ann lobby) (in bob lobby) (idle bob) (has-stamp ann) (has-glue bindery)
         (hall lobby stacks) (hall stacks lobby) (hall stacks attic) (hall attic stacks)
         (hall stacks bindery) (hall bindery stacks)
         (lies world attic) (lies emma stacks) (lies kim stacks)
         (torn world) (whole emma) (whole kim))
  (:goal (and (reopened) (forall (?b - atlas) (lies ?b lobby)))))""",
    """(walk bob lobby stacks) (walk bob stacks attic) (lift bob world attic) (walk bob attic stacks)
    (walk bob stacks bindery) (lay bob world bindery) (walk ann lobby stacks) (stamp ann emma stacks)
    (stamp ann kim stacks) (walk ann stacks bindery) (glue ann world bindery) (stamp ann world bindery)
    (lift bob world bindery) (walk bob bindery stacks) (walk bob stacks lobby) (lay bob world lobby) (reopen)""",
)

KITCHEN = (
    """(define (domain kitchen) (:requirements :strips)
  (:predicates (cup ?c) (shelf ?s) (on ?c ?s) (held ?c) (hand-free) (bare ?s) (dirty ?c) (clean ?c) (sink ?s)
               (rack ?s) (dry ?c))
  (:action take :parameters (?c ?s)
    :precondition (and (cup ?c) (shelf ?s) (on ?c ?s) (hand-free))
    :effect (and (held ?c) (bare ?s) (not (on ?c ?s)) (not (hand-free))))
  (:action put :parameters (?c ?s)
    :precondition (and (cup ?c) (shelf ?s) (held ?c) (bare ?s))
    :effect (and (on ?c ?s) (hand-free) (not (held ?c)) (not (bare ?s))))
  (:action wash :parameters (?c ?s)
    :precondition (and (on ?c ?s) (sink ?s) (dirty ?c))
    :effect (and (clean ?c) (not (dirty ?c))))
  (:action drain :parameters (?c ?s)
    :precondition (and (on ?c ?s) (rack ?s) (clean ?c))
    :effect (dry ?c)))""",
    """(define (problem tea) (:domain kitchen)
  (:objects red blue green top low basin board tray)
  (:init (cup red) (cup blue) (cup green) (shelf top) (shelf low) (shelf basin) (shelf board) (shelf tray)
         (sink basin) (rack board) (hand-free)
         (on red top) (on blue low) (on green tray) (bare basin) (bare board)
         (dirty red) (clean blue) (clean green))
  (:goal (and (dry red) (on red top) (on blue low))))""",
    """(take red top) (put red basin) (wash red basin) (take red basin) (put red board) (drain red board)
    (take red board) (put red top)""",
)

LAUNDRY = (
    """(define (domain laundry) (:requirements :typing :durative-actions)
  (:types load machine)
  (:predicates (soiled ?l - load) (wet ?l - load) (aired ?l - load) (vacant ?m - machine) (plugged ?m - machine)
               (line-free))
  (:durative-action wash :parameters (?l - load ?m - machine) :duration (= ?duration 30)
    :condition (and (at start (soiled ?l)) (at start (vacant ?m)) (over all (plugged ?m)))
    :effect (and (at start (not (soiled ?l))) (at start (not (vacant ?m))) (at end (vacant ?m)) (at end (wet ?l))))
  (:durative-action air :parameters (?l - load) :duration (= ?duration 60)
    :condition (and (at start (wet ?l)) (at start (line-free)))
    :effect (and (at start (not (line-free))) (at start (not (wet ?l))) (at end (line-free)) (at end (aired ?l)))))""",
    """(define (problem sunday) (:domain laundry) (:objects whites darks - load tub - machine)
  (:init (soiled whites) (soiled darks) (vacant tub) (plugged tub) (line-free))
  (:goal (and (aired whites) (aired darks))))""",
    "0: (wash whites tub) [30]\n30.1: (wash darks tub) [30]\n30.1: (air whites) [60]\n90.2: (air darks) [60]",
)

HALLS = """(hall lobby stacks) (hall stacks lobby) (hall stacks attic) (hall attic stacks)
         (hall stacks bindery) (hall bindery stacks)"""
TWO_AT_ONCE = "0: (wash whites tub) [30]\n1: (wash darks tub) [30]"

# The task, its slips, and words that the reason must have. The task then has no plan.
WITH_NO_PLAN = {
    "parent-type": (LIBRARY, [("ann - clerk", "ann - helper")], "no object is of the type clerk; ann is declared as"),
    "parent-types": (LIBRARY, [("ann - clerk", "ann - helper"), ("bob - porter", "bob - helper")], "no object is of"),
    "way-back": (LIBRARY, [(" (hall attic stacks)", "")], "(hall attic stacks)"),
    "way-there": (LIBRARY, [("(hall stacks bindery) ", "")], "(hall stacks bindery)"),
    "through-or": (LIBRARY, [(" (has-stamp ann)", "")], "(has-stamp ann)"),
    "through-a-rule": (LIBRARY, [(" (whole emma) (whole kim)", " (whole emma)")], "none for kim"),
    "hand-not-idle": (LIBRARY, [(" (idle bob)", "")], "(idle ?x)"),
    "another-relation": (LIBRARY, [(HALLS, HALLS.replace("hall", "corridor"))], "no hall facts at all"),
    "effect-lacks-its-add": (LIBRARY, [(" (whole ?b)))\n  (:action stamp", "))\n  (:action stamp")], "(whole world)"),
    "two-gaps": (KITCHEN, [(" (bare basin) (bare board)", "")], "(bare ?x)"),
    "gap-and-property": (KITCHEN, [(" (hand-free)\n", "\n"), ("(dirty red) ", "")], ":init has none"),
    "untyped-object": (KITCHEN, [("(cup red) ", "")], "(cup red)"),
    "goal-against-invariant": (KITCHEN, [("(on blue low))))", "(on blue low) (bare top))))")], "exclude each other"),
    "never-added": (KITCHEN, [(":effect (and (clean ?c) (not", ":effect (and (not")], "(clean red)"),
    "needed-throughout": (LAUNDRY, [("(at start (vacant ?m)) (over", "(over all (vacant ?m)) (over")], "throughout"),
    "unplugged": (LAUNDRY, [(" (plugged tub)", "")], "(plugged tub)"),
}

# The task, its slips, and steps whose last should fail. The task's plan should work.
WITH_PLANS = {
    "parent-type": (LIBRARY, [("bob - porter", "bob - helper")], ""),
    "one-of-a-list": (
        LAUNDRY,
        [("whites darks - load tub - machine", "whites - load darks - object tub - machine")],
        "",
    ),
    "narrow-parameter": (
        LIBRARY,
        [("lift :parameters (?h - porter ?b - book", "lift :parameters (?h - porter ?b - novel")],
        "",
    ),
    "exchanged": (LIBRARY, [("(not (in ?h ?from)) (in ?h ?to)", "(not (in ?h ?to)) (in ?h ?from)")], ""),
    "another-predicate": (KITCHEN, [("(dirty red)", "(clean red)")], ""),
    "another-static-predicate": (LIBRARY, [("(hall stacks attic)", "(corridor stacks attic)")], ""),
    "quantified-goal": (LIBRARY, [("(lies ?b lobby)", "(lies ?b stacks)")], ""),
    "three-facts": (LIBRARY, [(" (idle bob) (has-stamp ann) (has-glue bindery)", "")], ""),
    "freed-early": (
        LAUNDRY,
        [("(at start (not (vacant ?m))) (at end", "(at end (not (vacant ?m))) (at end")],
        TWO_AT_ONCE,
    ),
    "done-early": (
        LAUNDRY,
        [("(at end (wet ?l))", "(at start (wet ?l))")],
        "0: (wash whites tub) [30]\n1: (air whites) [60]",
    ),
    "needed-late": (LAUNDRY, [("(at start (soiled ?l))", "(at end (soiled ?l))")], ""),
}
