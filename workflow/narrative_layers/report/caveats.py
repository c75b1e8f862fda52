"""What weakens the answer of one encoder, pooling and group."""

import re
from collections.abc import Iterator

from narrative_layers.corpus.labels import counted
from narrative_layers.formats.evidence import EXPECTED_GAPS
from narrative_layers.formats.origins import Embedded, Provenance
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import plain_rows, select
from narrative_layers.limits import MAX_UNKNOWN_SHARE
from narrative_layers.report.wording import listed, sentence

FEW_NARRATIVES = 20
NOTABLE_COPYING = 0.1
NOTABLE_UNKNOWN = 0.01


def _of_the_texts(results: Results) -> Iterator[str]:
    [whole] = plain_rows(select(results.quality, level="all"))
    narratives = select(results.quality, level="narrative")
    if (whole["copied_share"] or 0) >= NOTABLE_COPYING:
        yield (
            f"The retellings copy {whole['copied_share']:.0%} of their original's four-word runs "
            "on average, which strengthens content and weakens style."
        )
    if whole["duplicates"]:
        yield f"{whole['duplicates']:,} of the texts repeat another text exactly."
    if (narratives["originals"] > 1).any():
        yield "An original counts several times, so a chart below also gives the GDV without them."
    authors, cells = (len(select(results.quality, level=level)) for level in ("author", "cell"))
    if not results.nested and cells < authors * len(narratives):
        yield (
            "Not every {author} has every {narrative}. A text is attributed only among the "
            "{author}s who have its {narrative}, which makes guessing easier."
        ).format(**results.factor_words)
    if len(narratives) < FEW_NARRATIVES:
        yield (
            f"With {counted(len(narratives), results.word('narrative'))}, all estimates are rough."
        )


def _of_the_encoder(results: Results, embedded: Embedded) -> Iterator[str]:
    ids = results.texts_in_group["id"]
    if truncated := ids.isin(embedded["truncated"]).sum():
        yield (
            f"{truncated:,} of {len(ids):,} texts were too long for this model and were cut short, "
            "so the methods that count words read more than it did."
        )
    counts = (embedded["unknown_tokens"].get(text_id, (0, 1)) for text_id in ids)
    shares = [unknown / tokens for unknown, tokens in counts]
    unreadable, mean = sum(share > MAX_UNKNOWN_SHARE for share in shares), sum(shares) / len(ids)
    if unreadable or mean >= NOTABLE_UNKNOWN:
        yield (
            f"This model does not know {mean:.1%} of the tokens of the average text, and over "
            f"{MAX_UNKNOWN_SHARE:.0%} of those of {counted(unreadable, 'text')}."
        )


def _of_the_sources(results: Results, provenance: Provenance) -> Iterator[str]:
    config, whole = provenance["config"], "Among all texts: " if results.group else ""
    for role, reading in provenance["readings"].items():
        yield from (
            (whole if role == "corpus" else "In the real works: ") + d for d in reading["doubts"]
        )
    if invented := provenance["model_written_stand_ins"]:
        titles = listed(results.title("narrative", name) for name in invented)
        yield f"A model wrote these excerpts, to stand in for real books: {titles}."
    if config["exclude"]:
        yield f"The study's settings leave out these texts: {', '.join(config['exclude'])}."
    if provenance["rewriter"]:
        yield "The styles are a chat model's imitations, and may be caricatures."
    told = [own for name, own in provenance["rewriters"].items() if results.group in ("", name)]
    if described := [own for own in told if own["voices"]]:
        prompt = "Its prompt" if described == told else "In some groups, its prompt"
        yield f"{prompt} described the styles, so they may be the prompt's more than its own."
    is_imitated = provenance["rewriter"] or results.texts_in_group["original"].any()
    if is_imitated and config["style_factor"] == "author" and not config["reference"]:
        yield "The imitations were not checked against real works by these authors."


def _in_the_studys_words(note: str, results: Results) -> str:
    """The tables' notes always say narrative and author, where this study may say work or genre.
    A quoted label stays as it is."""
    label_or_factor = r"(?<!\w)'.*?'(?!\w)|\b(narrative|author)(?=s?\b)"
    return sentence(re.sub(label_or_factor, lambda m: results.word(m[1]) if m[1] else m[0], note))


def caveats(results: Results, provenance: Provenance, embedded: Embedded) -> list[str]:
    cells = [*results.gdv["note"], *results.evidence["note"]]
    notes = dict.fromkeys(note for cell in cells for note in cell.split("; ") if note)
    return [
        *_of_the_sources(results, provenance),
        *_of_the_texts(results),
        *_of_the_encoder(results, embedded),
        *(_in_the_studys_words(note, results) for note in notes if note not in EXPECTED_GAPS),
    ]
