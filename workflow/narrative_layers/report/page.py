"""report.html, from the finished tables and the template, style and script in page/."""

import base64
import io
import json
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from narrative_layers.catalogue import CONTROLS, GDV_VARIANTS, PROJECTIONS, figures_of
from narrative_layers.figures.palette import FACTOR_COLOURS, colour_and_shape
from narrative_layers.files import slug
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.evidence import Evidence
from narrative_layers.formats.keys import ViewKey
from narrative_layers.formats.origins import Origins, Provenance
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import plain_rows, records, select
from narrative_layers.report import resemblance
from narrative_layers.report.caveats import caveats
from narrative_layers.report.findings import find
from narrative_layers.report.methods import describe_methods
from narrative_layers.report.verdict import RULES

ASSETS = Path(__file__).with_suffix("")
FIGURE_PIXELS = 1100
MAX_CELL_ROWS = 2000


def _inline_image(path: Path) -> dict[str, Any]:
    with Image.open(path) as original:
        image = original.convert("RGB").reduce(max(1, round(original.width / FIGURE_PIXELS)))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=80, subsampling=0)
    source = f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"
    return {"source": source, "width": image.width, "height": image.height}


def _figures(
    results: Results, config: dict[str, Any], view: ViewKey | None
) -> list[dict[str, Any]]:
    """The figures of one encoder and pooling, or those of the whole study."""
    folder = results.folder / "figures"
    if view:
        folder = folder / slug(view["encoder"]) / view["pooling"]
    return [
        _inline_image(folder / f"{figure.name}.png")
        | {"name": figure.name, "caption": figure.caption.format(**results.names["factors"])}
        for figure in sorted(
            figures_of(config).values(), key=lambda figure: (not figure.paper, figure.name)
        )
        if figure.per_view == bool(view)
    ]


def _classes(labels: list[str], names: dict[str, str]) -> dict[str, Any]:
    index = {label: i for i, label in enumerate(dict.fromkeys(labels))}
    return {
        "ofText": [index[label] for label in labels],
        "names": [names.get(label, label) for label in index],
        "labels": list(index),
        "styles": [colour_and_shape(i) for i in index.values()],
    }


def _script_json(value: Any) -> str:
    """JSON that no text can close the script element from."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def render_page(
    results: Results, provenance: Provenance, origins: Origins, explorers: list[dict[str, Any]]
) -> str:
    texts, names = results.texts, results.names["classes"]
    style_name = results.names["factors"]["author"]
    config = provenance["config"]
    rivals = {
        control.label: records(select(results.controls, control=control.name), Evidence)
        for control in CONTROLS
        if control.lexical
    }
    views, sections = [], []
    for explorer in explorers:
        key: ViewKey = {"encoder": explorer["encoder"], "pooling": explorer["pooling"]}
        own = results.of(key)
        tables = {"evidence": own.evidence, "controls": own.controls, "gdv": own.gdv}
        views.append(explorer | {name: plain_rows(table) for name, table in tables.items()})
        finding = find(records(own.evidence, Evidence), rivals, style_name)
        if config["reference"]:
            finding.sentences.extend(resemblance.describe_resemblance(own))
        elif (provenance["rewriter"] or texts["original"].any()) and config[
            "style_factor"
        ] == "author":
            finding.sentences.append(resemblance.UNCHECKED)
        sections.append({**key, "finding": finding, "figures": _figures(results, config, key)})
    classes = {factor: _classes(texts[factor].tolist(), names[factor]) for factor in FACTORS}
    data = {
        "texts": texts["text"].tolist(),
        "repeats": texts["repeat"].tolist(),
        "classes": classes,
        "originals": [origins["originals"].get(label) for label in classes["narrative"]["labels"]],
        "views": views,
        "controls": [(control.name, control.label, control.colour) for control in CONTROLS],
        "variants": GDV_VARIANTS,
        "colours": FACTOR_COLOURS,
    }
    plotly = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    templates = Environment(
        loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        study=provenance["config"]["study"],
        texts=len(texts),
        style_name=style_name,
        sections=sections,
        projections=PROJECTIONS,
        study_figures=_figures(results, config, None),
        caveats=caveats(results, provenance),
        rules=f"{RULES} {resemblance.RULES}" if config["reference"] else RULES,
        quality=plain_rows(results.quality),
        max_cell_rows=MAX_CELL_ROWS,
        names=names,
        credits=[n["credit"] for n in provenance["config"]["narratives"] if n["credit"]],
        methods=describe_methods(results, provenance),
        prompts=provenance["prompts"],
        provenance=json.dumps(provenance, indent=1, ensure_ascii=False),
        data=_script_json(data),
        plotly=Path(str(plotly)).read_text(encoding="utf-8"),
    )
