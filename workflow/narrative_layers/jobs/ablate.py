"""The corpus with one thing taken out of every text, such as its word order, for an ablation."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from narrative_layers.corpus.ablations import Altered
from narrative_layers.files import write_json
from narrative_layers.formats.corpus import Text, read_corpus, write_corpus
from narrative_layers.formats.origins import Alteration


def run(
    corpus: Path, altered: Path, summary: Path, *, alter: Callable[[list[Text]], Altered]
) -> None:
    texts = read_corpus(corpus)
    outcome = alter(texts)
    untouched = outcome.texts.count(None)
    result: Alteration = {"applies": 2 * untouched < len(texts), "note": outcome.remark}
    if not result["applies"]:
        result["note"] = f"it cannot apply: {untouched:,} of the texts {outcome.obstacle}"
        print(f"The ablation {altered.stem} is not measured, since {result['note']}.")
    else:
        texts = [
            replace(t, text=new or t.text) for t, new in zip(texts, outcome.texts, strict=True)
        ]
        if untouched:
            kept = f"{untouched:,} of the texts {outcome.obstacle}, and were left as they are"
            result["note"] = "; ".join(filter(None, [kept, outcome.remark]))
    write_corpus(altered, texts)
    write_json(summary, result)
