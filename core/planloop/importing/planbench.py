"""PlanBench's result and response files: a list of instances, each with one answer or a conversation."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from planloop.errors import InputError
from planloop.importing.entries import BadRow, Entry, Log, LoggedAnswer, answers_in, read_messages
from planloop.importing.values import as_amount, as_count, as_finish, as_name, as_text, as_truth
from planloop.loop import Logged
from planloop.models import Completion, Message
from planloop.planning import TaskSource

_Object = Mapping[str, Any]

_NOT_PLANS = re.compile(r"plan_verification|plan_execution")
_CHANGED_PROBLEMS = re.compile(r"replanning|plan_reuse")
"""Only these are judged on other problems than the files'. The goal and generalisation tasks are not."""

_REJECTION = re.compile(r"\s*the above plan is invalid", re.IGNORECASE)
_VERDICTS = ("act_correct", "llm_correct", "correct")
"""`act_correct` is VAL's. `verifier_states_correct` may be a model's opinion, and is not used."""
_NO_RESPONSE = "The log has no answer for this problem: the call failed, or was never made."


def is_planbench(data: object) -> bool:
    return isinstance(data, dict) and isinstance(data.get("instances"), list)


def read_planbench(data: _Object, name: str, where: str) -> Log:
    """`where` goes before each place, for a file that holds several such results."""
    task = str(data.get("task", ""))
    if _NOT_PLANS.search(task):
        raise InputError(f"{name} is from PlanBench's task {task}, whose answers are not plans.")
    entries, bad_rows = [], []
    for number, instance in enumerate(data["instances"], start=1):
        place = f"{where}entry {number}"
        try:
            if not isinstance(instance, dict) or not (problem := as_name(instance.get("instance_id"), "instance_id")):
                raise InputError("It has no instance_id.")
            place += f" (instance {problem})"
            entries.append(_entry(data, instance, place, problem))
        except InputError as error:
            bad_rows.append(BadRow(place, str(error)))
    warning = (
        f"For the task {task}, PlanBench changes each problem before it asks. "
        "The verdicts hold only if the problems given here are the changed ones."
    )
    has_rounds = any(isinstance(instance, dict) and "messages" in instance for instance in data["instances"])
    fields = {"problem": "instance_id"} | ({"messages": "messages"} if has_rounds else {"answer": "llm_raw_response"})
    return Log(name, tuple(entries), tuple(bad_rows), (warning,) if _CHANGED_PROBLEMS.search(task) else (), fields)


def _entry(data: _Object, instance: _Object, place: str, problem: str) -> Entry:
    task = str(data.get("task", ""))
    answers = _conversation(instance) if "messages" in instance else _single_answer(instance)
    if answers:
        key = next((key for key in _VERDICTS if key in instance), "")
        valid = as_truth(instance.get(key), key)
        # In the optimality task, a valid plan that is too long is recorded as wrong too.
        valid = None if "optimality" in task and not valid else valid
        answers[-1] = answers[-1]._replace(logged=Logged(valid, answers[-1].logged.feedback))
    prompt = "\n".join(each.content for each in answers[0].messages) if answers else str(instance.get("query", ""))
    temperatures = data.get("tempertures", data.get("temperatures"))
    stated = data.get("additional_task_info")
    # PlanBench keeps problems of the same numbers in two folders.
    folder = "generated" if "generalization" in task else "generated_basic"
    domain = data["domain"] if isinstance(data.get("domain"), str) else ""
    return Entry(
        place,
        TaskSource(domain, f"{folder}/instance-{problem}" if problem.isdecimal() else problem),
        tuple(answers),
        model=as_name(data.get("engine"), "engine").removesuffix("_chat"),
        strategy=stated if isinstance(stated, str) else "",
        temperature=as_amount(_within(temperatures, "generator"), "The temperature", "?"),
        error="" if answers else _NO_RESPONSE,
        prompt=prompt,
    )


def _single_answer(instance: _Object) -> list[LoggedAnswer]:
    if not {"llm_raw_response", "query"} & instance.keys():
        raise InputError("It has neither llm_raw_response nor messages.")
    text = as_text(instance.get("llm_raw_response"), "llm_raw_response")
    completion = _completion(text, instance.get("full_response") or instance.get("response_object"), instance)
    if not text and completion.finish != "length":
        return []
    query = as_text(instance.get("query"), "query")
    return [LoggedAnswer(completion, (Message("user", query),) if query else ())]


def _conversation(instance: _Object) -> list[LoggedAnswer]:
    answers = answers_in(read_messages(instance["messages"]))
    judged_by_model = bool(instance.get("feedback_messages"))
    for index, answer in enumerate(answers):
        step = _within(instance, "step_wise_dict", str(index))
        sent = _within(step, "sent_messages")
        completion = _completion(answer.completion.text, _within(step, "response_object"), step)
        rejected = not judged_by_model and _REJECTION.match(answer.logged.feedback or "")
        logged = Logged(False if rejected else None, answer.logged.feedback)
        answers[index] = LoggedAnswer(completion, read_messages(sent) if sent else answer.messages, logged)
    if answers and instance.get("context_window_hit") and not answers[-1].completion.text.strip():
        answers[-1] = answers[-1]._replace(completion=replace(answers[-1].completion, finish="length"))
    return answers


def _completion(text: str, response: object, call: object) -> Completion:
    """With whatever the server's own response, in OpenAI's shape or Anthropic's, says of the call."""
    usage = _within(response, "usage")
    seconds = _within(call, "time_taken") or _within(response, "time_taken")
    return Completion(
        text,
        as_finish([_within(response, "choices", 0, "finish_reason"), _within(response, "stop_reason")]),
        prompt_tokens=as_count(_within(usage, "prompt_tokens") or _within(usage, "input_tokens"), "usage"),
        completion_tokens=as_count(_within(usage, "completion_tokens") or _within(usage, "output_tokens"), "usage"),
        seconds=as_amount(seconds, "time_taken", "?") or 0.0,
    )


def _within(value: Any, *path: str | int) -> Any:
    """None unless the whole path exists."""
    try:
        for key in path:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value
