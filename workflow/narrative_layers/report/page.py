"""report.html, from the finished tables and the template, style and script in page/."""

import base64
import io
import json
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from narrative_layers.files import read_json
from narrative_layers.formats.corpus import FACTORS, Text, labels, read_corpus
from narrative_layers.formats.tables import read_table, select
from narrative_layers.palette import CONTROLS, FACTOR_COLOURS, RANDOM_WEIGHTS, colour_and_shape
from narrative_layers.report.findings import RULES, caveats, find
from narrative_layers.report.methods import describe_methods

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


def _classes(texts: list[Text], factor: str, names: dict[str, str]) -> dict[str, Any]:
    index = {label: i for i, label in enumerate(dict.fromkeys(labels(texts, factor)))}
    return {
        "ofText": [index[label] for label in labels(texts, factor)],
        "names": [names.get(label, label) for label in index],
        "labels": list(index),
        "styles": [colour_and_shape(i) for i in index.values()],
    }


def _script_json(value: Any) -> str:
    """JSON that no text can close the script element from."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def write_report(
    corpus: Path,
    origins: Path,
    gdv: Path,
    evidence: Path,
    controls: Path,
    quality: Path,
    provenance: Path,
    explorers: list[Path],
    figures: list[Path],
    page: Path,
    *,
    names: dict[str, dict[str, str]],
) -> None:
    """`figures` lists the paper's five for each of `explorers` in turn."""
    texts, record = read_corpus(corpus), read_json(provenance)
    style_name = record["config"]["style_factor"]
    evidence_rows, control_rows, quality_rows = map(read_table, (evidence, controls, quality))
    views, sections = [], []
    for number, path in enumerate(explorers):
        view = read_json(path)
        key = {"encoder": view["encoder"], "pooling": view["pooling"]}
        view["evidence"] = select(evidence_rows, **key)
        view["controls"] = [r for r in control_rows if r["control"] != RANDOM_WEIGHTS]
        view["controls"] += select(control_rows, **key)
        view["gdv"] = select(read_table(gdv), **key)
        views.append(view)
        images = [_inline_image(figure) for figure in figures[5 * number : 5 * number + 5]]
        finding = find(view["evidence"], view["controls"], style_name)
        sections.append(key | {"finding": finding, "images": images})
    originals = read_json(origins)["originals"]
    classes = {factor: _classes(texts, factor, names[factor]) for factor in FACTORS}
    data = {
        "texts": [text.text for text in texts],
        "repeats": [text.repeat for text in texts],
        "classes": classes,
        "originals": [originals.get(label) for label in classes["narrative"]["labels"]],
        "views": views,
        "controls": CONTROLS,
        "colours": FACTOR_COLOURS,
    }
    plotly = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    templates = Environment(
        loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined
    )
    html = templates.get_template("report.html").render(
        study=record["config"]["study"],
        texts=len(texts),
        style_name=style_name,
        sections=sections,
        caveats=caveats(quality_rows, record, read_table(gdv) + evidence_rows),
        rules=RULES,
        quality=quality_rows,
        max_cell_rows=MAX_CELL_ROWS,
        names=names,
        credits=[n["credit"] for n in record["config"]["narratives"] if n["credit"]],
        methods=describe_methods(record, texts),
        provenance=json.dumps(record, indent=1, ensure_ascii=False),
        data=_script_json(data),
        plotly=Path(str(plotly)).read_text(encoding="utf-8"),
    )
    page.write_text(html, encoding="utf-8")
