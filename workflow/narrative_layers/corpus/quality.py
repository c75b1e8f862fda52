"""quality.csv: weak rewriting must be visible, or it passes for a finding about the encoder."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from narrative_layers.files import read_json
from narrative_layers.formats.corpus import FACTORS, read_corpus
from narrative_layers.formats.tables import Row, write_table
from narrative_layers.overlap import copied_share, words

_MEANS = ("words", "length_ratio", "copied_share")
_COUNTS = ("texts", "originals", "duplicates", "retries", "truncated")
_LEVELS = {"all": (), "author": ("author",), "narrative": ("narrative",), "cell": FACTORS}


def _summarise(texts: list[Row]) -> Row:
    summary: Row = {column: sum(text[column] for text in texts) for column in _COUNTS}
    for column in _MEANS:
        values = [text[column] for text in texts if column in text]
        summary[column] = fmean(values) if values else None
    return summary


def measure_quality(corpus: Path, origins: Path, embedded: list[Path], table: Path) -> None:
    origin = read_json(origins)
    truncated = {text_id for path in embedded for text_id in read_json(path)["truncated"]}
    texts = read_corpus(corpus)
    seen = {text.text for text in texts if text.original}
    measured = []
    for text in texts:
        length = len(words(text.text))
        row: Row = {
            "narrative": text.narrative,
            "author": text.author,
            "texts": 1,
            "originals": text.original,
            "words": length,
            "duplicates": not text.original and text.text in seen,
            "retries": len(origin["faults"].get(text.id, [])),
            "truncated": text.id in truncated,
        }
        seen.add(text.text)
        original = origin["originals"].get(text.narrative, "")
        if not text.original and (original_length := len(words(original))):
            row["length_ratio"] = length / original_length
            row["copied_share"] = copied_share(original, text.text)
        measured.append(row)
    rows = []
    for level, keys in _LEVELS.items():
        groups = defaultdict(list)
        for row in measured:
            groups[tuple(row[key] for key in keys)].append(row)
        for names, group in groups.items():
            rows.append(
                {"level": level, **dict(zip(keys, names, strict=True)), **_summarise(group)}
            )
    write_table(table, ("level", *FACTORS, *_COUNTS[:2], *_MEANS, *_COUNTS[2:]), rows)
