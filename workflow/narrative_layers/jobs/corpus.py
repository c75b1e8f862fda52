"""The corpus from the user's own table."""

from pathlib import Path

from narrative_layers.corpus.table import read_texts
from narrative_layers.files import write_json
from narrative_layers.formats.corpus import write_corpus
from narrative_layers.formats.origins import Origins


def run(
    corpus: Path,
    origins: Path,
    *,
    file: str,
    columns: dict[str, str],
    encoding: str,
    sheet: str | None,
) -> None:
    texts = read_texts(Path(file), columns, encoding, sheet)
    write_corpus(corpus, texts)
    originals = {text.narrative: text.text for text in reversed(texts) if text.original}
    write_json(origins, Origins(originals=originals, faults={}, usage=None))
    narratives, authors = len({t.narrative for t in texts}), len({t.author for t in texts})
    print(f"Read {len(texts):,} texts: {narratives:,} narratives, {authors:,} authors.")
