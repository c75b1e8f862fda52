"""The report's wording is in Jinja templates, in the folder page/. This is what they can use."""

from dataclasses import asdict
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from narrative_layers import limits
from narrative_layers.catalogue import ABLATIONS
from narrative_layers.corpus.labels import counted, some_of
from narrative_layers.evidence.peaks import value_of
from narrative_layers.figures.charts import PANELS
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.evidence import ALPHA, TOP_UNITS, significant
from narrative_layers.formats.tables import plain_rows, select
from narrative_layers.report import caveats, comparison, controls, gallery, verdict, wording

FOLDER = Path(__file__).with_name("page")
TEMPLATES = Environment(
    loader=FileSystemLoader(FOLDER),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    extensions=["jinja2.ext.do"],
)
TEMPLATES.policies["json.dumps_kwargs"] = {
    "ensure_ascii": False,
    "separators": ",:",
    "default": asdict,
}
TEMPLATES.filters |= {f.__name__: f for f in (counted, some_of, *wording.FILTERS)}
TEMPLATES.filters |= {"number": "{:,}".format, "percent": "{:.0%}".format}
TEMPLATES.globals.update(ABLATIONS=ABLATIONS, FACTORS=FACTORS, PANELS=PANELS, limits=limits)
TEMPLATES.globals.update(ALPHA=ALPHA, TOP_UNITS=TOP_UNITS, significant=significant, verdict=verdict)
TEMPLATES.globals.update(plain_rows=plain_rows, select=select, value_of=value_of)
TEMPLATES.globals.update(caveats=caveats, comparison=comparison, controls=controls, gallery=gallery)
# A threshold is quoted from the code that applies it, as in constant("evidence.paired:DRAWS").
TEMPLATES.globals["constant"] = lambda name: resolve_name(f"narrative_layers.{name}")


def prose(template: str, **context: Any) -> str:
    """The template's text on one line. It is empty if the template has nothing to say."""
    return " ".join(TEMPLATES.get_template(template).render(context).split())
