"""`planloop prompt`."""

from argparse import Namespace

from planloop.cli.output import Status, diagnostics_data, remark, remark_on, say, say_json
from planloop.language import build_prompt
from planloop.parsing import load_task


def main(options: Namespace) -> Status:
    task = load_task(options.domain, options.problem, options.phrases)
    prompt = build_prompt(task, options.style)
    if options.json:
        diagnostics = diagnostics_data(task.warnings)
        say_json({"prompt": prompt.text, "warning": prompt.warning or None, "diagnostics": diagnostics})
    else:
        remark_on(task.warnings)
        say(prompt.text)
        if prompt.warning:
            remark(prompt.warning)
    return Status.DONE
