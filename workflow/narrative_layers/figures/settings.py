"""The config's `figures` section."""

import textwrap
from typing import Annotated

from pydantic import Field

from narrative_layers.section import Nullable, Section, Text


class Style(Section):
    dpi: Annotated[int, Field(ge=50, le=1200)] = 300
    point_size: Annotated[float, Field(gt=0, le=20)] = 2.6
    width: Annotated[float, Field(ge=3, le=20)] = 7.2  # in inches
    font: Text = "DejaVu Sans"
    # The layers that get a panel; None for all.
    layers: Annotated[
        Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=1)] | None, Nullable
    ] = None

    @property
    def narrow(self) -> bool:
        """One column of a journal, where panels and legends go below each other."""
        return self.width < 5.5

    def wrap(self, text: str, size: float = 9.5) -> str:
        """Break a line in this type size so that it fits the page."""
        return textwrap.fill(text, int(self.width * 72 / (0.64 * size)))
