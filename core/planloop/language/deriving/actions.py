"""An English instruction for an action, where its name and its effects leave no doubt of each parameter's role.

The name must begin with a known verb, and the parameters keep the PDDL's order. These are all the patterns:

    open {0}                     move from {0} to {1}         stack {0} on {1}
    refuel {0} at {1}            drive {0} from {1} to {2}    load {0} into {1} at {2}
    unstack {0} from {1}                                      unload {0} from {1} at {2}
"""

from collections.abc import Sequence

from planloop.language.deriving import lexicon
from planloop.language.deriving.kinds import Argument
from planloop.language.deriving.lexicon import words_of
from planloop.language.english import fill
from planloop.planning.effects import Update, simple_effects
from planloop.planning.formulas import Atom
from planloop.structure import Schema


def action_instruction(schema: Schema, arguments: Sequence[Argument]) -> str | None:
    """None where no pattern is sure to be right."""
    verb, *rest = words_of(schema.name)
    if not arguments or verb not in lexicon.VERBS:
        return None
    is_motion = verb in lexicon.MOVING_VERBS
    particles = [word for word in rest if word in (lexicon.DIRECTIONS if is_motion else ("up", "down", "on", "off"))]
    # Any other word of the name must be a parameter's noun, as "truck" is in "load-truck".
    nouns = [word for word in rest if word not in particles]
    named = [next((each for each in arguments if each.is_named_by(noun)), None) for noun in nouns]
    if None in named or rest[1:] or ({"on", "off"} & {*particles} and arguments[1:]):
        return None
    pattern = _motion(schema, arguments) if is_motion else _handling(verb, schema, arguments)
    if pattern is None:
        return None
    words = [verb, *pattern.split()]
    # "Pick up {0}", but "move {0} up".
    place = 2 if is_motion and words[1] == "{0}" else 1
    words[place:place] = particles
    return fill(" ".join(words), [each.labelled if each in named else each.slot for each in arguments])


def _motion(schema: Schema, arguments: Sequence[Argument]) -> str | None:
    variables = tuple(each.variable for each in arguments)
    for move in schema.moves:
        if (move.origin, move.target) == variables and arguments[0].is_place:
            return "from {0} to {1}"
        is_located = _link(move.added) and move.place == 1
        if is_located and (move.added.args[0], move.origin, move.target) == variables:
            return "{0} from {1} to {2}"
    return None


def _handling(verb: str, schema: Schema, arguments: Sequence[Argument]) -> str | None:
    """The patterns in which the first parameter is the verb's object."""
    first, *others = arguments
    if first.is_place or (first.is_agent and verb not in lexicon.SERVICING_VERBS) or not _changes(schema, first):
        return None
    pattern = "{0}"
    if others and (preposition := _holder(verb, schema, first, others[0])):
        pattern += f" {preposition} {others.pop(0).slot}"
    if len(others) == 1 and _links(schema.atoms, first, others[0]) == {"at"}:
        pattern += f" at {others.pop().slot}"
    return None if others else pattern


def _holder(verb: str, schema: Schema, thing: Argument, holder: Argument) -> str:
    """The preposition for what the thing is put on or into, or taken from."""
    added, deleted = (_links(atoms, thing, holder) - {"at"} for atoms in (schema.adds, schema.deletes))
    if verb in lexicon.PUTTING_VERBS and added and not deleted:
        return "on" if "on" in added else "into"
    return "from" if verb in lexicon.TAKING_VERBS and deleted and not added else ""


def _changes(schema: Schema, argument: Argument) -> bool:
    """Whether a fact or number about the argument changes. A fact that is taken and given back does not count."""
    facts = {*schema.adds} ^ {*schema.deletes}
    numbers = [each.target for each, _ in simple_effects(schema.action.all_effects) if isinstance(each, Update)]
    return any(args[:1] == (argument.variable,) for _, args in facts) or any(
        number.args[:1] == (argument.variable,) for number in numbers
    )


def _links(atoms: Sequence[Atom], thing: Argument, place: Argument) -> set[str]:
    return {_link(atom) for atom in atoms if atom.args == (thing.variable, place.variable)} - {""}


def _link(atom: Atom) -> str:
    """The preposition of a fact that says where something is, such as `(on ?a ?b)` or `(truck-at ?t ?p)`."""
    return next((word for word in words_of(atom.predicate) if word in ("at", "in", "on")), "")
