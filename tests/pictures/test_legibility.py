"""In a real browser, no label is clipped or lies on another."""

from dataclasses import replace

import pytest

from planloop.diagnosis import analyse
from planloop.pictures import draw_causal_links, draw_goal, draw_landmarks
from planloop.planning.task import Phrasebook
from planloop.search import TaskSearch
from tests.support.browser import running_chromium
from tests.support.pictures import KINDS, bundled, film_of, walk

FAULTS = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
  const page = svg.querySelector("rect").getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
  const meet = (a, b) => shared(a, b, "left", "right") > 1 && shared(a, b, "top", "bottom") > a.height / 4;
  const clipped = (a) => a.left < page.left || a.right > page.right || a.top < page.top || a.bottom > page.bottom;
  return labels
    .filter(([, box], index) => clipped(box) || labels.slice(0, index).some(([, other]) => meet(box, other)))
    .map(([words]) => words);
})"""


def pictures_of(task):
    result = walk(task, 30)
    film = film_of(task, result)
    landmarks = analyse(TaskSearch(task), result, seconds=0.3).landmarks
    return [*list(film)[::6], draw_goal(task) or "", draw_causal_links(task, result), draw_landmarks(task, landmarks)]


@pytest.mark.browser
@pytest.mark.parametrize("style", ["", "svg { font-family: 'DejaVu Sans', Verdana }"], ids=["our font", "a wide font"])
def test_labels_fit_even_when_names_are_long(style):
    with running_chromium() as browser:
        page = browser.new_page()
        for domain in KINDS:
            task = bundled(domain)
            wordy = Phrasebook({name: f"{name} WIDE MMM 積み木 {'and so on ' * 9}{name}" for name in task.objects})
            pictures = pictures_of(task) + pictures_of(replace(task, phrases=wordy))
            page.set_content(f"<style>{style}</style>{''.join(pictures)}")
            assert page.evaluate(FAULTS) == [], domain
