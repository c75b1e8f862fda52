"""How often "dominates at some layers" is said, wrongly and rightly. -s prints the rates."""

import numpy as np
import pytest

from narrative_layers.formats.evidence import Evidence
from narrative_layers.report.verdict import dominant
from random_designs import RandomStudy
from simulation import allowed

WIDTH = 64


def layer(study, author):
    """Each narrative's effect has length 1, and each author's has length `author`, in a direction
    of its own. With equal lengths, neither factor dominates."""
    stories = study.random.normal(size=(study.narrative.max() + 1, WIDTH))
    stories /= np.linalg.norm(stories, axis=1, keepdims=True)
    styles = author * np.eye(study.author.max() + 1)
    x = np.hstack([stories[study.narrative], styles[study.author]])
    return x + 0.15 * study.random.normal(size=x.shape)


@pytest.mark.parametrize("studies", [4, pytest.param(200, marks=pytest.mark.slow)])
def test_one_layer_of_seven_is_seldom_named_by_luck_and_mostly_where_it_differs(studies):
    """The layers are independent, which gives luck the most chances."""
    seeds, outcomes = range(1, studies + 1), []
    for study in map(RandomStudy, seeds):
        narratives = len(set(study.narrative))
        layers = [layer(study, author) for author in [1] * 7 + [1.2]]
        *even, uneven = study.style(layers, strength=True)
        outcomes.append(
            [
                any(dominant(even, narratives, 0.95)),
                any(dominant([row], narratives, 0.95)[0] for row in even),
                dominant([uneven, *even[1:]], narratives, 0.95)[0] == "author",
                dominant([uneven], narratives, 0.95) == ["author"],
            ]
        )
    wrong, wrong_alone, found, found_alone = np.mean(outcomes, axis=0)
    print(f"\nwrong in {wrong:.1%}, and with each layer judged alone in {wrong_alone:.1%}")
    print(f"found in {found:.1%}, and with each layer judged alone in {found_alone:.1%}")
    assert wrong <= allowed(seeds)
    assert found >= 0.5


def test_a_slight_lead_counts_at_every_layer_but_not_at_one_of_seven():
    def row(share):
        ends = {"style_beats_content_low": share - 0.03, "style_beats_content_high": share + 0.03}
        return Evidence(factor="author", style_beats_content=share, **ends)

    assert dominant([row(0.46)] * 7, 24, 0.95) == ["narrative"] * 7
    assert dominant([row(0.46)] + [row(0.5)] * 6, 24, 0.95) == [None] * 7
    assert dominant([row(0.44)] + [row(0.5)] * 6, 24, 0.95) == ["narrative"] + [None] * 6
