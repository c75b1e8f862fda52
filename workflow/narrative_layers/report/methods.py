"""A methods paragraph for a paper. A step is described only if the tables record that it ran."""

from collections.abc import Iterator

import pandas as pd

from narrative_layers.catalogue import CONTROLS, PROJECTIONS, ablations_of
from narrative_layers.config import Config
from narrative_layers.evidence.consistency import LEVELLED_DIMENSIONS
from narrative_layers.evidence.controls import MIN_TEXTS_OF_A_TERM, SMALL_CORPUS
from narrative_layers.evidence.copies import NEAR_COPY_OVERLAP
from narrative_layers.evidence.design import OTHER
from narrative_layers.evidence.localisation import ROTATIONS
from narrative_layers.evidence.matching import COMPARISONS
from narrative_layers.evidence.paired import DRAWS
from narrative_layers.evidence.ridge import DENSE_PENALTY, SPARSE_PENALTY
from narrative_layers.evidence.surface import KINDS
from narrative_layers.formats.evidence import ALPHA, TOP_UNITS, Evidence
from narrative_layers.formats.origins import Provenance
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import records
from narrative_layers.formats.words import FALSE_DISCOVERIES, MOST_TERMS
from narrative_layers.report.materials import describe_materials
from narrative_layers.report.provenance import without_private_paths
from narrative_layers.report.wording import listed

_SOURCES = {
    "Banerjee et al. 2025": (
        "Exploring narrative clustering in large language models. arXiv 2501.08053."
    ),
    "Evert et al. 2017": (
        "Understanding and explaining Delta measures for authorship attribution. Digital "
        "Scholarship in the Humanities 32, supplement 2."
    ),
    "Lijffijt et al. 2016": (
        "Significance testing of word frequencies in corpora. Digital Scholarship in the "
        "Humanities 31(2)."
    ),
    "Schilling et al. 2021": (
        "Quantifying the separability of data classes in neural networks. Neural Networks 139."
    ),
    "Stamatatos 2017": "Authorship attribution using text distortion. Proceedings of EACL.",
    "Székely and Rizzo 2014": (
        "Partial distance correlation with methods for dissimilarities. The Annals of Statistics "
        "42(6)."
    ),
    "Westfall and Young 1993": "Resampling-Based Multiple Testing. Wiley.",
}
_COMPARED = {
    "layers": "each layer with the best",
    "control": "each layer with each control",
    "peaks": "the encoders and poolings with each other",
    "groups": "the groups with each other, on equally many texts of each cell",
}


def _factor(row: Evidence, words: dict[str, str], mixed: bool) -> Iterator[str]:
    """What was done for one factor. That depends on the design alone, so any layer's row tells."""
    name, other = words[row.factor], words[OTHER[row.factor]]
    shuffled, held_out = f"whole cells within each {other}", f"whole {other}s"
    if row.factor == "author" and (mixed or row.nested):
        shuffled = (
            f"{shuffled + ' that is shared, and of ' if mixed else ''}whole works among {name}s"
        )
    elif row.nested:
        shuffled, held_out = f"passages within each {other}", "passages"
    if row.permutations is not None:
        subset = f", on a balanced sample of {row.texts_tested:,} texts" * (
            row.texts_tested != row.texts
        )
        yield (
            f"The GDV by {name} was tested by {row.permutations:,} permutations of "
            f"{shuffled}{subset}."
        )
    if row.probe_accuracy is not None:
        among = f" among its {other}'s works" if held_out == "passages" else ""
        averaged = f", averaged over {row.probe_splits} splits" if row.probe_splits != 1 else ""
        yield (
            f"A probe named the {name}{among} in {row.probe_folds} stratified folds that held out "
            f"{held_out}{averaged}."
        )


def _style(row: Evidence, words: dict[str, str], mixed: bool) -> Iterator[str]:
    narrative, author = words["narrative"], words["author"]
    if row.consistency_permutations:
        yield (
            f"Style was tested by the mean cosine between one {author}'s centred cell means in "
            f"different {narrative}s, with up to {LEVELLED_DIMENSIONS} outsized dimensions scaled "
            "down."
        )
        if mixed or not row.nested:
            yield f"A shared {narrative} was centred on its cells' approximate geometric median."
        if mixed or row.nested:
            yield "Works were centred on their mean, with U-centring (Székely and Rizzo 2014)."
        yield (
            f"The studentised statistic was compared with {row.consistency_permutations:,} "
            f"permutations of the {author}s, at a level of {ALPHA}. A text that shared "
            f"{NEAR_COPY_OVERLAP:.0%} of its four-word runs with one under another {narrative} "
            "counted once."
        )
    if row.match_accuracy is not None or row.style_beats_content is not None:
        yield (
            f"The strength of style was measured by comparing cosines in {COMPARISONS:,} random "
            "draws of texts."
        )


def _statistics(results: Results, table: pd.DataFrame) -> Iterator[str]:
    ran, words = table.notna().any(), results.factor_words
    if table["layer"].any() and (ran["p_adjusted"] or ran["consistency_p_adjusted"]):
        yield (
            "Permutation p-values were adjusted across layers by the maximum statistic (Westfall "
            "and Young 1993)."
        )
    if ran["gdv_low"] or ran["probe_low"] or ran["match_accuracy_low"]:
        yield (
            f"Intervals are {results.confidence} t intervals from a jackknife over "
            f"{words['narrative']}s."
        )
    if table["layer"].any() and (
        ran["style_beats_content_low"] or ran["author_outweighs_work_low"]
    ):
        yield (
            "A factor was said to dominate at some layers but not all only if that held under "
            "Bonferroni's rule for the layers."
        )
    if ran["probe_accuracy"]:
        yield (
            f"The probe was a ridge classifier (penalty {DENSE_PENALTY:g} on standardised "
            f"features, {SPARSE_PENALTY:g} on TF-IDF) that weighted classes and their cells "
            "equally, with all scaling and vocabulary fitted inside the folds. Chance was the "
            "balanced accuracy of its answers under permuted labels."
        )
    if table["probe_low"][table["factor"] == "author"].notna().any():
        yield (
            f"The {words['author']} probe's jackknife variance was multiplied by up to 2, since "
            "its folds train on each other."
        )
    if (results.lengths["passages"] > 1).any():
        yield "Several texts of one cell were attributed by their mean score."
    if results.controls["probe_simplified"].any():
        yield "Where ridge was too slow for TF-IDF, the nearest class mean by cosine stood in."
    if ran["surface_share"]:
        yield (
            f"The vectors were regressed, within {words['author']}s, on the log length (piecewise "
            f"linear) and the rates of up to {len(KINDS)} kinds of punctuation and line break, "
            "whose share was the part of the consistent differences that those slopes predicted."
        )
    if ran["top_units_share"]:
        yield (
            "Localisation was measured as the part of a factor's variance in the top "
            f"{TOP_UNITS:.0%} of the z-scored units, against {ROTATIONS} random rotations of them."
        )
    if ran["consistency"]:
        yield (
            f"Up to {MOST_TERMS:,} words and marks were ranked by Welch's t on "
            "the cells' rates (after Lijffijt et al. 2016), and listed at a nominal false "
            f"discovery rate of {FALSE_DISCOVERIES:.0%} for each {words['author']}, estimated by "
            "permutation."
        )


def _contrasts(table: pd.DataFrame) -> Iterator[str]:
    tested = table[table["p_adjusted"].notna()]
    if kinds := [text for kind, text in _COMPARED.items() if (tested["kind"] == kind).any()]:
        yield f"A paired jackknife compared {listed(kinds)}."
    if (tested["kind"] == "layers").any():
        yield (
            f"Its intervals allowed for the choice of layers by the largest t in {DRAWS:,} "
            "simulated studies."
        )
    corrected = set(tested["kind"][tested["bonferroni"] > 1])
    for kind, name in (("peaks", "encoders and poolings"), ("groups", "groups")):
        if kind in corrected:
            yield f"Between {name}, Bonferroni's rule allowed for the number of pairs."


def _sentences(results: Results, provenance: Provenance) -> Iterator[str]:
    config, table = Config.model_validate(provenance["config"]), results.evidence
    yield from describe_materials(results, without_private_paths(provenance), config)
    methods = listed(each.method.format(**each.settings(config)) for each in PROJECTIONS)
    yield (
        "Following Banerjee et al. 2025, the vectors were projected to two dimensions by "
        f"{methods}."
    )
    if results.projections["approximate"].any():
        yield f"MDS was fitted on {config.mds.landmarks:,} random texts, and the rest were placed."
    if results.gdv["gdv"].notna().any():
        yield (
            "Clustering was measured by the Generalized Discrimination Value (GDV; Schilling et "
            "al. 2021)."
        )
    words = results.factor_words
    yield f"A cell is the texts of one {words['narrative']} by one {words['author']}."
    if config.within:
        yield (
            f"{words['author'].capitalize()}s were permuted, matched and named only within each "
            f"{config.within}."
        )
    tellers = results.texts.groupby("narrative")["author"].nunique()
    mixed = bool(tellers.min() == 1 < tellers.max())
    together = table[table["group"] == ""] if "group" in table else table
    rows = {row.factor: row for row in records(together, Evidence)}
    for row in rows.values():
        yield from _factor(row, words, mixed)
    yield from _style(rows["author"], words, mixed)
    if by := results.names["by"]:
        yield (
            f"Those counts are for all texts; each {by} ({listed(results.group_names)}) was also "
            "analysed as a group apart."
        )
    yield from _statistics(results, table)
    yield f"The controls were {listed(c.method.format(**c.settings) for c in CONTROLS)}."
    yield (
        f"TF-IDF was sublinear, on terms found in at least {MIN_TEXTS_OF_A_TERM} training texts "
        f"(all terms, below {SMALL_CORPUS})."
    )
    measured = set(results.controls.dropna(subset="texts")["control"])
    if ablations := [a for a in ablations_of(config.model_dump()) if a.name in measured]:
        yield (
            "Further controls were "
            f"{listed(a.method.format(**a.settings(config)) for a in ablations)}."
        )
    yield from _contrasts(results.contrasts)
    if config.reference:
        yield (
            "To check the imitations, the same probe was fitted on passages of real works and "
            "applied to them, after centring each narrative's imitations and the real works."
        )
    yield (
        f"The seed was {config.seed}, and the software Narrative Layers "
        f"{provenance['versions']['narrative-layers']}."
    )


def describe_methods(results: Results, provenance: Provenance) -> tuple[str, list[str]]:
    """The paragraph, and the sources that it cites."""
    text = " ".join(_sentences(results, provenance))
    return text, [f"{key}. {source}" for key, source in _SOURCES.items() if key in text]
