"""report.html, from the finished tables and the templates, style and scripts in page/."""

import base64
import json
from collections import defaultdict
from dataclasses import asdict
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from narrative_layers.catalogue import PROJECTIONS, figures_of
from narrative_layers.figures.charts import Chart, describe
from narrative_layers.figures.palette import colour_and_shape, styles_of_works, works_by_author
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.origins import Embedded, Origins, Provenance
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import plain_rows, views_in
from narrative_layers.report import layers, localisation, resemblance, verdict
from narrative_layers.report.ablations import describe_ablations
from narrative_layers.report.answers import answers
from narrative_layers.report.caveats import caveats
from narrative_layers.report.comparison import compare
from narrative_layers.report.confusion import describe_confusion
from narrative_layers.report.gallery import figures
from narrative_layers.report.groups import describe_relations
from narrative_layers.report.methods import describe_methods
from narrative_layers.report.opening import what_was_done
from narrative_layers.report.provenance import without_private_paths, without_unused
from narrative_layers.report.view import View
from narrative_layers.report.works import describe_works

ASSETS = Path(__file__).with_suffix("")
MAX_CELL_ROWS = 2000

Views = list[tuple[Results, View]]


def views_of(results: Results) -> Views:
    """Each encoder and pooling, for all texts together and then for each group."""
    keys = [(view, group) for view in views_in(results.gdv) for group in ["", *results.group_names]]
    return [(own := results.of(*key), View.of(own)) for key in keys]


def _classes(results: Results, factor: str) -> dict[str, Any]:
    labels, authors = results.texts[factor].tolist(), results.texts["author"].tolist()
    styles = {label: colour_and_shape(i) for i, label in enumerate(dict.fromkeys(labels))}
    author_of = None
    if factor == "narrative" and results.nested:
        styles, order = styles_of_works(labels, authors), list(dict.fromkeys(authors))
        author_of = [order.index(by) for by in works_by_author(labels, authors).values()]
    number = {label: i for i, label in enumerate(styles)}
    return {
        "word": results.word(factor),
        "ofText": [number[label] for label in labels],
        "labels": list(styles),
        "names": [results.title(factor, label) or "none" for label in styles],
        "styles": list(styles.values()),
        "authorOf": author_of,
    }


def _script_json(value: Any) -> str:
    """JSON for a script element, which a text holding </script> cannot end early."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=asdict)
    return text.replace("<", "\\u003c")


def _modules() -> dict[str, str]:
    """An import map, which lets the scripts import each other from within one file."""
    sources = {path.stem: base64.b64encode(path.read_bytes()) for path in ASSETS.glob("*.js")}
    return {
        n: f"data:text/javascript;base64,{code.decode()}" for n, code in sorted(sources.items())
    }


def _charts(results: Results, config: dict[str, Any], names: list[str]) -> dict[str, Chart]:
    """The figures' line charts that have these names, such as evidence-gdv-author."""
    options = {"overview": {"kind": "overview"}} | {
        figure.options["kind"]: {k: v for k, v in figure.options.items() if k != "title"}
        for figure in figures_of(config).values()
        if figure.is_chart
    }
    return {
        name: chart
        for kind in dict.fromkeys(name.partition("-")[0] for name in names)
        if kind in options
        for chart in describe(results, **options[kind])
        if (name := f"{kind}-{chart.name}") in names
    }


def _section(
    results: Results, view: View, provenance: Provenance, embedded: Embedded
) -> dict[str, Any]:
    """What the page says of one encoder, pooling and group."""
    config, words = provenance["config"], defaultdict(list)
    for row in plain_rows(results.words):
        words[row["author"]].append(row)
    by_author = results.texts_in_group.groupby("author", sort=False)
    return {
        "view": view,
        "done": what_was_done(results, provenance),
        "answers": answers(view),
        "caveats": caveats(results, provenance, embedded),
        "clustering": [layers.clustering(view, factor) for factor in FACTORS],
        "findings": layers.by_chart(view),
        "works": describe_works(results, view),
        "words": dict(words),
        "authors": by_author["narrative"].nunique().to_dict(),
        "words_tested": words or view.verdict != verdict.Verdict.UNTESTABLE,
        "confusion": describe_confusion(results, view),
        "ablations": describe_ablations(view),
        "units": localisation.describe_localisation(view),
        "is_localised": any(localisation.localised(view, factor) for factor in FACTORS),
        "imitations": config["reference"] and resemblance.describe_resemblance(results, view),
        "figures": [] if view.group else figures(results, config),
    }


def _comparisons(views: Views) -> list[dict[str, Any]]:
    """For each view, how the encoders compare on its group, and the groups under its encoder."""
    of_models, of_groups = {}, {}
    for results, view in views:
        if view.group not in of_models:
            rivals = {r.view_name(with_group=False): v for r, v in views if v.group == view.group}
            of_models[view.group] = {"rivals": rivals, "comparison": compare(rivals)}
        if not view.group:
            groups = {v.group: v for r, v in views if v.group and r.view() == results.view()}
            of_groups[view.encoder, view.pooling] = {
                "groups": groups,
                "between_groups": groups and compare(groups, view),
                "relations": groups and describe_relations(results, view),
            }
    return [of_models[view.group] | of_groups[view.encoder, view.pooling] for _, view in views]


def render_page(
    results: Results,
    views: Views,
    provenance: Provenance,
    origins: Origins,
    embedded: list[Embedded],
    explorers: list[dict[str, Any]],
) -> str:
    methods, sources = describe_methods(results, provenance)
    provenance, texts = without_private_paths(provenance), results.texts
    config, by_encoder = provenance["config"], {each["encoder"]: each for each in embedded}
    sections = [
        _section(own, view, provenance, by_encoder[view.encoder]) | compared
        for (own, view), compared in zip(views, _comparisons(views), strict=True)
    ]
    classes = {f: _classes(results, f) for f in (*FACTORS, *["group"] * bool(results.group_names))}
    pairings = [(each.pop("encoder"), each.pop("pooling")) for each in explorers]
    data = {
        "study": config["study"],
        "confidence": results.confidence,
        **{f"{key}s": texts[key].tolist() for key in ("id", "text", "repeat")},
        "isOriginal": texts["original"].astype(int).tolist(),
        "classes": classes,
        "originals": [origins["originals"].get(label) for label in classes["narrative"]["labels"]],
        "spaces": {projection.name: projection.label for projection in PROJECTIONS},
        "points": explorers,
        "views": [
            {
                "name": view.name,
                "group": view.group,
                "points": pairings.index((view.encoder, view.pooling)),
                "layers": len(view.rows("author")),
                "gdv": plain_rows(own.gdv[["layer", "space", "factor", "gdv"]]),
                "confusion": section["confusion"] and section["confusion"].matrix,
            }
            for (own, view), section in zip(views, sections, strict=True)
        ],
    }
    plotly = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    templates = Environment(
        loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        config=config,
        results=results,
        words=results.factor_words,
        by=results.names["by"] and f"“{results.names['by']}”",
        classes=classes,
        sections=sections,
        projections=PROJECTIONS,
        rules=[verdict.RULES, localisation.RULES, *[resemblance.RULES] * bool(config["reference"])],
        quality=plain_rows(views[0][0].quality),
        max_cell_rows=MAX_CELL_ROWS,
        methods=methods,
        sources=sources,
        rewriters=provenance["rewriters"],
        provenance=json.dumps(without_unused(provenance), indent=1, ensure_ascii=False),
        data=_script_json(data),
        charts=lambda names: _script_json([_charts(own, config, names) for own, _ in views]),
        modules=_script_json({"imports": _modules()}),
        plotly=Path(str(plotly)).read_text(encoding="utf-8"),
    )
