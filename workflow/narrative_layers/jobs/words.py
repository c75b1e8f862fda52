"""words.csv: the words and marks that set each author apart."""

from pathlib import Path
from typing import Any

import pandas as pd

from narrative_layers.corpus.overlap import words
from narrative_layers.evidence.keyness import key_terms
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.files import read_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.tables import write_table
from narrative_layers.formats.words import COLUMNS


def run(
    corpus: Path,
    statistics: Path,
    table: Path,
    *,
    settings: dict[str, Any],
    described: dict[str, dict[str, str]],
) -> None:
    """`described` has, by group and author, what the rewriter was told about that style."""
    texts = read_corpus(corpus)
    sample, found = Sample.of(texts, read_json(statistics)), []
    for group, rows in sample.whole_and_groups().items():
        rows = rows[sample.subset(rows).distinct("author")]
        prompts = [own for name, own in described.items() if group in ("", name)]
        prompted = {(word, a) for prompt in prompts for a in prompt for word in words(prompt[a])}
        wording = [texts[row].text for row in rows]
        for row in key_terms(wording, sample.design.subset(rows), Settings(**settings)):
            told = {a for prompt in prompts for a in prompt if (row["term"], a) in prompted}
            # A word such as "and", which most authors' prompts have, sets none of them apart.
            is_own = row["author"] in told and 2 * len(told) <= len(prompts[0])
            found.append(row | {"group": group, "in_prompt": is_own and row["score"] > 0})
    write_table(table, pd.DataFrame(found, columns=COLUMNS), grouped=bool(sample.groups))
