"""A fix's diff, as the app shows it."""

import re

from planloop.modelling import diagnose
from planloop.ui.fixes_html import fix_html
from tests.support.slips import SUSSMAN, plan_of, slipped


def test_the_change_is_marked_within_its_line_and_comments_stay_text():
    task = slipped(SUSSMAN, (" (clear c)", " ; <img src=x>"))
    plan = plan_of(task, "(unstack c a) (put-down c) (pick-up b) (stack b c) (pick-up a) (stack a b)")
    shown = fix_html(diagnose(task, [plan])[0])
    assert [marked.strip() for marked in re.findall("<mark>(.*?)</mark>", shown)] == ["(clear c)"]
    assert "&lt;img src=x&gt;" in shown
    assert "<img" not in shown
