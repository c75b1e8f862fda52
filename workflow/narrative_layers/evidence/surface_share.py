"""How much of what sets the authors apart follows from their length and punctuation?

A regression across authors would credit this surface with any style that happens to go with it. So
the slopes are fitted within authors, and then asked to predict the differences between them. Those
are measured as in the test of style, by products between one author's departures: each cell's mean,
minus that of the cells that it is compared with.
"""

import numpy as np

from narrative_layers.evidence.consistency import departures, u_centring
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.resampling import jackknife_groups, margin
from narrative_layers.evidence.settings import Settings
from narrative_layers.evidence.surface import least_squares, most_telling
from narrative_layers.geometry.arrays import Floats, Ints, group_means, group_sums, without_means

# Slopes say nothing of authors whose surfaces lie further apart than this many of their own
# standard deviations, since no author's texts span the gap.
FURTHEST_APART = 5
FREEDOM_FOR_A_SLOPE = 3
_JACKKNIFE_GROUPS = 10  # each fits the slopes again
_MOST_SWEEPS = 30


def _within_authors(surface: Floats, design: Design) -> Floats:
    """What neither the author nor a shared narrative accounts for. Subtracting the means of each
    in turn converges on that, even where cells are missing."""
    strata = design.strata("author")[design.cell]
    for _ in range(_MOST_SWEEPS):
        before = surface
        surface = without_means(without_means(surface, strata), design.of_text["author"])
        if np.abs(surface - before).max() < 1e-12:
            break
    return surface


def _shared(first: Floats, second: Floats, design: Design) -> float:
    """The sum of the products of one cell's `first` and another's `second`, within each author."""
    authors, own = design.of_cell["author"], np.einsum("ij,ij->i", first, second)
    total = np.vdot(group_sums(first, authors), group_sums(second, authors)) - own.sum()
    for works in design.shelves():
        total += 2 * u_centring(np.bincount(authors[works])[authors[works]] - 1.0) @ own[works]
    return float(total)


def _freedom(count: int, design: Design) -> int:
    """What is left to `count` texts or cells, once the authors' and strata's means are fitted."""
    return int(count - design.of_cell["author"].max() - design.strata("author").max() - 1)


def _share(scaled: Floats, surface: Floats, design: Design) -> float:
    fit = least_squares(_within_authors(surface, design))
    seen, cell_surface = departures(scaled, design), departures(surface, design)
    # The prediction is `cell_surface @ slopes`, which is too large to make for each jackknife. Its
    # products with `seen` are those of `cell_surface` with `along`.
    slopes = fit @ scaled
    along, authors = seen @ slopes.T, design.of_cell["author"]
    # The slopes have fitted a little of each cell's own noise, which counts against that cell's
    # fellows. In a small study that would hide a fifth of the share, so it is added back.
    leverage = np.vdot(cell_surface, group_sums(fit.T, design.cell))
    own = without_means(cell_surface, authors)
    noise = (  # the sum of squares of what neither the prediction nor the author accounts for
        np.vdot(seen, seen)
        - np.bincount(authors) @ (group_means(seen, authors) ** 2).sum(axis=1)
        + np.vdot(own, own @ (slopes @ slopes.T) - 2 * along)
    )
    overfit = leverage * noise / max(1, _freedom(len(seen), design) - leverage)
    style = _shared(seen, seen, design)
    return (_shared(along, cell_surface, design) + overfit) / style if style > 0 else np.nan


def surface_share(
    scaled: Floats, surface: Floats, design: Design, settings: Settings
) -> tuple[float, float, float] | None:
    """The share and its interval, or None where surface and author cannot be separated."""
    within = _within_authors(surface, design)
    between = without_means(surface, design.strata("author")[design.cell]) - within
    if (between.std(axis=0) > FURTHEST_APART * within.std(axis=0)).any():
        return None
    most_slopes = _freedom(len(design), design) // FREEDOM_FOR_A_SLOPE
    surface = surface[:, most_telling(between, within, most_slopes)]

    def without(left_out: Ints) -> float:
        rows = np.delete(np.arange(len(design)), left_out)
        return _share(scaled[rows], surface[rows], design.subset(rows))

    units = jackknife_groups(design.of_text["narrative"], settings.seed, _JACKKNIFE_GROUPS)
    others = np.array([without(np.flatnonzero(units == unit)) for unit in np.unique(units)])
    share, half = _share(scaled, surface, design), margin(others, settings.confidence)
    value, low, high = np.clip([share, share - half, share + half], 0, 1).tolist()
    # An interval from 0 to 1 says nothing. A NaN, where a jackknife left no style, fails here too.
    return (value, low, high) if high - low < 1 else None
