import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.manifold import MDS

from narrative_layers.formats.layers import write_layer
from narrative_layers.formats.points import read_points
from narrative_layers.geometry.mds import mds
from narrative_layers.geometry.pca import pca
from narrative_layers.geometry.projected import Projected
from narrative_layers.jobs import project
from narrative_layers.report.explorer import nearest_neighbours


def clusters(count, width=30):
    random = np.random.default_rng(1)
    return 2 * random.normal(size=(6, width))[np.arange(count) % 6] + random.normal(
        size=(count, width)
    )


def stress(x, y):
    return np.sqrt(((pdist(y) - pdist(x)) ** 2).sum() / (pdist(x) ** 2).sum())


@pytest.mark.parametrize("shape", [(12, 30), (200, 30), (200, 150), (150, 200)])
@pytest.mark.parametrize("unit", [1, 1e-20])
def test_pca_equals_scikit_learn(shape, unit):
    x, reference = clusters(*shape), PCA(2, svd_solver="full")
    projected = pca(x * unit)
    assert np.abs(projected.points) / unit == pytest.approx(np.abs(reference.fit_transform(x)))
    assert projected.fit.variance_explained == pytest.approx(
        sum(reference.explained_variance_ratio_)
    )


def test_pca_finds_two_components_of_equal_size():
    axes = np.linalg.qr(clusters(200, 150) - clusters(200, 150).mean(axis=0))[0]
    sizes = np.append([3, 3], np.linspace(2.9, 1, 148))
    assert pca(1e-20 * axes * sizes).fit.variance_explained == pytest.approx(18 / (sizes**2).sum())


def test_mds_converges_below_scikit_learn_and_reports_its_true_stress():
    x = clusters(300)
    layout = mds(x)
    assert layout.fit.converged
    assert layout.fit.stress == pytest.approx(stress(x, layout.points))
    assert layout.fit.stress <= stress(
        x, MDS(init="random", n_init=1, random_state=0).fit_transform(x)
    )
    assert not mds(x, max_iter=2).fit.converged


def test_mds_recovers_a_plane():
    plane = clusters(50, 2)
    rotation = np.linalg.qr(clusters(9, 9))[0][:2]
    assert pdist(mds(plane @ rotation).points) == pytest.approx(pdist(plane), abs=1e-5)


def test_landmarks_are_seeded_and_close_to_exact():
    x = clusters(600)
    layout = mds(x, landmarks=200, seed=3)
    assert layout.fit.approximate
    assert layout.fit.stress == pytest.approx(stress(x, layout.points))
    assert layout.fit.stress < 1.03 * mds(x).fit.stress
    assert np.array_equal(layout.points, mds(x, landmarks=200, seed=3).points)


@pytest.mark.parametrize("project", [lambda x: pca(x).points, lambda x: mds(x).points])
@pytest.mark.parametrize("width", [30, 150])
def test_missing_dimensions_are_exactly_zero(project, width):
    two_values = np.float32(clusters(2, width))[np.arange(140) % 2]
    assert not project(two_values[::2]).any()
    assert project(two_values)[:, 0].any()
    assert not project(two_values)[:, 1].any()


def test_mirrored_projections_are_written_alike(tmp_path):
    points, ids, written = clusters(30, 2), list(map(str, range(30))), []
    write_layer(tmp_path / "layer", points.astype(np.float32), ids, {})
    for signs in ([1, 1], [-1, 1], [-1, -1]):
        paths = (tmp_path / name for name in ("layer", "points", "fit"))
        project.run(*paths, key={}, space="any", project=lambda x, s=signs: Projected(x * s))
        written.append(read_points(tmp_path / "points", ids))
    assert np.abs(written[0]) == pytest.approx(np.abs(points), abs=1e-5)
    assert (np.array(written) == written[0]).all()


def test_neighbours():
    x = clusters(300)
    expected = np.linalg.norm(x[:, None] - x, axis=2).argsort(axis=1)[:, 1:6]
    assert np.array_equal(nearest_neighbours(x), expected)
