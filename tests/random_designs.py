"""Seeded studies whose design is drawn at random too, so that no test is tuned to a few designs."""

import numpy as np

from simulation import Simulated

KINDS = ("crossed", "nested", "mixed")
TAILS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "heavy": lambda random, shape: random.standard_t(3, shape) / 3**0.5,
    "outlying texts": lambda random, shape: (
        random.normal(size=shape) / np.sqrt(random.chisquare(4, (shape[0], 1)) / 2)
    ),
    "skewed": lambda random, shape: (random.gamma(4, size=shape) - 4) / 2,
    "sparse": lambda random, shape: ((random.random(shape) < 0.1) - 0.1) / 0.3,
}


def _shared_narratives(random, authors, narratives, groups):
    """Who tells what, as narratives x authors, and each narrative's topic.

    Each group of authors has a topic. It tells that topic's narratives, and in some studies a few
    of the others. Some cells are then left empty.
    """
    groups = min(groups, authors // 2)
    topic = np.arange(narratives * groups) % groups
    own = topic[:, None] == np.arange(authors) % groups
    odds = np.where(own, random.choice([1, random.uniform(0.6, 1)]), random.choice([0, 0.15]))
    tells = random.random(own.shape) < odds
    # A narrative with one teller would be a work, and a topic that goes with the author of works
    # is a style for any test.
    return tells & (tells.sum(axis=1, keepdims=True) > 1), topic


def _works(random, authors, fewest):
    """Each has one author, and any topic."""
    author = np.repeat(np.arange(authors), random.integers(fewest, fewest + 4, authors))
    return author[:, None] == np.arange(authors), random.integers(3, size=len(author))


class RandomStudy(Simulated):
    """Whatever is not given is drawn. `style` is the size of the authors' effects, where 1 is that
    of a typical cell's own departure from its narrative and author. Another `draw` has the
    same design and effects, with new noise."""

    def __init__(
        self, seed, style=0.0, kind=None, authors=None, groups=None, spread=None, draw=None
    ):
        self.seed, self.random = seed, np.random.default_rng([seed, 22])
        random = self.random
        self.kind = kind or random.choice(KINDS)
        authors = authors or random.integers(2, 11)
        parts = []
        if self.kind != "nested":
            fewest = 12 if authors < 6 else 6
            narratives = random.integers(fewest, 25) // (2 if self.kind == "mixed" else 1)
            groups = groups or random.integers(1, 4)
            parts.append(_shared_narratives(random, authors, narratives, groups))
        if self.kind != "crossed":
            fewest = 1 if self.kind == "mixed" else 5 if authors < 4 else 2
            parts.append(_works(random, authors, fewest))
        tells, topic = (np.concatenate(each) for each in zip(*parts, strict=True))
        narrative, author = np.nonzero(tells)

        by_author = random.integers(1, 9, authors)[author]
        sizes = [1, 3, by_author, random.integers(1, 9, len(author))][random.integers(4)]
        cell = np.repeat(np.arange(len(author)), sizes)
        width, self.tails = random.choice([8, 16, 64, 128, 384]), random.choice(list(TAILS))
        tails = TAILS[self.tails]
        if spread is None:
            spread = random.choice([1, 2, 4])  # the most variable author's, over the least's
        spreads = (spread ** random.permutation(np.linspace(-0.5, 0.5, authors)))[author, None]

        def effects(levels):
            return random.normal(size=(levels.max() + 1, width))[levels]

        # What a work is about cannot be subtracted, so it is part of the work's own departure.
        content = np.where(tells.sum(axis=1) > 1, random.uniform(0.3, 2), 0.4)[narrative, None]
        cells = content * (effects(narrative) + random.uniform(0, 1.5) * effects(topic[narrative]))
        noise_from = random if draw is None else np.random.default_rng([seed, 23, draw])
        cells += spreads * tails(noise_from, cells.shape)
        noise = random.uniform(0.3, 1) * spreads[cell] * tails(noise_from, (len(cell), width))
        x = (cells + style * effects(author))[cell] + noise
        # Real dimensions are correlated, and have their own scales and means.
        mixing = np.eye(width) + random.uniform(0, 1) * effects(np.arange(width)) / width**0.5
        self.x = x @ mixing * random.lognormal(0, 0.5, width) + random.normal(size=width)
        self.narrative, self.author = narrative[cell], author[cell]
        self.copies, self.surface = np.arange(len(x)), None
        self.original = np.zeros(len(x), dtype=bool)
