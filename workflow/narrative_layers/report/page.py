"""report.html, from the finished tables and the templates, style and scripts in page/."""

import base64
import json
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import pandas as pd

from narrative_layers.catalogue import figures_of
from narrative_layers.figures.charts import PANELS, Chart, describe
from narrative_layers.formats.origins import Embedded, Origins, Provenance
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import views_in
from narrative_layers.report.comparison import compare
from narrative_layers.report.data import page_data
from narrative_layers.report.methods import describe_methods
from narrative_layers.report.provenance import without_private_paths, without_unused
from narrative_layers.report.templates import FOLDER, TEMPLATES, prose
from narrative_layers.report.view import View

Views = list[tuple[Results, View]]


def views_of(results: Results) -> Views:
    """Each encoder and pooling, for all texts together and then for each group."""
    keys = [(view, group) for view in views_in(results.gdv) for group in ["", *results.group_names]]
    return [(own := results.of(*key), View.of(own)) for key in keys]


def _import_map() -> dict[str, str]:
    """It lets the scripts import each other from within one file."""
    return {
        path.stem: f"data:text/javascript;base64,{base64.b64encode(path.read_bytes()).decode()}"
        for path in sorted(FOLDER.glob("*.js"))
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


def _parts(results: Results, view: View, views: Views, **facts: Any) -> dict[str, str]:
    """The HTML of one view, by the name of a template in page/view/, or of a chart."""
    same_model = {v.group: v for r, v in views if r.view() == results.view()}
    together, fidelity = same_model.pop(""), pd.DataFrame()
    if facts["config"]["reference"] and not results.fidelity.empty:
        fidelity = results.fidelity.groupby("layer", as_index=False).mean(numeric_only=True)
        fidelity = fidelity[fidelity["layer"].map(view.is_counted)]
    facts |= {
        "results": results,
        "view": view,
        "views": views,
        "rivals": {r.view_name(with_group=False): v for r, v in views if v.group == view.group},
        "together": together,
        "groups": same_model,
        "between_groups": compare(same_model, together) if same_model else [],
        "fidelity": fidelity,
    }
    parts = {path.stem: prose(f"view/{path.name}", **facts) for path in FOLDER.glob("view/*.html")}
    for measure, factor in PANELS:
        chart = f"{measure}-{factor}"
        parts[chart] = prose("finding.html", **facts, measure=measure, factor=factor)
    return parts


def render_page(
    results: Results,
    views: Views,
    provenance: Provenance,
    origins: Origins,
    embedded: list[Embedded],
    explorers: list[dict[str, Any]],
) -> str:
    methods, sources = describe_methods(results, provenance)
    provenance = without_private_paths(provenance)
    config, each_view = provenance["config"], [own for own, _ in views]
    facts = {
        **results.factor_words,
        "config": config,
        "provenance": provenance,
        "by": results.names["by"] and f"“{results.names['by']}”",
        "embedded": {each["encoder"]: each for each in embedded},
    }
    data = page_data(results, each_view, origins["originals"])
    plotly = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return TEMPLATES.get_template("report.html").render(
        facts,
        results=results.of(views_in(results.gdv)[0]),
        views=[view for _, view in views],
        parts=[_parts(own, view, views, **facts) for own, view in views],
        data=data | {"study": config["study"], "points": explorers},
        methods=methods,
        sources=sources,
        settings=json.dumps(without_unused(provenance), indent=1, ensure_ascii=False),
        charts=lambda names: [_charts(own, config, names) for own in each_view],
        import_map=_import_map(),
        plotly=Path(str(plotly)).read_text(encoding="utf-8"),
    )
