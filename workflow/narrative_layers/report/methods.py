"""The facts for a paper's methods paragraph, whose sentences are in page/methods/."""

import re
from collections.abc import Mapping

from narrative_layers.catalogue import CONTROLS, PROJECTIONS, ablations_of
from narrative_layers.config import Config, Rewriter
from narrative_layers.formats.evidence import Evidence
from narrative_layers.formats.keys import is_vector_file
from narrative_layers.formats.origins import Provenance, Reason
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import records, views_in
from narrative_layers.report.provenance import without_private_paths
from narrative_layers.report.templates import FOLDER, prose
from narrative_layers.report.wording import listed
from narrative_layers.rewrite.faults import describe_checks

_COMPARED = {
    "layers": "each layer with the best",
    "control": "each layer with each control",
    "peaks": "the encoders and poolings with each other",
    "groups": "the groups with each other, on equally many texts of each cell",
}
_REMOVED: dict[str, str] = {
    Reason.LICENCE: "licences and file headers",
    Reason.OUTSIDE_BOUNDS: "text outside the starts and ends that we set",
    Reason.EPIGRAPHS: "epigraphs and summaries",
    Reason.SPEAKERS: "speakers' names",
}


def _tallied(counts: Mapping[str, int]) -> str:
    """Such as "headings (12) and notes (3)"."""
    return listed(f"{_REMOVED.get(r, r.replace('_', ' '))} ({n:,})" for r, n in counts.items())


def _sampling(rewriter: Rewriter) -> str:
    sent = rewriter.model_dump(include={"temperature", "top_p"}) | rewriter.parameters
    return ", ".join(f"{key} {value}" for key, value in sent.items() if value is not None)


def describe_methods(results: Results, provenance: Provenance) -> tuple[str, list[str]]:
    """The paragraph, and the sources that it cites."""
    config = Config.model_validate(provenance["config"])
    facts = {"results": results, "config": config, "provenance": without_private_paths(provenance)}
    materials = prose(
        "methods/materials.txt",
        **facts,
        is_vector_file=is_vector_file,
        tallied=_tallied,
        sampling_of=_sampling,
        describe_checks=describe_checks,
    )
    tellers = results.texts.groupby("narrative")["author"].nunique()
    measured = set(results.controls.dropna(subset="texts")["control"])
    ablations = [each for each in ablations_of(provenance["config"]) if each.name in measured]
    tested = set(results.contrasts.dropna(subset="p_adjusted")["kind"])
    # What is done to a factor depends on the design alone, so any layer's row tells.
    rows = records(results.of(views_in(results.gdv)[0]).evidence, Evidence)
    statistics = prose(
        "methods/statistics.txt",
        **facts,
        **results.factor_words,
        rows={row.factor: row for row in rows},
        is_mixed=tellers.min() == 1 < tellers.max(),
        projections=[each.method.format(**each.settings(config)) for each in PROJECTIONS],
        baselines=[each.method.format(**each.settings) for each in CONTROLS],
        ablations=[each.method.format(**each.settings(config)) for each in ablations],
        compared=[text for kind, text in _COMPARED.items() if kind in tested],
    )
    text = f"{materials} {statistics}"
    sources = (FOLDER / "methods/sources.txt").read_text(encoding="utf-8").splitlines()
    # The paragraph cites a source by the start of its line, up to the year.
    return text, [line for line in sources if re.split(r"(?<=\d{4})\.", line)[0] in text]
