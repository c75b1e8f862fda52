"""The rows of quality.csv: the texts' lengths, copying, retries and unknown tokens.

Weak rewriting must be visible, or it passes for a finding about the encoder.
"""

from collections.abc import Sequence

import pandas as pd

from narrative_layers.corpus.overlap import copied_share, words
from narrative_layers.formats.corpus import FACTORS, Text
from narrative_layers.formats.origins import Embedded, Origins
from narrative_layers.limits import MAX_UNKNOWN_SHARE

_LEVELS = {"all": (), "author": ("author",), "narrative": ("narrative",), "cell": FACTORS}
_AVERAGED = ("words", "length_ratio", "copied_share", "unknown_share")  # all others are summed


def _each_text(
    texts: Sequence[Text], origins: Origins, encoders: Sequence[Embedded]
) -> pd.DataFrame:
    truncated = {text_id for encoder in encoders for text_id in encoder["truncated"]}
    seen = {text.text for text in texts if text.original}
    rows = []
    for text in texts:
        length, original = len(words(text.text)), origins["originals"].get(text.narrative, "")
        original_length = 0 if text.original else len(words(original))
        counts = [encoder["unknown_tokens"].get(text.id, (0, 1)) for encoder in encoders]
        unknown, tokens = max(counts, key=lambda count: count[0] / count[1])
        rows.append(
            {
                "texts": 1,
                "originals": text.original,
                "words": length,
                "length_ratio": length / original_length if original_length else None,
                "copied_share": copied_share(original, text.text) if original_length else None,
                "duplicates": not text.original and text.text in seen,
                "retries": len(origins["faults"].get(text.id, [])),
                "truncated": text.id in truncated,
                "unknown_tokens": unknown,
                "unknown_share": unknown / tokens,
                "unreadable": unknown / tokens > MAX_UNKNOWN_SHARE,
            }
        )
        seen.add(text.text)
    return pd.DataFrame(rows, dtype=float)


def measure_quality(
    texts: Sequence[Text], origins: Origins, encoders: Sequence[Embedded]
) -> pd.DataFrame:
    """A row for all texts, and for each author, narrative and cell."""
    measured = _each_text(texts, origins, encoders)
    summary = {column: "mean" if column in _AVERAGED else "sum" for column in measured}
    tables = []
    for level, factors in _LEVELS.items():
        keys = {f: [getattr(t, f) if f in factors else "" for t in texts] for f in FACTORS}
        groups = measured.assign(level=level, **keys).groupby(["level", *FACTORS], sort=False)
        tables.append(groups.agg(summary).reset_index())
    return pd.concat(tables, ignore_index=True)
