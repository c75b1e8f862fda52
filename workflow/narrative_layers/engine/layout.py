"""Which jobs and files a study has, and what each job is told about itself."""

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from snakemake.iocontainers import Wildcards

from narrative_layers.catalogue import (
    CONTROLS,
    FIGURES,
    PROJECTIONS,
    Ablation,
    ablations_of,
    figures_of,
)
from narrative_layers.config import Config
from narrative_layers.corpus.inputs import input_digest
from narrative_layers.embed.encoders import Encoder, resolve_encoders
from narrative_layers.engine.calls import function
from narrative_layers.engine.code_hash import code_hash
from narrative_layers.errors import UserError
from narrative_layers.files import slug
from narrative_layers.formats.keys import GIVEN, TABLES, LayerKey, ViewKey, is_vector_file

_OF_THE_PAPER = ("corpus.jsonl", "gdv.csv", "projections.csv", "provenance.json")


@dataclass(frozen=True)
class Model:
    """One run of an encoder over one set of texts."""

    encoder: Encoder
    corpus: str = "<results>/corpus.jsonl"
    ablation: Ablation | None = None

    @property
    def random_weights(self) -> bool:
        return self.ablation is not None and self.ablation.function is None


class View(NamedTuple):
    """A model's vectors under one pooling. In a path, it is the wildcard MODEL/POOLING."""

    model: str
    pooling: str

    def __str__(self) -> str:
        return f"{self.model}/{self.pooling}"

    @classmethod
    def of(cls, wildcards: Wildcards) -> Self:
        return cls(*wildcards.view.split("/"))


class Layout:
    """A *model* is named by its folder.

    Ablations and the reference are embedded like the study itself, in folders such as
    ENCODER~random. No encoder's own folder has a ~ in its name.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        pins = Path(config.store).expanduser() / "encoders"
        self.encoders = resolve_encoders(config.encoders, config.poolings, pins)
        self.models = {name: Model(encoder) for name, encoder in self.encoders.items()}
        self.vector_files = {n: e for n, e in self.encoders.items() if is_vector_file(e.name)}
        self.ablations = {each.name: each for each in ablations_of(config.model_dump())}
        for name, ablation in self.ablations.items():
            if ablation.function:
                altered = f"<results>/ablations/{name}.jsonl"
                self._add_models(name, ablation=ablation, corpus=altered)
            else:
                self._add_models("random", ablation=ablation)
        self.views = self.views_of(self.encoders)
        self.view_order = " ".join(map(str, self.views))  # Snakemake ignores the order of inputs
        self.ablated_views = self.views_of(m for m in self.models if self.models[m].ablation)
        if config.reference:
            self._add_models("reference", corpus="<results>/reference.jsonl")
        self.all_views = self.views_of(self.models)
        self.projections = {projection.name: projection for projection in PROJECTIONS}
        self.controls = {control.name: control for control in CONTROLS}
        self.tables = [f"<results>/{name}.csv" for name in TABLES]
        if config.reference:
            self.tables += ["<results>/fidelity.csv", "<results>/reference-cleaning.csv"]
        if config.names()["by"]:
            self.tables.append("<results>/groups.csv")
        if config.corpus:
            self.tables.append("<results>/cleaning.csv")
        self.figures = figures_of(config.model_dump())
        # Inputs count by their content, so that a fresh checkout or a touched file reruns nothing.
        self.input_hashes = {name: input_digest(config, name) for name in config.input_files()}
        self._check_figure_layers()

    def _add_models(self, suffix: str, **changes: Any) -> None:
        self.models |= {
            f"{name}~{suffix}": Model(encoder, **changes)
            for name, encoder in self.encoders.items()
            if name not in self.vector_files  # there is no model to give other texts to
        }

    def _check_figure_layers(self) -> None:
        chosen, depths = self.config.figures.layers, [e.layers for e in self.encoders.values()]
        if chosen and (max(chosen) >= max(depths) or min(chosen) >= min(depths)):
            last = ", ".join(f"{e.name} ends at {e.layers - 1}" for e in self.encoders.values())
            raise UserError(f"figures.layers: choose layers that the encoders have ({last}).")

    def views_of(self, models: Iterable[str]) -> list[View]:
        return [
            View(model, pooling)
            for model in models
            for pooling in ([GIVEN] if model in self.vector_files else self.config.poolings)
        ]

    def each_layer(self, pattern: str, views: Iterable[View]) -> list[str]:
        """The pattern for each layer of these views, and each projection if it has {method}."""
        methods = self.projections if "{method}" in pattern else [None]
        paths = (
            str(pattern).format(view=view, layer=f"{layer:02d}", method=method)
            for method in methods
            for view in views
            for layer in range(self.models[view.model].encoder.layers)
        )
        return list(dict.fromkeys(paths))

    def own_layers(self, pattern: str) -> Callable[[Wildcards], list[str]]:
        return lambda wildcards: self.each_layer(pattern, [View.of(wildcards)])

    def figure_files(self, *, paper_only: bool = False) -> list[str]:
        return [
            f"<results>/figures/{folder}{figure.name}.{suffix}"
            for figure in self.figures.values()
            if figure.paper or not paper_only
            for folder in ([f"{view}/" for view in self.views] if figure.per_view else [""])
            for suffix in ("png", "pdf")
        ]

    def outputs(self, *, paper_only: bool = False) -> list[str]:
        """Every file that docs/outputs.md promises. A target asks for each of them, because
        Snakemake does not miss a deleted file as long as all that was made from it is there."""
        models = self.encoders if paper_only else self.models
        of_the_paper = [
            *(f"<results>/{name}" for name in _OF_THE_PAPER),
            *(f"<results>/embeddings/{model}/embedding.json" for model in models),
            *self.each_layer("<results>/embeddings/{view}/layer_{layer}.h5", self.views_of(models)),
            *self.each_layer("<results>/projections/{view}/{method}/layer_{layer}.csv", self.views),
            *self.figure_files(paper_only=paper_only),
        ]
        if paper_only:
            return of_the_paper
        texts = [model.corpus for model in self.models.values()]
        return list(dict.fromkeys([*of_the_paper, *texts, *self.tables, "<results>/report.html"]))

    def constraints(self) -> dict[str, str]:
        """The values that each wildcard can take."""
        values: dict[str, Iterable[str]] = {
            "view": map(str, self.all_views),
            "method": self.projections,
            "figure": [f.name for f in FIGURES],
        }
        return {name: "|".join(map(re.escape, each)) for name, each in values.items()}

    def view_key(self, wildcards: Wildcards) -> ViewKey | None:
        """None for a job on the whole study."""
        if wildcards.get("view") is None:
            return None
        model, pooling = View.of(wildcards)
        return {"encoder": self.models[model].encoder.name, "pooling": pooling}

    def layer_key(self, wildcards: Wildcards) -> LayerKey:
        view = self.view_key(wildcards)
        assert view
        return {**view, "layer": int(wildcards.layer)}

    def layer_control(self, wildcards: Wildcards) -> str | None:
        ablation = self.models[View.of(wildcards).model].ablation
        return ablation.name if ablation else None

    def alteration(self, wildcards: Wildcards) -> dict[str, str]:
        """One more input, for a layer of altered texts."""
        name = self.layer_control(wildcards)
        altered = name and self.ablations[name].function
        return {"alteration": f"<results>/work/ablate/{name}.json"} if altered else {}

    def altering(self, wildcards: Wildcards) -> dict[str, Any]:
        ablation = self.ablations[wildcards.ablation]
        return function(str(ablation.function), ablation.settings(self.config))

    def reference_layer(self, wildcards: Wildcards) -> str:
        model, pooling = View.of(wildcards)
        view = View(f"{model}~reference", pooling)
        return f"<results>/embeddings/{view}/layer_{wildcards.layer}.h5"

    def content_of(self, source: str) -> str:
        """The hash of a table or folder, and of the metadata that may describe it."""
        return "".join(self.input_hashes[name] for name in (source, self.config.metadata) if name)

    def weights(self, model: str) -> str:
        return f"<results>/work/weights/encoders/{slug(self.models[model].encoder.source)}.json"

    def _local_rewriters(self) -> dict[str, str]:
        rewriters = self.config.each_rewriter.values()
        return {slug(each.model): each.model for each in rewriters if not each.base_url}

    def rewriter_weights(self) -> list[str]:
        return [f"<results>/work/weights/rewriter/{name}.json" for name in self._local_rewriters()]

    def download(self, wildcards: Wildcards) -> dict[str, str]:
        if wildcards.role == "rewriter":
            return {"model": self._local_rewriters()[wildcards.model], "setting": "rewriter.model"}
        sources = {slug(encoder.source): encoder.source for encoder in self.encoders.values()}
        return {"model": sources[wildcards.model], "setting": "encoders"}

    def embedding(self, model: str) -> dict[str, Any]:
        chosen = {"poolings", "precision", "max_length", "store", "gpu"}
        return self.config.model_dump(include=chosen) | {
            "encoder": asdict(self.models[model].encoder),
            "prefix": self.config.prefix.get(self.models[model].encoder.name),
            "random_seed": self.config.seed if self.models[model].random_weights else None,
            "code": code_hash("embed.model"),
        }

    def evidence_settings(self) -> dict[str, Any]:
        settings = self.config.evidence.model_dump(exclude={"random_weights"})
        return settings | {"seed": self.config.seed}

    def projection(self, wildcards: Wildcards) -> dict[str, Any]:
        projection = self.projections[wildcards.method]
        return function(projection.function, projection.settings(self.config))

    def features(self, control: str) -> dict[str, Any]:
        return function(self.controls[control].function, self.controls[control].settings)

    def control(self, wildcards: Wildcards) -> dict[str, Any]:
        return self.features(wildcards.control)

    def drawing(self, wildcards: Wildcards) -> dict[str, Any]:
        figure = self.figures[wildcards.figure]
        return function(figure.function, figure.options)

    def figure_settings(self, results: Path) -> dict[str, Any]:
        style = self.config.figures.model_dump()
        return {"folder": str(results), "style": style, "names": self.config.names()}

    def figure_inputs(self, wildcards: Wildcards) -> list[str]:
        views = [View.of(wildcards)] if wildcards.get("view") else self.views
        reads = ("corpus.jsonl", *self.figures[wildcards.figure].reads)
        return [path for name in reads for path in self.each_layer(f"<results>/{name}", views)]

    def caption(self, wildcards: Wildcards) -> str:
        return self.figures[wildcards.figure].caption.format(**self.config.names()["factors"])

    def figure_category(self, wildcards: Wildcards) -> str:
        return "The paper's figures" if self.figures[wildcards.figure].paper else "Evidence"
