"""What the report says of how the user's own texts were read."""

from collections.abc import Iterator

from narrative_layers.formats.origins import Provenance, Reason
from narrative_layers.report.wording import listed

_REMOVED = {
    Reason.LICENCE: "licences, credits and file headers",
    Reason.OUTSIDE_BOUNDS: "text outside the starts and ends that we set",
    Reason.EPIGRAPHS: "epigraphs and summaries",
    Reason.SPEAKERS: "speakers' names",
}


def describe_reading(provenance: Provenance) -> Iterator[str]:
    """Sentences for the methods paragraph, from the record of what was really done."""
    reading = provenance["readings"]["corpus"]
    yield f"The texts were read from {'a folder' if reading['is_folder'] else 'a table'}."
    if removed := reading["words_removed"]:
        total = reading["words_kept"] + sum(removed.values())
        parts = (
            f"{_REMOVED.get(Reason(reason), reason.replace('_', ' '))} ({count:,})"
            for reason, count in removed.items()
        )
        yield (
            f"Of the {total:,} words in its {reading['files']:,} files, rules removed what they "
            f"recognised as {listed(parts)}."
        )
    if passages := reading["passages"]:
        if reading["is_folder"] and not passages["keep_typography"]:
            yield "Quotation marks, dashes and emphasis were unified."
        yield (
            f"Each work was cut at sentence ends into passages of about {passages['words']} words, "
            f"of which up to {passages['per_work']} were taken at even intervals."
        )


def doubts_about(provenance: Provenance) -> list[str]:
    return [
        doubt if role == "corpus" else f"In the reference: {doubt}"
        for role, reading in provenance["readings"].items()
        for doubt in reading["doubts"]
    ]
