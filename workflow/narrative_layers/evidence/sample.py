"""All that the evidence knows of the texts, besides their vectors, and which texts it may use.

A text that is filed twice, word for word or nearly, would let a probe recognise the text in place
of its class. So each factor's tests use one of such copies. An author also needs a rival: another
author to be compared with, which the setting `within` can rule out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypedDict

import numpy as np

from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.formats.corpus import Text, groups_of, labels
from narrative_layers.geometry.arrays import Floats, Ints, Mask


class TextStatistics(TypedDict):
    """What is worked out from the wording, once for all layers."""

    surface: list[list[float]]  # each text's length and rates of punctuation
    copies: dict[str, list[int]]  # for each factor's tests, a number that a text's copies share
    words: list[int]  # how many each text has


@dataclass(frozen=True)
class Sample:
    design: Design
    original: Mask
    copies: dict[str, Ints]
    surface: Floats | None = None  # None for vectors that come without their texts, as is `words`
    words: Floats | None = None
    groups: dict[str, Ints] = field(default_factory=dict)  # the rows of each value of `by`

    @classmethod
    def with_statistics(
        cls, design: Design, original: Sequence[bool], statistics: TextStatistics
    ) -> Self:
        copies = {factor: np.array(numbers) for factor, numbers in statistics["copies"].items()}
        wording = np.array(statistics["surface"]), np.array(statistics["words"], dtype=float)
        return cls(design, np.array(original, dtype=bool), copies, *wording)

    @classmethod
    def of(cls, texts: Sequence[Text], statistics: TextStatistics) -> Self:
        design = Design(
            labels(texts, "narrative"), labels(texts, "author"), labels(texts, "within")
        )
        sample = cls.with_statistics(design, [text.original for text in texts], statistics)
        return replace(
            sample, groups={g: np.array(rows) for g, rows in groups_of(texts).items() if g}
        )

    @cached_property
    def group(self) -> np.ndarray:
        """Each text's group, or "" if it has none."""
        names = np.full(len(self.design), "", dtype=object)
        for name, rows in self.groups.items():
            names[rows] = name
        return names

    def whole_and_groups(self) -> dict[str, Ints]:
        """The rows of all the texts, under the name "", and then those of each group."""
        return {"": np.arange(len(self.design))} | self.groups

    def subset(self, rows: Ints) -> Sample:
        """These texts as a study of their own, without groups."""
        copies = {factor: numbers[rows] for factor, numbers in self.copies.items()}
        surface, words = (None if x is None else x[rows] for x in (self.surface, self.words))
        return Sample(self.design.subset(rows), self.original[rows], copies, surface, words)

    def without_copies(self, factor: str) -> Ints:
        """A text filed under several classes of the other factor counts only under the first."""
        _, first, copies = np.unique(self.copies[factor], return_index=True, return_inverse=True)
        if self.design.nested and factor == "narrative":  # passages are then held out singly
            return np.sort(first)
        other = self.design.of_text[OTHER[factor]]
        class_of_first_copy = other[first][copies]
        return np.flatnonzero(other == class_of_first_copy)

    def distinct(self, factor: str) -> Ints:
        """The rows that may test a factor: no copies, and no author without a rival."""
        rows = self.without_copies(factor)
        if factor != "author" or not self.design.within.any():
            return rows
        design = self.design.subset(rows)
        has_rival = design.has_rival()[design.cell]
        return rows[has_rival] if has_rival.any() else rows  # with no rivals, the tests say why not
