"""What the report says of how the user's own texts were read."""

from collections.abc import Iterator
from pathlib import PurePath

from narrative_layers.config import Config
from narrative_layers.formats.origins import Provenance
from narrative_layers.project import locate


def describe_reading(provenance: Provenance) -> Iterator[str]:
    config = Config.model_validate(provenance["config"])
    source = str(config.corpus)
    yield f"The texts were read from {PurePath(source).name}."
    if passages := config.passages_of(source):
        yield (
            f"Each work was cut at sentence ends into passages of about {passages.words} words, of "
            f"which up to {passages.per_work} were taken at even intervals."
        )
        if locate(source).is_dir():
            unified = ", and quotation marks, dashes and emphasis were unified"
            yield (
                "Front and back matter, headings, notes, indented blocks and speakers' names were "
                f"first removed by rule{'' if passages.keep_typography else unified}."
            )


def doubts_about(provenance: Provenance) -> list[str]:
    return [doubt for reading in provenance["readings"].values() for doubt in reading["doubts"]]
