"""The texts' surface and their copies, which the evidence of every layer needs."""

from pathlib import Path

from narrative_layers.evidence.survey import survey as survey_texts
from narrative_layers.files import write_json
from narrative_layers.formats.corpus import read_corpus


def run(corpus: Path, survey: Path) -> None:
    write_json(survey, survey_texts([text.text for text in read_corpus(corpus)]))
