"""All that the evidence knows of the texts, besides their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

import numpy as np

from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.formats.corpus import FACTORS, Text, labels
from narrative_layers.geometry.arrays import Floats, Ints, Mask


class Survey(TypedDict):
    """What is worked out from the wording, once for all layers."""

    surface: list[list[float]]
    copies: dict[str, list[int]]  # by the factor to be tested; a text's copies share its number


@dataclass(frozen=True)
class Sample:
    design: Design
    original: Mask
    copies: dict[str, Ints]
    surface: Floats | None

    @classmethod
    def surveyed(cls, design: Design, original: Sequence[bool], survey: Survey) -> Self:
        copies = {factor: np.array(numbers) for factor, numbers in survey["copies"].items()}
        return cls(design, np.array(original, dtype=bool), copies, np.array(survey["surface"]))

    @classmethod
    def of(cls, texts: Sequence[Text], survey: Survey) -> Self:
        design = Design(*(labels(texts, factor) for factor in FACTORS))
        return cls.surveyed(design, [text.original for text in texts], survey)

    def distinct(self, factor: str) -> Ints:
        """The rows that may test a factor. A text filed under several levels of the other factor
        counts only under the first."""
        _, first, copies = np.unique(self.copies[factor], return_index=True, return_inverse=True)
        if self.design.nested and factor == "narrative":  # passages are then held out singly
            return np.sort(first)
        other = self.design.of_text[OTHER[factor]]
        return np.flatnonzero(other == other[first][copies])
