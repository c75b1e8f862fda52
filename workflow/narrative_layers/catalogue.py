"""Every projection, control, ablation and figure, declared once; see docs/extending.md.

Paths, clean-up, tables and the report follow from these declarations. A job is given only the
declaration that it needs, so adding one reruns no unrelated job. Functions are named as
"module:function" within this package, and are imported only by the jobs that call them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from narrative_layers.config import Config
from narrative_layers.formats.keys import names_in

_LINES = "figures.lines:draw_charts"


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
    function: str  # (texts, **settings) -> evidence.probe.Features
    settings: Mapping[str, Any] = field(default_factory=dict)
    lexical: bool = False  # the report compares the encoder with the best of these
    counts: str = ""  # what it counts, in plain words


@dataclass(frozen=True)
class Ablation:
    """A control that is embedded like the study itself, with one thing taken away."""

    name: str  # in controls.csv
    label: str
    colour: str
    removes: str  # for the report
    method: str  # for the methods paragraph
    # (texts, **settings) -> corpus.ablations.Altered. None alters the weights, not the texts.
    function: str | None
    settings: Callable[[Config], Mapping[str, Any]] = lambda config: {}


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str  # {narrative} and {author} stand for what this study calls its two factors
    function: str  # (results, style, **options) -> matplotlib.figure.Figure
    reads: tuple[str, ...]  # files besides corpus.jsonl; their names may hold {view} and {layer}
    options: Mapping[str, Any] = field(default_factory=dict)
    paper: bool = False  # whether the target `paper` draws it
    per_view: bool = True  # one for each encoder and pooling, or else one for the whole study
    applies: Callable[[Mapping[str, Any]], Any] = lambda config: True  # whether a study has it

    @property
    def is_chart(self) -> bool:
        """Whether figures/charts.py describes it, so that the report can draw it too."""
        return self.function == _LINES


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

CONTROLS = (
    Control(
        name="words",
        label="Word TF-IDF",
        colour="#117733",
        method="TF-IDF of lower-cased words",
        function="evidence.controls:word_features",
        lexical=True,
        counts="words",
    ),
    Control(
        name="characters",
        label="Character n-grams",
        colour="#AA4499",
        method="TF-IDF of cased character 2- to 4-grams",
        function="evidence.controls:character_features",
        lexical=True,
        counts="runs of characters",
    ),
    Control(
        name="delta",
        label="Cosine Delta",
        colour="#332288",
        method="cosine Delta (Evert et al. 2017) on the {most_frequent} most frequent words, "
        "z-scored over the training cells, against each class's mean",
        function="evidence.delta:delta_features",
        settings={"most_frequent": 300},
        lexical=True,
        counts="the commonest words (cosine Delta)",
    ),
    Control(
        name="length",
        label="Text length",
        colour="#85851F",
        method="the logarithms of the word and character counts",
        function="evidence.controls:length_features",
    ),
)

ABLATIONS = (
    Ablation(
        name="shuffled",
        label="Shuffled words",
        colour="#332288",
        removes="the order of the words",
        method="the words of each text in a seeded random order",
        function="corpus.ablations:shuffled",
        settings=lambda config: {"seed": config.seed},
    ),
    Ablation(
        name="unpunctuated",
        label="No punctuation",
        colour="#AA4499",
        removes="punctuation, capitals and line breaks",
        method="each text in lower case, without punctuation and line breaks",
        function="corpus.ablations:unpunctuated",
    ),
    Ablation(
        name="nameless",
        label="Names masked",
        colour="#117733",
        removes="the proper names that have a capital inside a sentence somewhere",
        method="each text with X for every name, which is a word that the corpus has with a "
        "capital inside a sentence more often than in lower case",
        function="corpus.ablations:nameless",
    ),
    Ablation(
        name="function_words",
        label="Commonest words only",
        colour="#85851F",
        removes="all but the punctuation and the commonest words, and so most of the subject",
        method="each text with X for every word but the {kept} commonest, by their median rate "
        "over the narratives (after Stamatatos 2017)",
        function="corpus.ablations:function_words",
        settings=lambda config: {"kept": 100},
    ),
    Ablation(
        name="random weights",
        label="Random weights",
        colour="#777777",
        removes="all that the encoder has learned",
        method="each encoder with random weights",
        function=None,
    ),
)


def ablations_of(config: Mapping[str, Any]) -> list[Ablation]:
    """Those that a study has. The config in an older study's results may lack `ablations`."""
    chosen, untrained = config.get("ablations", []), config["evidence"]["random_weights"]
    return [each for each in ABLATIONS if (each.name in chosen if each.function else untrained)]


# The columns of evidence.csv that are drawn beside the GDV, with a label, colour and line style.
GDV_VARIANTS = (
    ("gdv_null", "Labels shuffled", "#777777", "dotted"),
    ("gdv_tested", "The balanced sample that was tested", "#882255", "dashed"),
    ("gdv_without_originals", "Without originals", "#3391D4", "dashdot"),
)


def _grid(projection: Projection, factor: str) -> Figure:
    number = projection.paper_figures.get(factor)
    points = f"projections/{{view}}/{projection.name}/layer_{{layer}}.csv"
    return Figure(
        name=(f"fig{number}_" if number else "") + f"{projection.name}_{factor}",
        caption=f"{projection.label} of each layer, by {{{factor}}}.",
        function="figures.grid:draw_grid",
        reads=("gdv.csv", "projections.csv", points),
        options={"space": projection.name, "label": projection.label, "factor": factor},
        paper=number is not None,
    )


_CONTROL_LOOKS = [(each.name, each.label, each.colour) for each in CONTROLS]

FIGURES = (
    *(
        _grid(projection, factor)
        for projection in PROJECTIONS
        for factor in ("author", "narrative")
    ),
    Figure(
        name="fig5_gdv",
        caption=(
            "The GDV by layer, in the full vectors and each projection. Lower is more clustered."
        ),
        function=_LINES,
        reads=("gdv.csv", "projections.csv"),
        options={
            "kind": "clustering",
            "title": "Clustering by layer",
            "projections": [(each.name, each.label) for each in PROJECTIONS],
        },
        paper=True,
    ),
    Figure(
        name="fig6_evidence",
        caption="The GDV, a linear probe and the strength of style, with intervals and controls.",
        function=_LINES,
        reads=("evidence.csv", "controls.csv"),
        options={
            "kind": "evidence",
            "title": "Evidence",
            "variants": GDV_VARIANTS,
            "controls": _CONTROL_LOOKS,
        },
    ),
    Figure(
        name="fig7_variance",
        caption=(
            "How much of the vectors' spread is due to the {narrative}, to the {author}, and to "
            "the rest."
        ),
        function=_LINES,
        options={"kind": "variance", "title": "Sources of variance"},
        reads=("evidence.csv",),
    ),
    Figure(
        name="fig8_fidelity",
        caption="How often a probe fitted on real works names the imitated author.",
        function=_LINES,
        options={"kind": "fidelity", "title": "A probe fitted on real works"},
        reads=("fidelity.csv",),
        applies=lambda config: config.get("reference"),
    ),
    Figure(
        name="confusion",
        caption="To which {author} the probe gives each {author}'s texts.",
        function="figures.confusion:draw_confusion",
        reads=("confusion.csv",),
    ),
    Figure(
        name="localisation",
        caption="How far each factor is held by a few units, beside randomly rotated vectors.",
        function=_LINES,
        options={"kind": "localisation", "title": "Localisation"},
        reads=("evidence.csv",),
    ),
    Figure(
        name="ablations",
        caption="Every measure with one thing taken away from the texts or the encoder.",
        function=_LINES,
        reads=("evidence.csv", "controls.csv"),
        options={
            "kind": "ablations",
            "title": "Ablations",
            "ablations": [(each.name, each.label, each.colour) for each in ABLATIONS],
        },
        applies=ablations_of,
    ),
    Figure(
        name="comparison",
        caption="Every encoder and pooling, with intervals.",
        function=_LINES,
        reads=("evidence.csv",),
        options={"kind": "comparison", "title": "Encoders and poolings"},
        per_view=False,
    ),
    Figure(
        name="groups",
        caption="Each group of texts, with intervals.",
        function=_LINES,
        reads=("evidence.csv",),
        options={"kind": "groups", "title": "By {by}"},
        applies=lambda config: names_in(config)["by"],
    ),
    Figure(
        name="lengths",
        caption="How often the {author} is named, as more passages are taken together.",
        function=_LINES,
        reads=("lengths.csv",),
        options={
            "kind": "lengths",
            "title": "From passages to whole works",
            "controls": _CONTROL_LOOKS,
        },
        applies=lambda config: config["corpus"],
    ),
)


def figures_of(config: Mapping[str, Any]) -> dict[str, Figure]:
    """The figures that a study has, by name."""
    return {each.name: each for each in FIGURES if each.applies(config)}
