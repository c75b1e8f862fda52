import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from narrative_layers.geometry.gdv import gdv, why_undefined


def by_the_equations(x, labels):
    s = 0.5 * (x - x.mean(axis=0)) / x.std(axis=0)
    classes = [s[labels == label].tolist() for label in np.unique(labels)]
    intra = [np.mean([math.dist(*p) for p in itertools.combinations(c, 2)]) for c in classes]
    inter = [
        np.mean([math.dist(*p) for p in itertools.product(a, b)])
        for a, b in itertools.combinations(classes, 2)
    ]
    return (np.mean(intra) - np.mean(inter)) / math.sqrt(x.shape[1])


@st.composite
def labelled_points(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    sizes = draw(st.lists(st.integers(2, 12), min_size=2, max_size=5))
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    means = random.normal(size=(len(sizes), draw(st.integers(1, 8))))
    return means[labels] + random.normal(size=means[labels].shape), labels, random


seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


@pytest.mark.parametrize(("variance", "expected"), [(0.04, -0.7225264446), (1, -0.1383763565)])
def test_check_values(variance, expected):
    classes = []
    for mean in ((0, 0), (1, 1)):
        np.random.seed(978820)
        classes.append(np.random.multivariate_normal(mean, variance * np.eye(2), 1000))
    assert gdv(np.vstack(classes), [0] * 1000 + [1] * 1000) == pytest.approx(expected, abs=1e-9)


@seeded
@given(labelled_points())
def test_equals_the_equations(case):
    x, labels, _ = case
    assert gdv(x, labels) == pytest.approx(by_the_equations(x, labels), abs=1e-8)


def test_equals_the_equations_across_blocks_with_duplicates():
    random = np.random.default_rng(0)
    x, labels = random.normal(size=(600, 20)), random.integers(0, 7, 600)
    x[300:400] = x[0]
    assert gdv(x, labels) == pytest.approx(by_the_equations(x, labels), abs=1e-10)


@seeded
@given(labelled_points())
def test_invariances(case):
    x, labels, random = case
    rows, width = random.permutation(len(x)), x.shape[1]
    expected = pytest.approx(gdv(x, labels), abs=1e-7)
    assert gdv(x * 10.0 ** random.integers(-8, 8, width), labels) == expected
    assert gdv(-x + random.uniform(-1e4, 1e4, width), labels) == expected
    assert gdv(x[:, random.permutation(width)], labels) == expected
    assert gdv(x[rows], labels[rows]) == expected
    assert gdv(x, [f"class {-label}" for label in labels]) == expected
    assert gdv(np.hstack([x, x]), labels) == expected


@seeded
@given(labelled_points())
def test_constant_dimension_adds_no_distance_and_counts_in_d(case):
    x, labels, _ = case
    padded = np.column_stack([x, np.full(len(x), 0.1)])
    assert gdv(padded, labels) == pytest.approx(gdv(x, labels) * (1 + 1 / x.shape[1]) ** -0.5)


def test_rounding_noise_is_not_structure():
    labels = np.arange(100) % 2
    x = np.tile(np.float32([7.3, -0.4, 1e-3]), (100, 1))
    x[labels == 1] += np.float32(5e-7)
    assert gdv(x, labels) == 0


@pytest.mark.parametrize(("labels", "reason"), [("aaa", "one class"), ("aab", "'b' has only one")])
def test_undefined(labels, reason):
    assert math.isnan(gdv([[0.0], [1.0], [3.0]], labels))
    assert reason in why_undefined(labels)
