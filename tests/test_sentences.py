"""Whatever the design and the result, the report's templates give well-formed sentences."""

import re

import numpy as np
import pytest

from narrative_layers.formats.measured import Family
from random_designs import RandomStudy
from sentences import ablations, answers, findings, localisation
from simulation import Simulated, views

# A space too few or too many, a sentence in lower case, or a missing value that was printed.
MALFORMED = re.compile(r"\d[a-z]{2}| [,.;)]|[,;][^ \d]|[a-z]\.[^ ]|\. [a-z]|\b(None|nan)\b|[{}<]")


def random_view(seed):
    random = np.random.default_rng(seed)
    style = random.choice([0, 0.5, 3])
    pooling, count = [("mean", 3), ("last", 3), ("given", 1)][random.integers(3)]
    study = RandomStudy(seed, style, authors=3)
    if seed % 2:
        study = Simulated(seed, style, shape=(random.choice([2, 4, 10]), random.choice([2, 4]), 2))
        study = study.with_lengths(random.choice([0, 0.5, 3]))

    def measured(count, **options):
        noise = (random.choice([0, 1, 6]) * random.normal(size=study.x.shape) for _ in range(count))
        return study.measured([study.x + each for each in noise], 39, **options)

    characters = measured(1, control=True)
    for each in characters:
        each.row.layer = None  # as for any control that needs no model
    families = {Family(name, "x", pooling): measured(count) for name in (None, "function_words")}
    [view] = views(families | {Family("characters"): characters})
    return view


@pytest.mark.parametrize("seed", range(8))
def test_every_sentence_is_well_formed(seed):
    view = random_view(seed)
    for text in (
        *answers(view).values(),
        *ablations(view).values(),
        *localisation(view),
        findings(view),
    ):
        assert not MALFORMED.findall(text), text
        assert re.fullmatch(r"[A-Z].*\.", text.strip())


def test_a_design_that_cannot_show_a_style_is_not_told_its_strength():
    view = Simulated(1, 3, shape=(2, 2, 1)).view()
    assert view.rows("author")[0].match_accuracy == 1
    assert answers(view)["Is there a style?"].startswith("There are too few narratives")
    assert "How strong is it?" not in answers(view)
