"""PlanBench's result and response files: a list of instances, each with one answer or a conversation."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from planloop.errors import InputError
from planloop.importing.logs import UNJUDGED, Entry, Log, feedback_in, logged_run, rounds_in
from planloop.importing.values import as_amount, as_count, as_finish, as_messages, as_name, as_text, as_truth
from planloop.loop import Iteration, Logged
from planloop.models import Completion, Message
from planloop.planning.task import TaskSource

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


def read_planbench(log: Log, data: _Object, where: str) -> None:
    """Adds the instances to the log. `where` goes before each place, for a file that holds several such results."""
    task = str(data.get("task", ""))
    if _NOT_PLANS.search(task):
        raise InputError(f"{log.name} is from PlanBench's task {task}, whose answers are not plans.")
    warning = (
        f"For the task {task}, PlanBench changes each problem before it asks. "
        "The verdicts hold only if the problems given here are the changed ones."
    )
    if _CHANGED_PROBLEMS.search(task) and warning not in log.warnings:
        log.warnings.append(warning)
    has_rounds = any(_within(instance, "messages") for instance in data["instances"])
    log.fields["problem"] = "instance_id"
    log.fields.update({"messages": "messages"} if has_rounds else {"answer": "llm_raw_response"})
    for number, instance in enumerate(data["instances"], start=1):
        place = f"{where}entry {number}"
        with log.row(place):
            if not (problem := as_name(_within(instance, "instance_id"), "instance_id")):
                raise InputError("It has no instance_id.")
            place += f" (instance {problem})"
            with log.row(place):
                log.entries.append(_entry(data, instance, place, problem))


def _entry(data: _Object, instance: _Object, place: str, problem: str) -> Entry:
    task = str(data.get("task", ""))
    rounds = _conversation(instance) if "messages" in instance else _single_answer(instance)
    if rounds:
        key = next((key for key in _VERDICTS if key in instance), "")
        valid = as_truth(instance.get(key), key)
        # In the optimality task, a valid plan that is too long is recorded as wrong too.
        valid = None if "optimality" in task and not valid else valid
        rounds[-1] = replace(rounds[-1], logged=Logged(valid, feedback_in(rounds[-1])))
    stated = {key: value for key, value in data.items() if isinstance(value, str)}
    # PlanBench keeps problems of the same numbers in two folders.
    folder = "generated" if "generalization" in task else "generated_basic"
    files = TaskSource(stated.get("domain", ""), f"{folder}/instance-{problem}" if problem.isdecimal() else problem)
    model = as_name(data.get("engine"), "engine").removesuffix("_chat")
    temperature = as_amount(_within(data.get("tempertures", data.get("temperatures")), "generator"), "temperature", "?")
    run = logged_run(files, rounds, model, "" if rounds else _NO_RESPONSE, temperature, seed=None)
    prompt = "\n".join(each.content for each in rounds[0].messages) if rounds else str(instance.get("query", ""))
    return Entry(place, run, strategy=stated.get("additional_task_info", ""), prompt=prompt)


def _single_answer(instance: _Object) -> list[Iteration]:
    if not {"llm_raw_response", "query"} & instance.keys():
        raise InputError("It has neither llm_raw_response nor messages.")
    text, query = (as_text(instance.get(key), key) for key in ("llm_raw_response", "query"))
    completion = _completion(text, instance.get("full_response") or instance.get("response_object"), instance)
    if not text and completion.finish != "length":
        return []
    return [replace(UNJUDGED, completion=completion, messages=(Message("user", query),) if query else ())]


def _conversation(instance: _Object) -> list[Iteration]:
    rounds = rounds_in(as_messages(instance["messages"], "messages"))
    judged_by_model = bool(instance.get("feedback_messages"))
    for index, past in enumerate(rounds):
        step, feedback = _within(instance, "step_wise_dict", str(index)), feedback_in(past)
        completion = _completion(past.completion.text, _within(step, "response_object"), step)
        if past is rounds[-1] and instance.get("context_window_hit") and not completion.text.strip():
            completion = replace(completion, finish="length")
        sent = as_messages(_within(step, "sent_messages") or [], "sent_messages") or past.messages
        valid = False if not judged_by_model and _REJECTION.match(feedback or "") else None
        rounds[index] = replace(past, completion=completion, messages=sent, logged=Logged(valid, feedback))
    return rounds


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
