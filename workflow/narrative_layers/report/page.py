"""report.html, from the finished tables and the templates, style and scripts in page/."""

import base64
import json
from dataclasses import asdict
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from narrative_layers.catalogue import PROJECTIONS
from narrative_layers.figures.palette import colour_and_shape, styles_of_works, works_by_author
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.keys import is_vector_file
from narrative_layers.formats.origins import Origins, Provenance
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import plain_rows
from narrative_layers.report import charts, comparison, findings, makeup, resemblance, verdict
from narrative_layers.report.answers import answers
from narrative_layers.report.caveats import caveats
from narrative_layers.report.confusion import describe_confusion
from narrative_layers.report.gallery import figures
from narrative_layers.report.methods import describe_methods
from narrative_layers.report.opening import what_was_done
from narrative_layers.report.provenance import without_private_paths, without_unused
from narrative_layers.report.view import View

ASSETS = Path(__file__).with_suffix("")
MAX_CELL_ROWS = 2000


def _classes(results: Results, factor: str) -> dict[str, Any]:
    labels, authors = results.texts[factor].tolist(), results.texts["author"].tolist()
    styles = {label: colour_and_shape(i) for i, label in enumerate(dict.fromkeys(labels))}
    groups = None
    if factor == "narrative" and results.nested:
        styles = styles_of_works(labels, authors)
        groups = [results.title("author", by) for by in works_by_author(labels, authors).values()]
    number = {label: i for i, label in enumerate(styles)}
    return {
        "word": results.word(factor),
        "ofText": [number[label] for label in labels],
        "labels": list(styles),
        "names": [results.title(factor, label) for label in styles],
        "styles": list(styles.values()),
        "groups": groups,
    }


def _script_json(value: Any) -> str:
    """JSON that no text can close the script element from."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=asdict)
    return text.replace("<", "\\u003c")


def _modules() -> dict[str, str]:
    """An import map, which lets the scripts import each other from within one file."""
    sources = {path.stem: base64.b64encode(path.read_bytes()) for path in ASSETS.glob("*.js")}
    return {
        n: f"data:text/javascript;base64,{code.decode()}" for n, code in sorted(sources.items())
    }


def _imitations(results: Results, provenance: Provenance) -> list[str]:
    config = provenance["config"]
    if config["reference"]:
        return resemblance.describe_resemblance(results)
    imitated = provenance["rewriter"] or results.texts["original"].any()
    return [resemblance.UNCHECKED] if imitated and config["style_factor"] == "author" else []


def _section(results: Results, view: View, provenance: Provenance) -> dict[str, Any]:
    """What the page says of one encoder and pooling."""
    return {
        "name": view.name,
        "headline": view.headline,
        "answers": answers(view),
        "summary": findings.summary(view),
        "details": findings.details(view),
        "cells": comparison.cells(view),
        "confusion": describe_confusion(results),
        "ablations": makeup.describe_ablations(view),
        "units": makeup.describe_localisation(view),
        "imitations": _imitations(results, provenance),
        "figures": figures(results, provenance["config"], results.view()),
    }


def render_page(
    results: Results, provenance: Provenance, origins: Origins, explorers: list[dict[str, Any]]
) -> str:
    methods, texts = describe_methods(results, provenance), results.texts
    provenance = without_private_paths(provenance)
    config = provenance["config"]
    narrowed = [results.of({"encoder": e["encoder"], "pooling": e["pooling"]}) for e in explorers]
    views = [View.of(own) for own in narrowed]
    sections = [_section(own, view, provenance) for own, view in zip(narrowed, views, strict=True)]
    drawn = charts.finished(
        [
            charts.charts_of(view)
            | ({"imitations": charts.fidelity_chart(own)} if config["reference"] else {})
            for own, view in zip(narrowed, views, strict=True)
        ]
    )
    [overview] = charts.finished(
        [{f"overview-{m}": charts.overview(views, m) for m in ("gdv", "probe")}]
    )
    classes = {factor: _classes(results, factor) for factor in FACTORS}
    data = {
        "study": config["study"],
        "confidence": results.confidence,
        **{f"{key}s": texts[key].tolist() for key in ("id", "text", "repeat")},
        "isOriginal": texts["original"].astype(int).tolist(),
        "classes": classes,
        "originals": [origins["originals"].get(label) for label in classes["narrative"]["labels"]],
        "spaces": {projection.name: projection.label for projection in PROJECTIONS},
        "charts": overview,
        "views": [
            {key: explorer[key] for key in ("layers", "spaces", "neighbours")}
            | {
                "name": section["name"],
                "gdv": plain_rows(own.gdv[["layer", "space", "factor", "gdv"]]),
                "confusion": section["confusion"] and section["confusion"].matrix,
                "charts": own_charts,
            }
            for explorer, own, section, own_charts in zip(
                explorers, narrowed, sections, drawn, strict=True
            )
        ],
    }
    rules = [verdict.RULES, makeup.RULES, *([resemblance.RULES] if config["reference"] else [])]
    plotly = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    templates = Environment(
        loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        study=config["study"],
        results=results,
        words=views[0].words,
        done=what_was_done(results, provenance),
        sections=sections,
        winners=comparison.winners(views),
        overview=list(overview),
        charts=list(dict.fromkeys(name for own in drawn for name in own)),
        projections=PROJECTIONS,
        study_figures=figures(results, config, None),
        caveats=caveats(results, provenance),
        rules=rules,
        has_model=not all(map(is_vector_file, config["encoders"])),
        reference=bool(config["reference"]),
        rewritten=bool(provenance["rewriter"]),
        quality=plain_rows(results.quality),
        max_cell_rows=MAX_CELL_ROWS,
        credits=[n["credit"] for n in config["narratives"] if n["credit"]],
        methods=methods,
        prompts=provenance["prompts"],
        provenance=json.dumps(without_unused(provenance), indent=1, ensure_ascii=False),
        data=_script_json(data),
        modules=_script_json({"imports": _modules()}),
        plotly=Path(str(plotly)).read_text(encoding="utf-8"),
    )
