"""A methods paragraph to paste into a paper. It describes only what the results show was done."""

from collections.abc import Iterator
from pathlib import PurePath

from narrative_layers.catalogue import CONTROLS, PROJECTIONS, ablations_of
from narrative_layers.config import Config
from narrative_layers.evidence.consistency import LEVELLED_DIMENSIONS
from narrative_layers.evidence.controls import GDV_TERMS, MIN_TEXTS_OF_A_TERM, SMALL_CORPUS
from narrative_layers.evidence.copies import NEAR_COPY_OVERLAP
from narrative_layers.evidence.design import OTHER
from narrative_layers.evidence.localisation import ROTATIONS
from narrative_layers.evidence.matching import COMPARISONS
from narrative_layers.evidence.paired import DRAWS
from narrative_layers.evidence.ridge import DENSE_PENALTY, SPARSE_PENALTY
from narrative_layers.evidence.surface import KINDS
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.evidence import TOP_UNITS, Evidence
from narrative_layers.formats.keys import is_vector_file
from narrative_layers.formats.origins import Provenance
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import records
from narrative_layers.report.provenance import without_private_paths
from narrative_layers.report.sources import describe_reading
from narrative_layers.report.wording import counted, listed
from narrative_layers.rewrite.cleaning import MARKER_INSTRUCTION
from narrative_layers.rewrite.faults import describe_faults

_POOLINGS = {
    "cls": "the first token",
    "mean": "the mean over tokens (for a causal model only, without the first)",
    "last": "the last token",
}


def _corpus(results: Results, provenance: Provenance, config: Config) -> Iterator[str]:
    texts = results.texts
    yield (
        f"We analysed {len(texts):,} texts from {texts['narrative'].nunique():,} "
        f"{results.word('narrative')}s and {texts['author'].nunique():,} {config.style_factor}s."
    )
    usage, prompts, rewriter = provenance["rewriter"], provenance["prompts"], config.rewriter
    if usage is None or prompts is None:
        yield from describe_reading(provenance)
        return
    originals = int(texts["original"].sum())
    sent = rewriter.model_dump(include={"temperature", "top_p"}) | rewriter.parameters
    sampling = ", ".join(f"{name} {value}" for name, value in sent.items() if value is not None)
    copies = f", and {originals:,} are copies of the original excerpts" if originals else ""
    yield (
        f"{len(texts) - originals:,} are rewrites by "
        f"{', '.join(usage['served_models']) or provenance['config']['rewriter']['model']} "
        f"({sampling or 'default sampling'}), {config.repeats} for each pairing{copies}."
    )
    if config.exclude:
        yield f"We left out {listed(config.exclude)}."
    if voices := prompts["voices"]:
        yield (
            f"For {len(voices)} of the styles, the prompt added a voice note that describes the "
            "style; the prompts and notes are given with this text."
        )
    else:
        yield "The prompt, which is given with this text, named the style and added no voice note."
    if marked := usage["asked_for_markers"]:
        yield f"For {marked:,} of the rewrites, the prompt ended with “{MARKER_INSTRUCTION}”"
    yield describe_faults(rewriter.model_dump())
    yield f"In all, {results.quality['retries'].iloc[0]:,} replies were set aside."


def _embedding(results: Results, provenance: Provenance, config: Config) -> Iterator[str]:
    limit = f" at {config.max_length} tokens or the model's limit" if config.max_length else ""
    encoders = [
        f"{e['encoder']} (revision {e['revision'][:10]}, {e['layers']} layers including the "
        f"embeddings, {e['precision']} on {e['device']}, {e['truncated']} texts truncated{limit})"
        + (f", after the prefix “{e['prefix']}”" if e.get("prefix") else "")
        for e in provenance["encoders"]
        if not is_vector_file(e["encoder"])
    ]
    poolings = listed(_POOLINGS[pooling] for pooling in config.poolings)
    if encoders:
        yield f"Each text was embedded at every layer of {listed(encoders)}, taking {poolings}."
    for each in provenance["encoders"]:
        if is_vector_file(each["encoder"]):
            layers = counted(each["layers"], "layer")
            yield f"Vectors were read from {each['encoder']} ({layers})."
    methods = listed(each.method.format(**each.settings(config)) for each in PROJECTIONS)
    yield f"Each layer was projected to two dimensions by {methods}."
    if results.projections["approximate"].any():
        yield f"MDS was fitted on {config.mds.landmarks:,} random texts, and the rest were placed."
    if results.gdv["gdv"].notna().any():
        yield "Clustering was measured by the Generalized Discrimination Value (GDV)."


def _tests(
    row: Evidence, names: dict[str, str], texts: int, mixed: bool, config: Config
) -> Iterator[str]:
    """What was done for one factor. That depends on the design alone, so any layer's row tells."""
    name, other = names[row.factor], names[OTHER[row.factor]]
    shuffled, held_out = f"whole cells within each {other}", f"whole {other}s"
    if row.nested and row.factor == "author":
        shuffled = f"whole works among {name}s"
    elif row.nested:
        shuffled, held_out = f"passages within each {other}", "passages"
    if row.factor == "author" and mixed:
        shuffled = f"whole cells within each shared narrative, and of the other works among {name}s"
    if row.permutations is None:
        yield f"The design allowed no permutation test of the {name}'s GDV."
    else:
        subset = (
            f", on {row.texts_tested:,} texts (a random sample that balances the design, with each "
            "repeated text used once)"
        )
        yield (
            f"The {name}'s full-space GDV was tested by {row.permutations:,} permutations of "
            f"{shuffled}{subset if row.texts_tested != texts else ''}."
        )
    if row.gdv_low is not None:
        level = f"{config.evidence.confidence * 100:g}%"
        yield f"The {level} interval of the {name}'s GDV is a jackknife over {names['narrative']}s."
    if row.probe_accuracy is not None:
        among = f" among its {other}'s works" if held_out == "passages" else ""
        averaged = f", averaged over {row.probe_splits} splits" if row.probe_splits != 1 else ""
        yield (
            f"A probe named the {name}{among} in {row.probe_folds} stratified folds that held out "
            f"{held_out}{averaged}."
        )


def _shared_by_tests(
    rows: list[Evidence], controls: list[Evidence], names: dict[str, str], mixed: bool
) -> Iterator[str]:
    style = rows[-1]
    if style.consistency_permutations:
        narrative, author = names["narrative"], names["author"]
        yield (
            f"Style was tested by its consistency: the mean cosine between one {author}'s centred "
            f"cell means in different {narrative}s, with up to {LEVELLED_DIMENSIONS} outsized "
            "dimensions scaled down."
        )
        if mixed or not style.nested:
            yield f"A shared {narrative} was centred on its cells' approximate geometric median."
        if mixed or style.nested:
            yield "Works were centred on their mean, with U-centring (Szekely and Rizzo)."
        yield (
            f"The studentised statistic was compared with {style.consistency_permutations:,} "
            f"permutations of the {author}s. A text that shared {NEAR_COPY_OVERLAP:.0%} of its "
            f"four-word runs with one under another {narrative} counted once."
        )
    if style.match_accuracy is not None or style.style_beats_content is not None:
        yield (
            f"The strength of style was measured by comparisons of cosines, from {COMPARISONS:,} "
            f"random draws of texts, with a jackknife over {names['narrative']}s."
        )
    if any(row.permutations or row.consistency_permutations for row in rows):
        yield "Permutation p-values were adjusted across layers by the maximum statistic."
    if any(row.probe_accuracy is not None for row in rows):
        yield (
            f"The probe was a ridge classifier (penalty {DENSE_PENALTY:g} on standardised "
            f"features, {SPARSE_PENALTY:g} on TF-IDF) that weighted classes and their cells "
            "equally, with all scaling and vocabulary fitted inside the folds. It chose among the "
            "classes that the design allowed for a text, and chance was the balanced accuracy of "
            "its answers under permuted labels."
        )
    if any(row.probe_simplified for row in controls):
        yield "Where ridge was too slow for TF-IDF, the nearest class mean by cosine stood in."
    if any(row.surface_share is not None for row in rows):
        yield (
            f"The vectors were regressed, within {names['author']}s, on the log length (piecewise "
            f"linear) and the rates of up to {len(KINDS)} kinds of punctuation and line break. The "
            "surface's share was the part of the consistent differences between "
            f"{names['author']}s that those slopes predicted."
        )


def _further_questions(results: Results, config: Config) -> Iterator[str]:
    if results.contrasts["p_adjusted"].notna().any():
        yield (
            "Layers, encoders and controls were compared by a paired jackknife. Its intervals and "
            "p-values allowed for every pair of layers that could have been chosen, by the largest "
            f"t in {DRAWS:,} simulated studies, and for the number of encoders and poolings by "
            "Bonferroni's rule."
        )
    if results.evidence["top_units_share"].notna().any():
        yield (
            "Localisation was measured as the part of a factor's variance in the top "
            f"{TOP_UNITS:.0%} of the z-scored units, against {ROTATIONS} random rotations of them."
        )
    measured = set(results.controls.dropna(subset=["gdv", "probe_accuracy"], how="all")["control"])
    if ablations := [a.method for a in ablations_of(config.model_dump()) if a.name in measured]:
        yield f"The ablations were: {'; '.join(ablations)}."


def _fidelity(config: Config) -> Iterator[str]:
    if config.reference:
        yield (
            "To check the imitations, the same probe was fitted on passages of real works "
            f"({PurePath(config.reference).name}) and applied to them, after centring each "
            "narrative's imitations and the real works on their own means."
        )


def describe_methods(results: Results, provenance: Provenance) -> str:
    config = Config.model_validate(provenance["config"])
    provenance = without_private_paths(provenance)
    rows = records(results.evidence, Evidence)
    by_factor = {row.factor: row for row in rows}
    names = {factor: results.word(factor) for factor in FACTORS}
    tellers = results.texts.groupby("narrative")["author"].nunique()
    mixed = bool(tellers.min() == 1 < tellers.max())
    sentences = [
        *_corpus(results, provenance, config),
        *_embedding(results, provenance, config),
        *(
            s
            for row in by_factor.values()
            for s in _tests(row, names, len(results.texts), mixed, config)
        ),
        *_shared_by_tests(rows, records(results.controls, Evidence), names, mixed),
        *_further_questions(results, config),
        f"The controls were {listed(c.method for c in CONTROLS)}.",
        f"TF-IDF was sublinear, on terms found in at least {MIN_TEXTS_OF_A_TERM} texts (all terms, "
        f"below {SMALL_CORPUS} texts); its GDV used at most the {GDV_TERMS:,} commonest.",
        *_fidelity(config),
        f"The seed was {config.seed}, and the software was Narrative Layers "
        f"{provenance['versions']['narrative-layers']}.",
    ]
    return " ".join(sentences)
