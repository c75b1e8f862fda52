"""What weakens a study's answer."""

import re
from collections.abc import Iterator

from narrative_layers.formats.evidence import EXPECTED_GAPS
from narrative_layers.formats.origins import Provenance
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import plain_rows, select
from narrative_layers.limits import MAX_UNKNOWN_SHARE
from narrative_layers.report.sources import doubts_about
from narrative_layers.report.wording import counted

FEW_NARRATIVES = 20
NOTABLE_COPYING = 0.1
NOTABLE_UNKNOWN = 0.01


def _of_the_texts(results: Results) -> Iterator[str]:
    [whole] = plain_rows(select(results.quality, level="all"))
    narratives = select(results.quality, level="narrative")
    if (whole["copied_share"] or 0) >= NOTABLE_COPYING:
        yield (
            f"Rewrites copy {whole['copied_share']:.0%} of their original's four-word runs on "
            "average, which strengthens content and weakens style."
        )
    if whole["duplicates"]:
        yield f"{whole['duplicates']:,} texts repeat another text exactly."
    if (narratives["originals"] > 1).any():
        yield "Each original is repeated; the charts by layer also give the GDV without originals."
    if whole["truncated"]:
        yield (
            f"{whole['truncated']:,} of {whole['texts']:,} texts were truncated, so the controls "
            "read more than the model did. The setting “passages” cuts your own texts shorter."
        )
    if whole["unreadable"] or whole["unknown_share"] >= NOTABLE_UNKNOWN:
        yield (
            f"Unknown tokens make up {whole['unknown_share']:.1%} of the average text, and over "
            f"{MAX_UNKNOWN_SHARE:.0%} of {whole['unreadable']:,} texts, which the encoder cannot "
            "read."
        )
    if len(narratives) < FEW_NARRATIVES:
        few = counted(len(narratives), results.word("narrative"))
        yield f"With {few}, all estimates are rough."


def _of_the_rewriting(provenance: Provenance) -> Iterator[str]:
    if stand_ins := provenance["model_written_stand_ins"]:
        yield f"These excerpts are model-written stand-ins: {', '.join(stand_ins)}."
    if excluded := provenance["config"]["exclude"]:
        yield f"The setting “exclude” leaves out these texts: {', '.join(excluded)}."
    if provenance["rewriter"]:
        model = provenance["config"]["rewriter"]["model"]
        yield f"The styles are imitations by {model}, and may be caricatures."


def _in_the_studys_words(note: str, results: Results) -> str:
    """The tables' notes always say narrative and author. Quoted labels stay as they are."""
    label_or_factor = r"(?<!\w)'.*?'(?!\w)|\b(narrative|author)(?=s?\b)"
    text = re.sub(label_or_factor, lambda m: results.word(m[1]) if m[1] else m[0], note)
    return f"{text[0].upper()}{text[1:]}."


def caveats(results: Results, provenance: Provenance) -> list[str]:
    cells = [*results.gdv["note"], *results.evidence["note"]]
    notes = dict.fromkeys(note for cell in cells for note in cell.split("; ") if note)
    return [
        *doubts_about(provenance),
        *_of_the_texts(results),
        *_of_the_rewriting(provenance),
        *(_in_the_studys_words(note, results) for note in notes if note not in EXPECTED_GAPS),
    ]
