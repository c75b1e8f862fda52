"""Which texts share a narrative, an author, or both (a cell)."""

from collections.abc import Hashable, Sequence

import numpy as np

from narrative_layers.geometry.arrays import Ints, Mask, encode

OTHER = {"narrative": "author", "author": "narrative"}


class Design:
    def __init__(
        self, narratives: Sequence[Hashable], authors: Sequence[Hashable], *, singly: bool = False
    ) -> None:
        """With `singly`, each text is a cell of its own, and so is shuffled alone."""
        self.labels = {"narrative": narratives, "author": authors}
        self.of_text = {factor: encode(labels) for factor, labels in self.labels.items()}
        pairs = list(zip(narratives, authors, strict=True))
        self.cell = np.arange(len(pairs)) if singly else encode(pairs)
        _, first, self.cell_sizes = np.unique(self.cell, return_index=True, return_counts=True)
        self.of_cell = {factor: codes[first] for factor, codes in self.of_text.items()}

    def __len__(self) -> int:
        return len(self.cell)

    def subset(self, rows: Ints, singly: bool = False) -> Design:
        narratives, authors = ([labels[row] for row in rows] for labels in self.labels.values())
        return Design(narratives, authors, singly=singly)

    def of_one_author(self) -> Mask:
        """The cells whose narrative no other author tells, as with a book."""
        narratives = self.of_cell["narrative"]
        return np.asarray(np.bincount(narratives)[narratives] == 1)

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
        sets = np.where(self.of_one_author(), -1, self.of_cell["narrative"])
        return np.unique(sets, return_inverse=True)[1]

    def why_confounded(self) -> str | None:
        """The factors can be told apart only if some author has several narratives."""
        for factor, codes in self.of_cell.items():
            if not codes.any():
                return f"there is only one {factor}"
        if np.bincount(self.of_cell["author"]).max() == 1:
            return "each author has only one narrative"
        return None
