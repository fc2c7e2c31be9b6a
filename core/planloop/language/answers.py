"""How a plan is written as an answer: what the prompt asks for, and the forms and examples that it shows."""

from collections.abc import Iterable, Iterator

from planloop.language.passages import Passage
from planloop.language.wording import Wording
from planloop.planning import Step, bracketed


def answer_format(wording: Wording) -> str:
    """The request for the markers and for one step to a line."""
    say, form = wording.say, "words" if wording.style == "words" else "pddl"
    if wording.task.temporal:
        steps = [say("prompt.format-timed", step=say(f"prompt.step-{form}")), say(f"prompt.timed-{form}")]
    else:
        steps = [say(f"prompt.format-{form}")]
    return wording.language.paragraph([say("prompt.format-markers"), *steps])


def answers_without_steps(wording: Wording) -> str:
    say = wording.say
    return say("prompt.format-no-plan", answer=say("prompt.no-plan"), empty=say("prompt.no-steps"))


def action_forms(wording: Wording, names: Iterable[str]) -> Iterator[Passage]:
    """A line for each of these actions: its template, and the same with objects filled in."""
    vocabulary, task = wording.vocabulary, wording.task
    for name in names:
        action = task.domain.actions[name]
        variables = [parameter.name for parameter in action.parameters]
        if wording.style == "words":
            nouns = [(each.name, vocabulary.kinds.of_parameter(each, action)) for each in action.parameters]
            form = vocabulary.instruct(name, variables, vocabulary.scope.with_letters(nouns), first=True)
        else:
            form = bracketed(name, *variables)
        example = example_step(wording, name)
        text = (
            wording.say("prompt.form-with-example", form=form, example=wording.step(example))
            if example and variables
            else form
        )
        yield Passage(f"- {text}", task.locations.find(name), (("actions", name),))


def example_step(wording: Wording, name: str) -> Step | None:
    """The action on the first objects that fit, all different if they can be. It knows nothing of the state."""
    structure = wording.vocabulary.kinds.structure
    schema = structure.schemas[name]
    args: list[str] = []
    for parameter in schema.action.parameters:
        if not (fitting := structure.objects_for(schema, parameter.name)):
            return None
        args.append(next((each for each in fitting if each not in args), fitting[0]))
    return Step(name, tuple(args))
