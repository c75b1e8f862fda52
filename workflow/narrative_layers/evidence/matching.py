"""How strong style is, and whether it outweighs content: two shares of comparisons by cosine.

In the names here, m and n are different narratives, and a and b different authors, so that `ma` is
the cell of narrative m by author a. `match_accuracy` asks whether pairing ma with na and mb with nb
beats pairing them crosswise. `style_beats_content` asks whether ma is nearer to na than to mb.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from narrative_layers.evidence.design import Design
from narrative_layers.evidence.resampling import jackknife_groups
from narrative_layers.formats.contrast import Measure
from narrative_layers.geometry.arrays import FEW_ROWS, Floats, Ints, Mask, gram_matrix, row_blocks

COMPARISONS = 50_000  # drawn at random, which leaves a share uncertain by about 0.002
_TIE = 1e-12


@dataclass(frozen=True)
class Share:
    value: float
    left_out: Floats  # without each narrative in turn; NaN where no comparison remains


def _another(groups: Ints, items: Ints, random: np.random.Generator) -> Ints:
    """For each item, a random other one of its group; itself if it is alone there."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    start, size = (sizes.cumsum() - sizes)[groups[items]], sizes[groups[items]]
    step = 1 + random.integers((size - 1).clip(1))
    return np.asarray(order[start + (np.argsort(order)[items] - start + step) % size])


def _any_of(groups: Ints, wanted: Ints, random: np.random.Generator) -> Ints:
    """A random member of each wanted group. `groups` gives the group of every item."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    return np.asarray(order[(sizes.cumsum() - sizes)[wanted] + random.integers(sizes[wanted])])


def _cell_of(design: Design, narratives: Ints, authors: Ints) -> Ints:
    """-1 where that author does not tell that narrative."""
    cells = np.arange(len(design.cell_sizes))
    table = csr_array((cells + 1, (design.of_cell["narrative"], design.of_cell["author"])))
    return np.asarray(table[narratives, authors] - 1)


def _cosines(vectors: Floats | csr_array, pairs: list[tuple[Ints, Ints]]) -> Floats:
    """A row for each of `pairs`, which give the row numbers of the two sides."""
    left, right = np.concatenate(pairs, axis=1)
    vectors = vectors.astype(np.float64, copy=False)
    if vectors.shape[0] <= FEW_ROWS:
        products = gram_matrix(vectors)[left, right]
    else:
        blocks = row_blocks(len(left), 1)
        products = np.concatenate([(vectors[left[b]] * vectors[right[b]]).sum(1) for b in blocks])
    lengths = np.sqrt((vectors * vectors).sum(axis=1)).clip(1e-30)
    return np.asarray(products / lengths[left] / lengths[right]).reshape(len(pairs), -1)


def _share(leads: Floats, valid: Mask, groups: Ints, units: int) -> Share:
    """How often the lead is positive, with a tie as half. `groups` has a row for each text of a
    comparison, with the jackknife's unit of its narrative."""
    wins = np.where(np.abs(leads) > _TIE, leads > 0, 0.5)[valid]
    kept = np.ones((units, len(wins)), dtype=bool)
    kept[groups[:, valid], np.arange(len(wins))] = False
    return Share(
        float(wins.mean()), np.array([wins[k].mean() if k.any() else np.nan for k in kept])
    )


def matching(
    vectors: Floats | csr_array, rows: Ints, design: Design, seed: int
) -> tuple[dict[Measure, Share], Share | None]:
    """Those of the two measures that the design allows, and for works, how often the author
    outweighs the work. `design` describes the texts at `rows`.

    Each comparison starts from a random cell, so that cells count equally whatever their size.
    """
    random, (narrative, author) = np.random.default_rng(seed), design.of_cell.values()
    text_of = partial(_any_of, design.cell, random=random)
    ma = random.integers(len(author), size=COMPARISONS)
    na, first = _another(author, ma, random), text_of(ma)
    if design.nested:
        # No other author tells a work, so the rivals are a stranger's work, and the work itself.
        stranger = _any_of(design.within, design.within[na], random)
        same_story = _another(design.cell, first, random)
        pairs = [(first, text_of(na)), (first, same_story), (first, text_of(stranger))]
        # A second passage by the author, so that both sides of `outweighs` are equally noisy.
        again = _another(author, ma, random)
        pairs.append((first, text_of(again)))
        cosines = _cosines(vectors, [(rows[x], rows[y]) for x, y in pairs])
        style, content, unrelated, style_again = cosines
        match, involved = style - unrelated, [ma, na, stranger]
        can_match = (author[stranger] != author[ma]) & (narrative[stranger] != narrative[ma])
    else:
        mb = _another(design.tellings(), ma, random)
        nb = _cell_of(design, narrative[na], author[mb])
        same_story = np.where(mb != ma, text_of(mb), first)
        own, other = text_of(na), text_of(nb)
        pairs = [(first, own), (first, same_story), (same_story, other)]
        pairs += [(first, other), (same_story, own)]
        style, content, *rest = _cosines(vectors, [(rows[x], rows[y]) for x, y in pairs])
        match, involved = style + rest[0] - rest[1] - rest[2], [ma, na]
        can_match = (mb != ma) & (nb >= 0) & (design.within[nb] == design.within[na])

    unit = jackknife_groups(narrative, seed)
    groups, units = unit[np.array(involved)], int(unit.max()) + 1
    found: dict[Measure, Share] = {}
    if (valid := (na != ma) & can_match).any():
        found["match_accuracy"] = _share(match, valid, groups, units)
    if (valid := (na != ma) & (same_story != first)).any():
        found["style_beats_content"] = _share(style - content, valid, groups[:2], units)
    if not (design.nested and (valid := valid & can_match).any()):
        return found, None
    # A passage's own work has its author too, and so hardly ever loses. What the author adds to a
    # stranger is therefore set against what the work adds to the author.
    outweighs = match - (content - style_again)
    return found, _share(outweighs, valid, np.vstack([groups, unit[again]]), units)
