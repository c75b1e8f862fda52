"""Every projection, control and figure, declared once. docs/extending.md shows how to add one.

Paths, clean-up, tables and the report follow from these declarations. A job is given only the
declaration that it needs, so adding one reruns no unrelated job. Functions are named as
"module:function" within this package, and are imported only by the jobs that call them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from narrative_layers.config import Config


@dataclass(frozen=True)
class Projection:
    name: str  # in paths, and in the `space` column of the tables
    label: str
    function: str  # (vectors, **settings) -> geometry.projected.Projected
    method: str  # for the methods paragraph; it may quote a {setting}
    settings: Callable[[Config], Mapping[str, Any]] = lambda config: {}
    paper_figures: Mapping[str, int] = field(default_factory=dict)  # their numbers, by factor


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    colour: str
    method: str  # for the methods paragraph
    function: str | None  # (texts) -> evidence.probe.Features; None if it needs the encoder
    lexical: bool = False  # the report compares the encoder with the best of these


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str  # {narrative} and {author} stand for what this study calls its two factors
    function: str  # (results, style, **options) -> matplotlib.figure.Figure
    reads: tuple[str, ...]  # files in the study's folder, which may hold {view} and {layer}
    options: Mapping[str, Any] = field(default_factory=dict)
    paper: bool = False  # whether the target `paper` draws it
    per_view: bool = True  # one for each encoder and pooling, or else one for the whole study
    needs: str | None = None  # a setting without which the study has no such figure


PROJECTIONS = (
    Projection(
        name="pca",
        label="PCA",
        function="geometry.pca:pca",
        method="PCA",
        paper_figures={"author": 2, "narrative": 4},
    ),
    Projection(
        name="mds",
        label="MDS",
        function="geometry.mds:mds",
        method="metric MDS (classical start, at most {max_iter} L-BFGS iterations)",
        settings=lambda config: {"seed": config.seed, **config.mds.model_dump()},
        paper_figures={"author": 1, "narrative": 3},
    ),
)

RANDOM_WEIGHTS = Control(
    name="random weights",
    label="Random weights",
    colour="#44AA99",
    method="each encoder with random weights",
    function=None,
)
CONTROLS = (
    Control(
        name="words",
        label="Word TF-IDF",
        colour="#117733",
        method="TF-IDF of lower-cased words",
        function="evidence.controls:word_features",
        lexical=True,
    ),
    Control(
        name="characters",
        label="Character n-grams",
        colour="#AA4499",
        method="TF-IDF of cased character 2- to 4-grams",
        function="evidence.controls:character_features",
        lexical=True,
    ),
    Control(
        name="length",
        label="Text length",
        colour="#999933",
        method="the logarithms of the word and character counts",
        function="evidence.controls:length_features",
    ),
    RANDOM_WEIGHTS,
)

# The columns of evidence.csv that figure 6 and the report draw beside the GDV.
GDV_VARIANTS = (
    ("gdv_null", "Permutation mean", "#888888", "dotted"),
    ("gdv_within", "Other factor's means removed", "#000000", "dashed"),
    ("gdv_beyond_surface", "Length and punctuation removed", "#882255", "solid"),
    ("gdv_without_originals", "Without originals", "#88CCEE", "dashdot"),
)


def _grid(projection: Projection, factor: str) -> Figure:
    number = projection.paper_figures.get(factor)
    points = f"projections/{{view}}/{projection.name}/layer_{{layer}}.csv"
    return Figure(
        name=(f"fig{number}_" if number else "") + f"{projection.name}_{factor}",
        caption=f"{projection.label} of each layer, by {{{factor}}}.",
        function="figures.grid:draw_grid",
        reads=("corpus.jsonl", "gdv.csv", "projections.csv", points),
        options={"space": projection.name, "label": projection.label, "factor": factor},
        paper=number is not None,
    )


FIGURES = (
    *(
        _grid(projection, factor)
        for projection in PROJECTIONS
        for factor in ("author", "narrative")
    ),
    Figure(
        name="fig5_gdv",
        caption="The GDV by layer, in the full space and each projection. Lower is more clustered.",
        function="figures.trends:draw_trends",
        reads=("gdv.csv", "projections.csv"),
        options={"projections": [(each.name, each.label) for each in PROJECTIONS]},
        paper=True,
    ),
    Figure(
        name="fig6_evidence",
        caption="The full-space GDV and a linear probe's accuracy, with intervals and controls.",
        function="figures.evidence:draw_evidence",
        reads=("evidence.csv", "controls.csv"),
        options={
            "variants": GDV_VARIANTS,
            "controls": [(c.name, c.label, c.colour) for c in CONTROLS],
        },
    ),
    Figure(
        name="fig7_variance",
        caption="The variance due to {narrative}, {author}, their interaction and repeats.",
        function="figures.variance:draw_variance",
        reads=("evidence.csv",),
    ),
    Figure(
        name="fig8_fidelity",
        caption="How often a probe fitted on real works names the imitated author.",
        function="figures.fidelity:draw_fidelity",
        reads=("fidelity.csv",),
        needs="reference",
    ),
    Figure(
        name="comparison",
        caption="Every encoder and pooling, by relative depth.",
        function="figures.comparison:draw_comparison",
        reads=("evidence.csv",),
        per_view=False,
    ),
)


def figures_of(config: Mapping[str, Any]) -> dict[str, Figure]:
    """The figures that a study has, by name."""
    return {each.name: each for each in FIGURES if not each.needs or config.get(each.needs)}
