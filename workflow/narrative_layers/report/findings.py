"""The answer in sentences, derived from the tables by the rules in RULES."""

from dataclasses import dataclass

import pandas as pd

from narrative_layers.evidence.measure import Row
from narrative_layers.formats.origins import Provenance
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import plain_rows, select

ALPHA = 0.05
CLUSTER_GDV = -0.05
SHARE_OF_CONTENT = 0.5
FEW_NARRATIVES = 20
NOTABLE_COPYING = 0.1

RULES = (
    f"Style “clusters” if, at some layer, its adjusted permutation p is below {ALPHA}, and its "
    f"GDV is {CLUSTER_GDV} or lower and at least {SHARE_OF_CONTENT:.0%} of the content's GDV at "
    f"that layer. Otherwise it is “decodable” if the probe beats chance with an adjusted p below "
    f"{ALPHA}, “faint” if only the permutation test finds it, and “not detected” if neither does. "
    "A peak is the layer with the lowest full-space GDV, constant layers aside. "
    "The encoder is “above” or “below” the "
    "better word-overlap control if that control's accuracy lies outside the interval of the "
    "encoder's best layer; choosing that layer favours the encoder."
)


@dataclass(frozen=True)
class Finding:
    verdict: str
    sentences: list[str]


def _significant(row: Row, column: str) -> bool:
    return row[column] is not None and row[column] < ALPHA


def _best(rows: list[Row], column: str, sign: int) -> Row | None:
    candidates = [row for row in rows if row[column] is not None]
    return max(candidates, key=lambda row: sign * row[column], default=None)


def verdict(content: list[Row], style: list[Row]) -> str:
    content_gdv = [row["gdv"] or 0 for row in content]
    for row, rival in zip(style, content_gdv, strict=True):
        bar = min(CLUSTER_GDV, SHARE_OF_CONTENT * rival)
        if _significant(row, "p_adjusted") and row["gdv"] <= bar:
            return "Style clusters."
    smallest_p = min((row["p_smallest"] for row in style if row["p_smallest"]), default=None)
    testable = smallest_p is not None and smallest_p * len(style) < ALPHA
    if any(_significant(row, "probe_p_adjusted") for row in style):
        if not testable:
            return "Style is decodable; this design cannot test whether it clusters."
        if min(content_gdv) < min(CLUSTER_GDV, *(row["gdv"] or 0 for row in style)):
            return "Style is decodable, but hidden behind content."
        return "Style is decodable, but was not shown to cluster."
    if any(_significant(row, "p_adjusted") for row in style):
        return "Style is faint: the permutation test finds it, and the probe does not."
    if smallest_p is None:
        return "Style cannot be tested in this design."
    if not testable:
        return "Style cannot be tested: there are too few narratives or permutations."
    return "Style was not detected."


def _peak(subject: str, rows: list[Row]) -> str:
    varying = [row for row in rows if row["gdv"] != 0]  # a constant layer scores exactly 0
    if (row := _best(varying, "gdv", -1)) is None:
        return f"{subject} has no GDV in this design."
    text = f"{subject} peaks at layer {row['layer']}: GDV {row['gdv']:z.3f}"
    if row["gdv_low"] is not None:
        text += f" (interval {row['gdv_low']:z.3f} to {row['gdv_high']:z.3f})"
    if row["p_adjusted"] is not None:
        text += (
            f", against {row['gdv_null']:z.3f} when shuffled, adjusted p = {row['p_adjusted']:.2g}"
        )
    return f"{text}."


def _decoding(name: str, unseen: str, rows: list[Row], controls: list[Row]) -> list[str]:
    overlap = [row for row in controls if row["control"] in ("words", "characters")]
    best, rival = _best(rows, "probe_accuracy", 1), _best(overlap, "probe_accuracy", 1)
    if best is None or rival is None:
        return []
    relation = "not clearly different from"
    if rival["probe_accuracy"] < best["probe_low"]:
        relation = "above"
    elif rival["probe_accuracy"] > best["probe_high"]:
        relation = "below"
    control = "word TF-IDF" if rival["control"] == "words" else "character trigrams"
    return [
        f"For unseen {unseen}s, a linear probe names the {name} {best['probe_accuracy']:.0%} "
        f"of the time at its best layer, {best['layer']} (chance {best['chance'] * 100:.2g}%). "
        f"That is {relation} the better word-overlap control, {control}, "
        f"at {rival['probe_accuracy']:.0%}."
    ]


def find(evidence: pd.DataFrame, controls: pd.DataFrame, style_name: str) -> Finding:
    """From one encoder and pooling's rows of evidence.csv."""
    content, style = (
        plain_rows(select(evidence, factor=factor)) for factor in ("narrative", "author")
    )
    sentences = [
        _peak("Content (narrative)", content),
        _peak(f"Style ({style_name})", style),
        *_decoding(style_name, "narrative", style, plain_rows(select(controls, factor="author"))),
        *_decoding(
            "narrative", style_name, content, plain_rows(select(controls, factor="narrative"))
        ),
    ]
    return Finding(verdict(content, style), sentences)


def caveats(results: Results, provenance: Provenance) -> list[str]:
    """What weakens this study's answer."""
    quality, tables = results.quality, plain_rows(results.gdv) + plain_rows(results.evidence)
    [whole] = plain_rows(select(quality, level="all"))
    found = []
    if (whole["copied_share"] or 0) >= NOTABLE_COPYING:
        found.append(
            f"Rewrites copy {whole['copied_share']:.0%} of their original's four-word runs on "
            "average, which strengthens content and weakens style."
        )
    if whole["duplicates"]:
        found.append(f"{whole['duplicates']:,} texts repeat another text exactly.")
    if whole["originals"] > (select(quality, level="narrative")["originals"] > 0).sum():
        found.append("Each original is repeated; the trends also give the GDV without originals.")
    if whole["truncated"]:
        found.append(f"{whole['truncated']:,} of {whole['texts']:,} texts were truncated.")
    if stand_ins := provenance["model_written_stand_ins"]:
        found.append(f"These excerpts are model-written stand-ins: {', '.join(stand_ins)}.")
    if provenance["rewriter"]:
        model = provenance["config"]["rewriter"]["model"]
        found.append(f"The styles are imitations by {model}, and may be caricatures.")
    if (narratives := len(select(quality, level="narrative"))) < FEW_NARRATIVES:
        found.append(f"With {narratives} narratives, the intervals are wide and approximate.")
    notes = dict.fromkeys(note for row in tables for note in row["note"].split("; ") if note)
    return found + [f"{note[0].upper()}{note[1:]}." for note in notes]
