"""What is said when a corpus looks wrong. The texts are model-written."""

import random
import re

import pytest

from narrative_layers.corpus.doubts import find_doubts
from narrative_layers.corpus.overview import describe_design
from narrative_layers.formats.corpus import Text

TEXT = "The ferry didn't sail that day, and nobody in the village could say why it was so."


def corpus(titles, text=TEXT, repeats=1):
    pairs = [(title, author) for author, own in titles.items() for title in own.split()]
    return [Text(*pair, n, False, text) for pair in pairs for n in range(repeats)]


SOUND = corpus({"lee": "mill ferry", "roy": "mill ferry"}, repeats=5)
DOUBTFUL = {
    "marks their author.*mill-adv / mill-int": corpus(
        {"A": "mill-adv sea-adv", "I": "mill-int sea-int"}
    ),
    "only by a number.*Heidi_1 / Heidi_vol_II": corpus({"a": "Heidi_1 Heidi_vol_II", "b": "Emma"}),
    r"far fewer words than the usual 17: x/lee/0 \(1\)": SOUND + corpus({"lee": "x"}, "Voilà"),
    "LaTeX: x/lee/0": SOUND + corpus({"lee": "x"}, rf"{TEXT} \frac{{1}}{{2}}"),
    "HTML": SOUND + corpus({"lee": "x"}, f"<i>{TEXT}</i>"),
    "wrong encoding": SOUND + corpus({"lee": "x"}, f"{TEXT} café".encode().decode("cp1252")),
    "by cut has any apostrophes, though 100%": SOUND
    + corpus({"cut": "mill ferry"}, TEXT.replace("'", ""), repeats=5),
}


@pytest.mark.parametrize("message", DOUBTFUL)
def test_each_doubt_is_raised_alone(message):
    [doubt] = find_doubts(DOUBTFUL[message])
    assert re.search(message, doubt)


@pytest.mark.parametrize(
    "titles",
    [
        {"lee": "1 2 3", "roy": "1 2 3"},
        {"lee": "1 2 3", "roy": "4 5 6"},
        {"lee": "letter-1 letter-2", "roy": "letter-3 letter-4"},
        {"lee": "the-mill the-sea", "roy": "the-ferry the-hill"},
        {"lee": "great-hopes", "roy": "great-fears"},
    ],
)
def test_ordinary_titles_raise_none(titles):
    assert find_doubts(corpus(titles)) == []


def test_a_mark_is_seldom_said_to_be_missing_by_chance():
    """Authors use a mark at one rate, or one of them has lost it, in 300 random designs."""
    rng, alarms, findings = random.Random(0), [], []
    for _ in range(300):
        rate, size = rng.uniform(0.05, 0.95), rng.randint(3, 75)
        texts = [
            Text(str(n), str(author), 1, False, TEXT + "?" * (rng.random() < rate))
            for author in range(rng.randint(2, 10))
            for n in range(size)
        ]
        alarms.append(bool(find_doubts(texts)))
        if rate > 0.4 and size >= 30:
            lost = [Text(str(n), "lost", 1, False, TEXT) for n in range(size)]
            findings.append(bool(find_doubts(texts + lost)))
    assert sum(alarms) <= 3
    assert len(findings) > 100
    assert all(findings)


@pytest.mark.parametrize(
    ("titles", "design"),
    [
        ({"a": "x y", "b": "x y"}, "crossed: every"),
        ({"a": "x y", "b": "x y", "c": "x"}, "crossed, though 1 "),
        ({"a": "x y", "b": "x z"}, "mixed: several authors tell 1 "),
        ({"a": "x y", "b": "z"}, "nested"),
    ],
)
def test_the_design_is_named(titles, design):
    assert f"The design is {design}" in describe_design(corpus(titles))
