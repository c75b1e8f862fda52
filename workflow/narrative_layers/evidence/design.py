"""Which texts share a narrative, an author, or both (a cell)."""

from collections.abc import Hashable, Sequence

import numpy as np

from narrative_layers.geometry.arrays import Ints, encode

OTHER = {"narrative": "author", "author": "narrative"}


class Design:
    def __init__(self, narratives: Sequence[Hashable], authors: Sequence[Hashable]) -> None:
        self.labels = {"narrative": narratives, "author": authors}
        self.of_text = {factor: encode(labels) for factor, labels in self.labels.items()}
        self.cell = encode(list(zip(narratives, authors, strict=True)))
        _, first, self.cell_sizes = np.unique(self.cell, return_index=True, return_counts=True)
        self.of_cell = {factor: codes[first] for factor, codes in self.of_text.items()}

    def __len__(self) -> int:
        return len(self.cell)

    def subset(self, rows: Ints) -> "Design":
        narratives, authors = ([labels[row] for row in rows] for labels in self.labels.values())
        return Design(narratives, authors)

    def why_confounded(self) -> str | None:
        """The factors can be told apart only if each meets several levels of the other."""
        for factor, codes in self.of_cell.items():
            if not codes.any():
                return f"there is only one {factor}"
        for factor, codes in self.of_cell.items():
            if np.bincount(codes).max() == 1:
                return f"{factor}s are nested in {OTHER[factor]}s"
        return None
