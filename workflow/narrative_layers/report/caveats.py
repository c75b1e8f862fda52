"""What page/view/caveats.html cannot read straight from a table."""

import re

import pandas as pd

from narrative_layers.formats.evidence import EXPECTED_GAPS
from narrative_layers.formats.origins import Embedded
from narrative_layers.formats.results import Results
from narrative_layers.report.wording import sentence

_LABEL_OR_FACTOR = re.compile(r"(?<!\w)'.*?'(?!\w)|\b(narrative|author)(?=s?\b)")


def unknown_shares(embedded: Embedded, texts: pd.DataFrame) -> pd.Series[float]:
    """Of each text's tokens, the share that the encoder does not know."""
    shares = {text: unknown / of for text, (unknown, of) in embedded["unknown_tokens"].items()}
    return texts["id"].map(shares).fillna(0.0)


def notes_of(results: Results) -> list[str]:
    """The tables' notes always say narrative and author, where this study may say work or genre.
    Those words are replaced, except in a quoted label."""
    cells = [*results.gdv["note"], *results.evidence["note"]]
    return [
        sentence(_LABEL_OR_FACTOR.sub(lambda m: results.word(m[1]) if m[1] else m[0], note))
        for note in dict.fromkeys(note for cell in cells for note in cell.split("; "))
        if note and note not in EXPECTED_GAPS
    ]
