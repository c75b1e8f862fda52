"""Fonts for labels in any script."""

import logging
import warnings
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from narrative_layers.errors import UserError

# matplotlib's fallback font, which draws boxes. Naming it avoids a warning for each character.
_BOXES = "Last Resort High-Efficiency"
NO_FONT = (
    "No installed font has all the characters in the labels, so the figures show boxes. Install "
    "one for their script (on Debian or Ubuntu: apt install fonts-noto-core fonts-noto-cjk), "
    "delete the study's figures folder, and run again."
)


def _file_of(font: str) -> str:
    properties = font_manager.FontProperties(family=[font])
    return font_manager.findfont(properties, fallback_to_default=False)


def check_font(font: str) -> None:
    try:
        _file_of(font)
    except ValueError:
        known = ", ".join(sorted(set(font_manager.get_font_names()))[:30])
        raise UserError(
            f"figures.font: matplotlib has no font {font!r}. Write serif or sans-serif, or "
            f"one of these: {known}."
        ) from None


def _drawn_by(font: FT2Font, characters: set[str]) -> set[str]:
    return {character for character in characters if font.get_char_index(ord(character))}


def fonts_for(text: str, font: str) -> list[str]:
    """The chosen font, then installed ones for the characters that it lacks."""
    missing = {character for character in text if character.isprintable()}
    missing -= _drawn_by(font_manager.get_font(_file_of(font)), missing)
    if not missing:
        return [font]
    # Many such fonts have no bold, which matplotlib would mention for every title.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    # The files are searched, since matplotlib's own list lacks any font installed after it.
    offers = []
    for file in font_manager.findSystemFonts():
        with suppress(OSError, RuntimeError):  # damaged, or a kind that matplotlib cannot draw
            face = FT2Font(file)
            if drawn := _drawn_by(face, missing):
                font_manager.fontManager.addfont(file)
                offers.append(
                    (-len(drawn), "Sans" not in face.family_name, face.family_name, drawn)
                )
    fonts = [font]
    for *_, family, drawn in sorted(offers):
        if missing & drawn:
            fonts.append(family)
            missing -= drawn
    if missing:
        warnings.warn(NO_FONT, stacklevel=1)
    return [*fonts, _BOXES]
