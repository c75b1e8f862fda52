"""The corpus from the user's own table or folder of books, and cleaning.csv."""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from narrative_layers.corpus.cuts import Cuts
from narrative_layers.corpus.doubts import find_doubts, large_losses
from narrative_layers.corpus.overview import describe_design, describe_reading
from narrative_layers.corpus.settings import Passages
from narrative_layers.corpus.source import read_source
from narrative_layers.files import printable, write_json
from narrative_layers.formats.corpus import write_corpus
from narrative_layers.formats.origins import Origins, Reading, Reason
from narrative_layers.formats.tables import write_table


def _row(cuts: Cuts) -> dict[str, str | int]:
    return {
        "file": cuts.file,
        "words": cuts.words_kept + cuts.words.total(),
        "words_kept": cuts.words_kept,
        **{reason.value: cuts.words[reason] for reason in Reason},
        "large_cuts": " | ".join(cuts.large),
    }


def run(
    corpus: Path,
    cleaning: Path,
    origins: Path,
    *,
    source: str,
    passages: dict[str, Any] | None,
    **settings: Any,
) -> None:
    read = read_source(
        Path(source), passages=Passages(**passages) if passages else None, **settings
    )
    write_corpus(corpus, read.texts)
    write_table(cleaning, pd.DataFrame(map(_row, read.cuts)))
    removed = sum((cuts.words for cuts in read.cuts), Counter[Reason]())
    reading = Reading(
        is_folder=Path(source).is_dir(),
        files=len(read.cuts),
        passages=passages,
        words_kept=sum(cuts.words_kept for cuts in read.cuts),
        words_removed={reason.value: count for reason, count in removed.most_common()},
        remarks=read.remarks,
        doubts=[*large_losses(read.cuts, cleaning.name), *find_doubts(read.texts)],
    )
    # Passages are not aligned, so none can be compared with a passage of the original.
    originals = {t.narrative: t.text for t in reversed(read.texts) if t.original and not passages}
    write_json(
        origins,
        Origins(originals=originals, faults={}, usage=None, usage_by_group={}, reading=reading),
    )
    print(printable(f"Read {describe_design(read.texts)}\n{describe_reading(reading)}".strip()))
