"""A study's folder of results. Notebooks, figures and the report all read it through this class."""

import copy
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from narrative_layers.files import slug
from narrative_layers.formats.corpus import FACTORS, read_corpus
from narrative_layers.formats.keys import GIVEN, Names, ViewKey
from narrative_layers.formats.points import read_points
from narrative_layers.formats.tables import read_table, views_in


class Results:
    def __init__(self, folder: Path, names: Names, inputs: Collection[Path] | None = None) -> None:
        """A job passes its `inputs`, and can then read no other file, which might be stale."""
        self.folder, self.names, self._inputs = folder, names, inputs
        self._view: ViewKey | None = None
        self.group: str | None = None  # None for all groups' rows, and "" for all texts together
        self._whole_tables: dict[str, pd.DataFrame] = {}
        self._narrowed_tables: dict[tuple[str, str | None, str], pd.DataFrame] = {}

    def of(self, view: ViewKey, group: str | None = "") -> Self:
        """The results of one encoder and pooling alone, for all texts together or for one group."""
        _ = self.nested  # so that all copies share one reading of the corpus
        narrowed = copy.copy(self)
        narrowed._view, narrowed.group = view, group
        return narrowed

    def _file(self, name: str) -> Path:
        path = self.folder / name
        if self._inputs is not None and path not in self._inputs:
            raise LookupError(f"{name} is not an input of this job: add it to the figure's `reads`")
        if not path.exists():
            raise FileNotFoundError(f"This study has no {path}. Has its default target been run?")
        return path

    def _table(self, name: str) -> pd.DataFrame:
        """The rows of this encoder, pooling and group. Each file is read and narrowed once."""
        if name not in self._whole_tables:
            self._whole_tables[name] = read_table(self._file(f"{name}.csv"))
        key = (name, self.group, str(self._view))
        if key not in self._narrowed_tables:
            table = self._whole_tables[name]
            if self.group is not None and "group" in table:
                table = table[table["group"] == self.group]
            if self._view and "encoder" in table:
                encoder, pooling = self._view["encoder"], self._view["pooling"]
                own = (table["encoder"] == encoder) & (table["pooling"] == pooling)
                table = table[own | (table["encoder"] == "")]  # a control needs no encoder
            self._narrowed_tables[key] = table.reset_index(drop=True)
        return self._narrowed_tables[key].copy()

    @cached_property
    def texts(self) -> pd.DataFrame:
        """A row for each text, in the order of the vectors and points."""
        corpus = read_corpus(self._file("corpus.jsonl"))
        return pd.DataFrame([{"id": text.id, **vars(text)} for text in corpus])

    @cached_property
    def nested(self) -> bool:
        """Whether most cells are works, which are narratives that have only one author."""
        narratives = self.texts.drop_duplicates(list(FACTORS))["narrative"]  # one for each cell
        return bool(narratives.duplicated(keep=False).mean() < 0.5)

    @property
    def whole(self) -> Self:
        """These results again with every encoder, pooling and group."""
        widened = copy.copy(self)
        widened._view = widened.group = None
        return widened

    @property
    def group_names(self) -> list[str]:
        """The values of the setting `by`."""
        return [name for name in self.texts["group"].unique() if name]

    @property
    def texts_in_group(self) -> pd.DataFrame:
        return self.texts[self.texts["group"] == self.group] if self.group else self.texts

    def word(self, factor: str) -> str:
        """What this study calls a factor, such as "translator" for the author, or its groups."""
        if factor == "group":
            return str(self.names["by"])
        return "work" if factor == "narrative" and self.nested else self.names["factors"][factor]

    @property
    def factor_words(self) -> dict[str, str]:
        return {factor: self.word(factor) for factor in FACTORS}

    def title(self, factor: str, label: str) -> str:
        """What readers see in place of a narrative's or author's label."""
        return self.names["classes"].get(factor, {}).get(label, label)

    def titles(self, factor: str, labels: Iterable[str] | None = None) -> list[str]:
        """Of these labels, or else of all that the texts have."""
        labels = self.texts[factor].unique() if labels is None else labels
        return [self.title(factor, label) for label in labels]

    def encoder_name(self, encoder: str) -> str:
        return self.names["encoders"].get(encoder, encoder)

    def view_name(self, *, with_group: bool = True) -> str:
        view = self.view()
        name = self.encoder_name(view["encoder"])
        name += "" if view["pooling"] == GIVEN else f", {view['pooling']} pooling"
        return f"{self.names['by']} {self.group}, {name}" if self.group and with_group else name

    @property
    def subject(self) -> str:
        """What a chart calls the vectors, beside the controls."""
        return "The given vectors" if self.view()["pooling"] == GIVEN else "Language model"

    def is_approximate(self, space: str) -> bool:
        return bool(self.projections["approximate"][self.projections["space"] == space].any())

    @property
    def confidence(self) -> str:
        return f"{self.names['confidence'] * 100:g}%"

    @property
    def gdv(self) -> pd.DataFrame:
        return self._table("gdv")

    @property
    def projections(self) -> pd.DataFrame:
        return self._table("projections")

    @property
    def evidence(self) -> pd.DataFrame:
        return self._table("evidence")

    @property
    def controls(self) -> pd.DataFrame:
        return self._table("controls")

    @property
    def contrasts(self) -> pd.DataFrame:
        return self._table("contrasts")

    @property
    def confusion(self) -> pd.DataFrame:
        return self._table("confusion")

    @property
    def attributions(self) -> pd.DataFrame:
        return self._table("attributions")

    @property
    def predictions(self) -> pd.DataFrame:
        return self._table("predictions")

    @property
    def units(self) -> pd.DataFrame:
        return self._table("units")

    @property
    def lengths(self) -> pd.DataFrame:
        return self._table("lengths")

    @property
    def works(self) -> pd.DataFrame:
        return self._table("works")

    @property
    def words(self) -> pd.DataFrame:
        return self._table("words")

    @property
    def groups(self) -> pd.DataFrame:
        """Only in a study with `by` or `rewriters`."""
        return self._table("groups")

    @property
    def quality(self) -> pd.DataFrame:
        return self._table("quality")

    @property
    def fidelity(self) -> pd.DataFrame:
        """Only in a study with a `reference`."""
        return self._table("fidelity")

    def view(self, encoder: str | None = None, pooling: str | None = None) -> ViewKey:
        """The one encoder and pooling meant. Either may be left out where there is no choice."""
        views = [self._view] if self._view else views_in(self.gdv)
        found = [
            v for v in views if encoder in (None, v["encoder"]) and pooling in (None, v["pooling"])
        ]
        if len(found) != 1:
            choices = "; ".join(
                f"encoder={v['encoder']!r}, pooling={v['pooling']!r}" for v in views
            )
            raise ValueError(f"Name one encoder and pooling of this study: {choices}")
        return found[0]

    def _layer_file(self, kind: str, view: ViewKey, end: str, layer: int) -> Path:
        name = f"{kind}/{slug(view['encoder'])}/{view['pooling']}/{end}".format(layer=layer)
        try:
            return self._file(name)
        except FileNotFoundError:
            table = self.of(view).gdv
            raise ValueError(
                f"This study has no {name}. Its layers run from 0 to {table['layer'].max()}, and "
                f"its projections are {', '.join(table['space'].unique()[1:])}."
            ) from None

    def embeddings(
        self, layer: int, encoder: str | None = None, pooling: str | None = None
    ) -> NDArray[np.float32]:
        """Texts x dimensions. Layer 0 is the embedding layer."""
        from narrative_layers.formats.layers import read_layer  # few jobs need h5py

        path = self._layer_file(
            "embeddings", self.view(encoder, pooling), "layer_{layer:02d}.h5", layer
        )
        return read_layer(path, self.texts["id"].tolist())[1]

    def points(
        self, space: str, layer: int, encoder: str | None = None, pooling: str | None = None
    ) -> NDArray[np.float64]:
        """Texts x 2, in a projection such as "pca"."""
        end = f"{space}/layer_{{layer:02d}}.csv"
        path = self._layer_file("projections", self.view(encoder, pooling), end, layer)
        return read_points(path, self.texts["id"].tolist())
