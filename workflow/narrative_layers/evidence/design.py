"""Which texts share a narrative, an author, or both (a cell).

Labels become numbers, in the order in which they first occur. `of_text` and `of_cell` hold each
text's and each cell's number, by factor.
"""

from collections.abc import Hashable, Sequence

import numpy as np

from narrative_layers.geometry.arrays import Ints, Mask, encode

OTHER = {"narrative": "author", "author": "narrative"}


class Design:
    def __init__(
        self,
        narratives: Sequence[Hashable],
        authors: Sequence[Hashable],
        within: Sequence[Hashable] | None = None,
        *,
        singly: bool = False,
    ) -> None:
        """Authors are compared only in cells with the same value of `within`, such as a genre.
        With `singly`, each text is a cell of its own, and so is shuffled alone."""
        self.labels = {"narrative": narratives, "author": authors}
        self.of_text = {factor: encode(labels) for factor, labels in self.labels.items()}
        pairs = list(zip(narratives, authors, strict=True))
        self.cell = np.arange(len(pairs)) if singly else encode(pairs)
        _, first, self.cell_sizes = np.unique(self.cell, return_index=True, return_counts=True)
        self.of_cell = {factor: codes[first] for factor, codes in self.of_text.items()}
        self.within = np.zeros_like(first) if within is None else encode(within)[first]  # by cell

    def __len__(self) -> int:
        return len(self.cell)

    def subset(self, rows: Ints, singly: bool = False) -> Design:
        narratives, authors = ([labels[row] for row in rows] for labels in self.labels.values())
        return Design(narratives, authors, self.within[self.cell[rows]].tolist(), singly=singly)

    def tellings(self) -> Ints:
        """One number for the cells that have the same narrative and may be compared."""
        pairs = self.of_cell["narrative"] * (self.within.max() + 1) + self.within
        return np.unique(pairs, return_inverse=True)[1]

    def of_one_author(self) -> Mask:
        """The cells whose narrative no other author tells, as with a book."""
        narratives = self.of_cell["narrative"]
        return np.asarray(np.bincount(narratives)[narratives] == 1)

    def shelves(self) -> list[Mask]:
        """Each set of such works that may swap authors. Without `within`, there is one at most."""
        works = self.of_one_author()
        return [works & (self.within == value) for value in np.unique(self.within[works])]

    @property
    def nested(self) -> bool:
        """Whether most cells are works of one author. Otherwise the design is crossed."""
        return bool(2 * self.of_one_author().sum() > len(self.cell_sizes))

    def strata(self, factor: str) -> Ints:
        """For each cell, the set within which a test of the factor lets cells swap labels."""
        if factor == "narrative":
            return self.of_cell["author"]
        # The works that have one author swap with each other, and all other cells within their
        # narrative. That covers nested designs, crossed ones and any mixture.
        sets = np.where(self.of_one_author(), -1 - self.within, self.tellings())
        return np.unique(sets, return_inverse=True)[1]

    def has_rival(self) -> Mask:
        """The cells that could swap with another author's."""
        strata = self.strata("author")
        pairs = np.unique(np.column_stack([strata, self.of_cell["author"]]), axis=0)
        return np.asarray(np.bincount(pairs[:, 0])[strata] > 1)

    def why_confounded(self) -> str | None:
        """The factors can be told apart only if some author has several narratives."""
        for factor, codes in self.of_cell.items():
            if not codes.any():
                return f"there is only one {factor}"
        if np.bincount(self.of_cell["author"]).max() == 1:
            return "each author has only one narrative"
        if self.within.any() and not self.has_rival().any():
            return "the setting “within” leaves no two authors to compare"
        return None
