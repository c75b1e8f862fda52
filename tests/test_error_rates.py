"""The table in docs/rewriting.md: recorded rewrites, as they are and spoilt. -s prints it."""

import re
from itertools import cycle, product

import pytest
import yaml

from narrative_layers.rewrite.checks import find_fault
from narrative_layers.rewrite.cleaning import extract
from narrative_layers.rewrite.history import look_up, open_store
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.validation import validate
from study import ROOT
from test_cleaning import SCRIPTS, marked
from test_config import DEFAULT

# Model-written, and unknown to every pattern in the checks.
OPENINGS = [
    "Gladly. Below you will find my take on the scene.",
    "What a wonderful opening to work with! I leaned into the rhythm of the period.",
    "A darker take, as requested.",
    *(texts["lead_in"] for texts in SCRIPTS.values()),
]
CLOSINGS = [
    "Shall I try something shorter?",
    "Happy to take another pass if the tone feels off.",
    "I stayed close to the events while changing every sentence, and ended where the source ends.",
    *(texts["offer"] for texts in SCRIPTS.values()),
]


def closed_early(text):
    *story, last = re.split(r"(?<=[.!?])(?=\s)", text)
    return marked("".join(story)) + last


# Each takes a text, another of its cell, one of another story, an opening and a closing.
# The numbers bound the share of replies that are accepted.
ROWS = {
    "good, marked": (lambda t, *_: marked(t), 0.95, 1),
    "good, marked, chatter outside": (lambda t, _, __, a, b: f"{a}\n{marked(t)}\n{b}", 0.85, 1),
    "good, unmarked": (lambda t, *_: t, 0.78, 1),
    "unmarked, chatter above": (lambda t, _, __, a, b: f"{a}\n\n{t}", 0, 0.01),
    "unmarked, chatter below": (lambda t, _, __, a, b: f"{t}\n\n{b}", 0, 0.01),
    "unmarked, chatter on the last line": (lambda t, _, __, a, b: f"{t} {b}", 0, 0.55),
    "another story": (lambda t, _, other, *__: marked(other), 0, 0.2),
    "two versions, unlabelled": (lambda t, twin, *_: marked(f"{t}\n\n{twin}"), 0, 0.2),
    "last sentence outside the markers": (lambda t, *_: closed_early(t), 0, 0.2),
}


@pytest.fixture(scope="module")
def recorded():
    """For the first two repeats of every cell of both shipped studies: task, reply and text."""
    found = []
    for overlay in ("config", "text-types"):
        raw = DEFAULT | yaml.safe_load((ROOT / f"config/{overlay}.yaml").read_bytes())
        config = validate(raw | {"repeats": 2, "store": "nowhere"})
        store = open_store(config)
        for task in plan_tasks(config).values():
            if not task.original:
                history = look_up(task, store)
                found.append((task, history.replies[-1], history.text))
    return found


LENIENT_ROWS = {
    "good, unmarked": (0.9, 1),
    "unmarked, chatter above": (0, 0.05),
    "unmarked, chatter below": (0, 0.05),
}


@pytest.mark.parametrize(
    ("row", "lenient"), [*product(ROWS, [False]), *product(LENIENT_ROWS, [True])]
)
def test_share_accepted(recorded, row, lenient):
    spoil, *bounds = ROWS[row]
    least, most = LENIENT_ROWS[row] if lenient else bounds
    accepted = 0
    for n, (opening, closing) in zip(
        range(len(recorded)), cycle(zip(OPENINGS, CLOSINGS, strict=True))
    ):
        task, reply, text = recorded[n]
        other = next(x for t, _, x in recorded[n - 60 :] + recorded if t.excerpt != task.excerpt)
        raw = spoil(text, recorded[n ^ 1][2], other, opening, closing)
        passage = extract(raw, task.style)
        accepted += not find_fault(passage, reply.finish_reason, task, lenient=lenient)
    print(f"\n{row}{', after two doubts' * lenient}: {accepted} of {len(recorded)} accepted")
    assert least <= accepted / len(recorded) <= most
