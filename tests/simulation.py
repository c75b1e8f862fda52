"""Seeded studies with known effects."""

from contextlib import contextmanager
from functools import lru_cache
from unittest import mock

import numpy as np

from narrative_layers.evidence.accuracy import accuracy
from narrative_layers.evidence.adjustment import adjust
from narrative_layers.evidence.clustering import add_gdv_test, add_gdvs
from narrative_layers.evidence.contrasts import contrasts
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.folds import splits
from narrative_layers.evidence.measure import (
    add_consistency,
    add_strength,
    add_surface_share,
    measure_layer,
)
from narrative_layers.evidence.probe import Probe
from narrative_layers.evidence.resampling import CellDistances, least_error
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.evidence.surface import surface_features
from narrative_layers.formats.evidence import Evidence
from narrative_layers.formats.measured import Family, Measured
from narrative_layers.geometry.arrays import standardise
from narrative_layers.report.view import View

WIDTH = 16
AUTHOR_EFFECTS = np.random.default_rng(0).normal(size=(50, WIDTH))


@lru_cache(maxsize=16)
def _remembered_splits(classes, groups, *rest):
    return splits(np.array(classes), np.array(groups), *rest)


@contextmanager
def rows_only():
    """Measuring gives the same rows in half the time: it makes no tables of works and lengths, and
    the layers of a study share their splits."""

    def same_splits(classes, groups, *rest):
        return _remembered_splits(tuple(classes), tuple(groups), *rest)

    with (
        mock.patch("narrative_layers.evidence.measure.attribution_tables", lambda *_: {}),
        mock.patch("narrative_layers.evidence.probe.splits", same_splits),
    ):
        yield


class Simulated:
    """Authors are fixed, narratives are sampled, and the repeats of a cell share its effect.

    `sizes` gives the texts in each cell, as narratives x authors.
    """

    within = None

    def __init__(
        self, seed, author=0.0, narrative=1.0, shape=(10, 5, 3), keep=1.0, sizes=None, cell=0.7
    ):
        self.seed, self.random = seed, np.random.default_rng(seed)
        sizes = np.full(shape[:2], shape[2]) if sizes is None else sizes
        n, a = np.repeat(np.indices(sizes.shape).reshape(2, -1), sizes.ravel(), axis=1)
        x = narrative * self.random.normal(size=(len(sizes), WIDTH))[n] + author * AUTHOR_EFFECTS[a]
        x += cell * self.random.normal(size=(*sizes.shape, WIDTH))[n, a]
        x += 0.4 * self.random.normal(size=x.shape)
        kept = self.random.random(len(x)) < keep
        self.x, self.narrative, self.author = x[kept], n[kept], a[kept]
        self.copies, self.surface = np.arange(len(self.x)), None
        self.original = np.zeros(len(self.x), dtype=bool)

    @property
    def design(self):
        return Design(self.narrative.tolist(), self.author.tolist(), self.within)

    @property
    def sample(self):
        copies = {"narrative": self.copies, "author": self.copies}
        return Sample(self.design, self.original, copies, self.surface)

    def nested(self):
        """Each cell becomes a work of its own. Make the study with `narrative=0` for this."""
        self.narrative = (self.narrative.max() + 1) * self.author + self.narrative
        return self

    def with_lengths(self, by_author, strength=1):
        """Length bends the vectors along a curve, and short texts scatter more."""
        log_length = 4 + by_author * np.linspace(-1, 1, self.author.max() + 1)[self.author]
        log_length += 0.15 * self.random.normal(size=len(self.x))
        words = np.exp(log_length).astype(int)
        curve = np.column_stack([np.log(words) - 4, 20 / words, np.sin(2 * np.log(words))])
        self.x += strength * curve @ self.random.normal(size=(3, WIDTH))
        self.x += self.random.normal(size=self.x.shape) * 3 / np.sqrt(words)[:, None]
        marks = self.random.binomial(words[:, None], 0.02, (len(words), 9))
        self.surface = surface_features(
            [
                "so " * w + "".join(np.repeat(list(",.;:!?'-\n"), m))
                for w, m in zip(words, marks, strict=True)
            ]
        )
        return self

    def with_surface(self, share, length_gap=None, marks_gap=None):
        """Give the authors their own lengths and rates of punctuation, and the vectors a response
        to both that makes `share` of the authors' differences. The study must have had no style.

        The gaps are the spread of the authors' logarithms, where that of one author's is 0.25.
        """
        random, authors, width = self.random, self.author.max() + 1, self.x.shape[1]
        gaps = [random.uniform(0.1, 0.5) if gap is None else gap for gap in (length_gap, marks_gap)]
        habits = random.normal(size=(authors, 5)) * np.repeat(gaps, [1, 4])
        levels = np.exp(habits[self.author] + 0.25 * random.normal(size=(len(self.x), 5)))
        words = (100 * levels[:, 0]).astype(int)
        marks = random.poisson(0.06 * words[:, None] * levels[:, 1:])
        self.surface = surface_features(
            [
                " ".join(random.choice(["a", "so", "the", "river"], count))
                + "".join(np.repeat(list(",.;'"), own))
                for count, own in zip(words, marks, strict=True)
            ]
        )
        # Curved, and per word, so that it is not simply what the regression fits.
        causes = np.column_stack([np.log(words), 100 / words, marks / words[:, None] / 0.06])
        typical = np.column_stack([habits[:, 0], np.exp(-habits[:, 0]), np.exp(habits[:, 1:])])
        slopes = random.normal(size=(6, width)) * (np.repeat(gaps, [2, 4]) > 0)[:, None]
        own = random.normal(size=(authors, width))
        surface_size, own_size = (np.sqrt(x.var(axis=0).mean()) for x in (typical @ slopes, own))
        effect = share**0.5 / surface_size * causes @ slopes
        effect += (1 - share) ** 0.5 / own_size * own[self.author]
        self.x += effect * self.x.std(axis=0)
        return self

    def layers(self, count=3):
        """Neighbouring layers, which share most of their noise."""
        noises = self.random.normal(size=(count, *self.x.shape))
        return list(self.x + 0.2 * self.x.std(axis=0) * noises)

    def with_shared_texts(self):
        """Every text is filed again under a second narrative."""
        self.narrative = np.append(self.narrative, self.narrative + self.narrative.max() + 1)
        for name in ("x", "author", "copies", "original"):
            setattr(self, name, np.concatenate([getattr(self, name)] * 2))
        return self

    def measured(self, layers=None, permutations=99, **options):
        """The narrative's evidence and the author's, for each layer."""
        sample, settings, measured = (
            self.sample,
            Settings(permutations=permutations, seed=self.seed),
            [],
        )
        for number, layer in enumerate([self.x] if layers is None else layers):
            for each in measure_layer(layer, sample, settings, **options):
                each.row.layer = number
                measured.append(each)
        adjust(measured)
        return measured

    def style(self, layers=None, permutations=99, strength=False):
        """The author's rows with all that the answer rests on, at a fraction of the cost."""
        sample, settings, measured = (
            self.sample,
            Settings(permutations=permutations, seed=self.seed),
            [],
        )
        for number, layer in enumerate([self.x] if layers is None else layers):
            row = Evidence(layer=number, factor="author", nested=sample.design.nested)
            measured.append(Measured(row, least_error=least_error(sample.design)))
            add_consistency(measured[-1], layer, sample, settings)
            if strength:
                add_strength(measured[-1], layer, sample, settings)
            if self.surface is not None:
                add_surface_share(row, standardise(layer), self.surface, sample, settings)
        adjust(measured)
        return [each.row for each in measured]

    def clustering(self, factor):
        """One factor's row with only the GDV, its interval and its test."""
        sample, settings = self.sample, Settings(permutations=99, seed=self.seed)
        measured, scaled = Measured(Evidence(factor=factor)), standardise(self.x)
        distances = CellDistances(scaled, sample.design)
        add_gdvs([measured], distances, scaled, sample.design, settings)
        add_gdv_test(measured, distances, scaled, sample, settings)
        return measured.row

    def probed(self, factor):
        """One factor's probe alone: its accuracy, low, high and chance."""
        design, settings, scaled = self.design, Settings(seed=self.seed), standardise(self.x)
        found = probe(lambda train: scaled, design, factor, settings)
        return found.columns(settings, least_error(design))

    @rows_only()
    def rows(self, layers=None, permutations=99):
        return [each.row for each in self.measured(layers, permutations)]

    @rows_only()
    def view(self, layers=None, **options):
        [view] = views({Family(None, "first", "mean"): self.measured(layers, **options)})
        return view


def probe(features, design, factor, settings):
    plan = Probe.on(design, np.arange(len(design)), factor, settings)
    return accuracy(plan.folds(features), plan.design, factor, settings.seed)


def views(families):
    """What the report would be given, for each family that is no control."""
    rows = {family: [each.row for each in layers] for family, layers in families.items()}
    controls = {family.control: own for family, own in rows.items() if family.control}
    compared = contrasts(families, Settings())
    words = {factor: factor for factor in ("narrative", "author")}
    first = next(iter(families.values()))[-1]
    narratives = max(map(len, first.left_out.values()), default=1)  # each is left out once
    return [
        View(
            name,
            name,
            pooling,
            words,
            own,
            controls,
            [c for c in compared if (c.encoder, c.group) == (name, group)],
            group,
            narratives=narratives,
            confidence=Settings().confidence,
        )
        for (control, name, pooling, group, matched_with), own in rows.items()
        if not control and not matched_with
    ]


def allowed(seeds, rate=0.05):
    """The rate, plus two and a half standard errors of this many studies."""
    return rate + 2.5 * np.sqrt(rate * (1 - rate) / len(seeds))
