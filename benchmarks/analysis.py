"""MDS and the permutation test, beside scikit-learn and SciPy."""

import warnings

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.manifold import MDS

import plain_script
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.permutation import share_at_most, shuffled_gdvs
from narrative_layers.evidence.resampling import CellDistances
from narrative_layers.evidence.settings import Settings
from narrative_layers.formats.corpus import FACTORS, labels
from narrative_layers.geometry.arrays import standardise
from narrative_layers.geometry.mds import mds
from studies import Study
from timing import in_turns, speed_up, timed

TEXTS = 1000
PERMUTATIONS = 999


def _stress(x: np.ndarray, points: np.ndarray) -> float:
    targets = pdist(x)
    return float(np.linalg.norm(pdist(points) - targets) / np.linalg.norm(targets))


def projection(study: Study) -> None:
    layers = [x[:TEXTS].astype(float) for x in study.layers()]
    ours, layouts = timed(lambda: [mds(x).points for x in layers])
    with warnings.catch_warnings(action="ignore"):
        theirs, peers = timed(lambda: [MDS(2, random_state=0).fit_transform(x) for x in layers])
    each = zip(layers, layouts, peers, strict=True)
    lower = sum(_stress(x, own) <= _stress(x, peer) for x, own, peer in each)
    remark = f"lower stress at {lower} of {len(layers)} layers"
    speed_up(f"MDS, {len(layers[0]):,} texts", ours, "scikit-learn", theirs, remark)


def permutations(study: Study) -> None:
    """On the last layer."""
    x = study.layers()[-1][:TEXTS]
    design = Design(*(labels(study.texts()[:TEXTS], factor) for factor in FACTORS))

    def test() -> float:
        distances = CellDistances(standardise(x), design)
        values = shuffled_gdvs(distances, design, "author", Settings(permutations=PERMUTATIONS))
        return share_at_most(values, values[0])

    (ours, _), (once, _) = in_turns(test, lambda: plain_script.gdv(x, design.of_text["author"]))
    peer = f"one SciPy GDV x {PERMUTATIONS}"
    speed_up(f"GDV, {PERMUTATIONS} permutations", ours, peer, PERMUTATIONS * once)
