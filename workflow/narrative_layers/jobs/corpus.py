"""The corpus from the user's own table or folder of books."""

from pathlib import Path

from narrative_layers.corpus.folder import some_of
from narrative_layers.corpus.settings import PassageSettings, TableSettings
from narrative_layers.corpus.source import read_source
from narrative_layers.files import write_json
from narrative_layers.formats.corpus import write_corpus
from narrative_layers.formats.origins import Origins


def run(
    corpus: Path,
    origins: Path,
    *,
    source: str,
    table: TableSettings,
    passages: PassageSettings | None,
) -> None:
    texts = read_source(Path(source), table, passages)
    write_corpus(corpus, texts)
    # Passages are not aligned, so none can be compared with a passage of the original.
    originals = {t.narrative: t.text for t in reversed(texts) if t.original and not passages}
    write_json(origins, Origins(originals=originals, faults={}, usage=None))
    narratives, authors = len({t.narrative for t in texts}), list({t.author for t in texts})
    print(
        f"Read {len(texts):,} texts: {narratives:,} narratives, {len(authors):,} authors "
        f"({some_of(authors)})."
    )
