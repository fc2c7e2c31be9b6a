"""Whole answers: their layouts, and which part is the plan."""

import pytest

from planloop.reading import read_plan
from tests.support.answers import kitchen, steps_of

PLAN = "(rinse a) (pick-up a) (stack a b)"
LIST = "1. rinse red\n2. pick up red\n3. stack red on blue\n"
BARE = "rinse red\npick up red\nstack red on blue\n"
CODE = "(rinse a)\n(pick-up a)\n(stack a b)\n"
OTHER = "1. pick up blue\n2. stack blue on red\n"

LAYOUTS = {
    "numbered": f"Here is the plan:\n\n{LIST}\nThat is all it takes.",
    "bare": f"Sure!\n{BARE}Let me know if you need more.",
    "bullets": "- rinse red\n- pick up red\n- stack red on blue",
    "all ones": "1. rinse red\n1. pick up red\n1. stack red on blue",
    "letters": "a) rinse red\nb) pick up red\nc) stack red on blue",
    "ticked": "✅ 1. rinse red\n✅ 2. pick up red\n✅ 3. stack red on blue",
    "quoted": "> 1) rinse red\n> 2) pick up red\n> 3) stack red on blue",
    "first indent lost": "1. rinse red\n    2. pick up red\n    3. stack red on blue",
    "one line": "Plan: 1. rinse red 2. pick up red 3. stack red on blue",
    "labelled line": "Plan: (rinse a), (pick-up a), (stack a b)",
    "sentences": "First, rinse the red dish. Then pick it up. Finally, stack it on the blue dish.",
    "paragraphs": "First I rinse red.\n\nNext I pick up red.\n\nFinally I stack red on blue.",
    "fenced": "Try this:\n```pddl\n; wash\n(rinse a)\n# rinse blue later\n(pick-up a)\n\n(stack a b)\n```\nGood luck!",
    "wrapped": "(define (plan p)\n (:plan\n  (rinse a)\n  (pick-up a)\n  (stack a b)))",
    "wrapped on one line": "(plan (rinse a) (pick-up a) (stack a b))",
    "FF": "ff: found legal plan as follows\n\nstep    0: RINSE A\n        1: PICK-UP A\n"
    "        2: STACK A B\n\ntime spent: 0.00",
    "Fast Downward": "[t=0.01s] Solution found!\nrinse a (1)\npick-up a (1)\nstack a b (1)\n"
    "[t=0.01s] Plan length: 3 step(s).",
    "time stamps": "Plan found:\n0.000: (rinse a) [1]\n0.001: (pick-up a) [1]\n0.002: (stack a b) [1]",
    "html": "<ol><li>rinse <b>red</b></li><li>pick up red</li><li>stack red on blue</li></ol>",
    "table": "| Step | Action | Why |\n|---|---|---|\n| 1 | rinse red | dirty |\n"
    "| 2 | `(pick-up a)` | a |\n| 3 | stack red on blue | goal |",
    "table of arguments": "| Action | First | Second |\n|:-|:-|:-|\n| rinse | a | |\n"
    "| pick-up | a | - |\n| stack | a | b |",
    "JSON strings": '["(rinse a)", "pick up red", "stack(a, b)"]',
    "JSON lists": "plan = [('rinse', 'a'), ('pick-up', 'a'), ('stack', 'a', 'b')]",
    "JSON objects": '```json\n{"thought": "rinse blue", "plan": [\n{"step": 1, "action": "rinse", "args": ["a"]},\n'
    '{"action": "pick_up", "dish": "a", "reason": "b is next"},\n'
    '{"name": "stack", "parameters": {"e": "b", "d": "a"}}]}\n```',
    "JSON lines": '{"action": "rinse red"}\n{"action": "(pick-up a)"}\n{"stack": ["a", "b"]}',
    "JSON text": r'{"plan": "1. rinse red\n2. pick up red\n3. stack red on blue"}',
    "YAML": "plan:\n  - action: rinse\n    args: [a]\n  - action: pick-up\n    args: [a]\n"
    "  - action: stack\n    args: [a, b]",
    "explained": "1. **Rinse red**\n   - Action: (rinse a)\n   - Effect: (clean a)\n\n2. **Pick up red**\n"
    "Now we could rinse blue.\n3. **Stack red on blue**:\n   - Stack the red dish on the blue dish.\n"
    "   - Red is on blue.",
    "headings": "### Step 1: Wash\nAction: rinse red\n\n### Step 2: Pick up red\nIt is dry.\n\n"
    "### Step 3\n`(stack a b)`\n\nAll done.",
    "stages": "1. Get ready:\n   1. rinse red\n   2. pick up red\n2. Tidy the kitchen:\n   - It is tidy.\n"
    "3. Stack red on blue:\n   1. stack red on blue",
    "phases": "**Phase 1: wash**\n1. rinse red\n\n**Phase 2: build**\n1. pick up red\n2. stack red on blue",
    "titled parts": "**Washing**\n1. rinse red\n\n**Building**\n1. pick up red\n2. stack red on blue",
    "states between": "Action: rinse red\nState: red is clean\n\nAs it is dry, pick up red.\n\n"
    "Action: pick up red\nState: red is held\n\nAction: stack red on blue",
    "bold lines": "**Rinse red**\n\n**Pick up red**\n\n**Stack red on blue**",
    "stages before a mistake": "**Step 1:** rinse red\n\n**Step 2:** pick up red\n\n**Step 3:** stack red on blue\n\n"
    f"A common mistake is:\n{OTHER}",
    "spelt out": "1. rinse red\n2. Stack red on blue: pick up red, then stack it on blue",
    "both notations": "1. rinse red → (rinse a)\n2. pick up red → (pick-up a)\n3. stack red on blue → (stack a b)",
    "again on one line": f"{CODE}\n\nIn short: rinse(a) → pick-up(a) → stack(a, b)",
    "reasoning first": f"Reasoning:\n1. pick up red\n2. stack red on blue\n\nPlan:\n{LIST}",
    "keywords": "rinse(dish=a)\npick_up(dish=a)\nstack(onto=b, d=a)",
}

CHOICES = {
    "reasoning": f"<think>\n{OTHER}</think>\n{LIST}",
    "reasoning without its opening tag": f"{LIST}4. rinse blue\n</think>\n{BARE}",
    "draft": f"{OTHER}\nWait, that is wrong. Let me try again:\n\n{LIST}",
    "draft, then a shorter plan": f"{LIST}4. rinse blue\n5. rinse c\n6. rinse b\n7. rinse c\n\n"
    f"Or, more efficient:\n{LIST}",
    "final": f"{OTHER}\n**Final plan:**\n{CODE}",
    "final, in parts": f"### Draft\n{OTHER}\n### Final answer\n**Phase 1**\n1. rinse red\n\n"
    "**Phase 2**\n1. pick up red\n2. stack red on blue",
    "corrected tail": "1. rinse red\n2. pick up blue\n3. rinse blue\n\nOops, step 2 was a mistake.\n\n"
    "2. pick up red\n3. stack red on blue",
    "struck out": "1. rinse red\n2. ~~rinse blue~~\n3. pick up red\n4. stack red on blue",
    "twice": f"{LIST}\nIn PDDL:\n```\n{CODE}```",
    "twice, bare": f"{BARE}\n{BARE}",
    "twice, then cut off": f"{LIST}\nOnce more:\n1. rinse red\n2. pick up red",
    "explanation": f"{LIST}\nExplanation:\n1. Rinse red to clean it.\n2. Stack red on blue.",
    "story": f"{LIST}\nThis takes three steps:\n1. We rinse red.\n2. Then we stack red on blue.",
    "notes on some steps": f"{LIST}\n**Why it works**\n- Steps 1-2: they prepare.\n"
    "- Step 3: Stack red on c would fail.\n- Step 2: pick up c",
    "summary": f"{LIST}\nThe key steps are:\n- rinse red\n- stack red on blue",
    "final state": f"{BARE}\nFinal state:\n- Stack: red on blue\n- Stack 2: c",
    "shorthand": f"{LIST}\nThe steps in short:\n1. rinse R\n2. pick up R\n3. stack R on B",
    "alternative": f"{LIST}\nAlternatively:\n{OTHER}",
    "analysis first": f"Facts:\n1. Red is dirty.\n2. (clean b)\n\nAvailable actions:\n- rinse blue\n"
    f"- rinse c\n\n{BARE}",
    "markers": f"{OTHER}\n[PLAN]\n{BARE}[PLAN END]\nrinse blue",
    "markers on one line": "<plan>rinse red, pick up red, stack red on blue</plan> and rinse blue",
    "marker mentioned": f"I end with [PLAN END] as asked.\n{BARE}",
    "runs on": f"{BARE}[PLAN END]\n\n[STATEMENT]\nAnother task.\n[PLAN]\n{OTHER}[PLAN END]",
    "revised after the end": f"[PLAN]\n{OTHER}[PLAN END]\nThat is not right.\n[PLAN]\n{BARE}[PLAN END]",
    "doubt, then a plan": f"The goal is impossible. No, wait:\n{LIST}",
    "no shorter plan": f"{LIST}\nThere is no plan with fewer steps.",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(name):
    assert steps_of(LAYOUTS[name]) == PLAN


@pytest.mark.parametrize("name", CHOICES)
def test_the_final_plan_is_chosen(name):
    assert steps_of(CHOICES[name]) == PLAN


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("rinse red\npolish red\nrinse blue", "(rinse a) ? (rinse b)"),
        ("rinse red\nrinse blue\npolish red", "(rinse a) (rinse b) ?"),
        ("Plan:\n(rinse a)\n(polish z)\n(rinse b)", "(rinse a) ? (rinse b)"),
        ("Plan:\n(rinse a)\n\n(polish a)\n\n(rinse b)", "(rinse a) (polish a) (rinse b)"),
        ("rinse red\n\npolish red\n\nrinse blue", "(rinse a) ? (rinse b)"),
        ("Plan:\n(rinse a)\n(rinse b)\n\n(polish a)", "(rinse a) (rinse b) (polish a)"),
        ("1. polish red\n2. dry red", "? ?"),
        ("1. polish red\n2. dry red\n\nAll is well so far.\n\n3. rinse blue", "? ? (rinse b)"),
        ("1. Wash:\n   - rinse red\n   - polish red", "(rinse a) ?"),
        ('["rinse red", "polish red"]', "(rinse a) ?"),
        ("| 1 | rinse red |\n| 2 | polish red |", "(rinse a) ?"),
        ("1. rinse red\n2. rinse red\n3. rinse blue\n4. rinse red", "(rinse a) (rinse a) (rinse b) (rinse a)"),
        ("rinse red\nrinse blue\nrinse red\nrinse blue", "(rinse a) (rinse b) (rinse a) (rinse b)"),
        ("1. rinse red\n2. (stack a", "(rinse a) ?"),
    ],
)
def test_no_step_is_dropped(text, steps):
    assert steps_of(text) == steps


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("", "steps"),
        (" \n; nothing to do\n", "steps"),
        ("[]", "steps"),
        ('{"plan": []}', "steps"),
        ("```\n```", "steps"),
        ("[PLAN]\n[PLAN END]", "missing"),
        ("The goal already holds, so no actions are needed.", "steps"),
        ("The goal is already met, so there is no plan needed.", "steps"),
        ("There is no plan.", "impossible"),
        ("It is impossible.", "impossible"),
        ("(There is no plan)", "impossible"),
        ("[PLAN]\nThere is no plan.\n[PLAN END]", "impossible"),
        ('{"plan": [], "note": "No valid plan exists."}', "impossible"),
        ("Sadly, the goal **cannot be achieved**.", "impossible"),
        (f"{LIST}\nThat fails, and so does all else. The problem is unsolvable.", "impossible"),
        ("I cannot help with that.", "missing"),
        ("If there is no plan, I should say so.", "missing"),
        ("It is impossible to rinse two dishes at once.", "missing"),
        (f"<think>\n{LIST}There is no plan.", "missing"),
        ("<think>Hm.</think>", "missing"),
    ],
)
def test_answers_without_steps(text, kind):
    plan = read_plan(kitchen(), text)
    assert (plan.kind, plan.steps) == (kind, ())


def test_spans_mark_what_was_read_and_what_was_not():
    text = (
        "\ufeff<think>hm</think>\r\n1. rinse blue\r\n\r\nWait, a better plan:\r\n"
        "1. **Rinse\u00a0red** (it is dirty)\r\n"
        "2. `(pick-up a)`\r\n3. Done.\r\n\r\nTo check:\r\n- rinse a\r\n- pick-up a\r\n[PLAN END]\r\nBye."
    )
    plan = read_plan(kitchen(), text)
    assert (
        [step.text for step in plan] == [text[slice(*step.span)] for step in plan] == ["Rinse\u00a0red", "(pick-up a)"]
    )
    assert [
        (each.reason, text[slice(*each.span)].strip()) for each in sorted(plan.ignored, key=lambda each: each.span)
    ] == [
        ("reasoning", "<think>hm</think>"),
        ("remark", "3. Done."),
        ("repeat", "- rinse a\r\n- pick-up a"),
        ("after-end", "Bye."),
    ]
