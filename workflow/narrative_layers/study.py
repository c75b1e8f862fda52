"""A finished study, for notebooks."""

import warnings
from functools import partial
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from narrative_layers.catalogue import figures_of
from narrative_layers.figures.settings import Style
from narrative_layers.files import read_json
from narrative_layers.formats.keys import names_in
from narrative_layers.formats.origins import Provenance
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import views_in

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study(Results):
    """`texts` and each table, such as `gdv` or `evidence`, are DataFrames."""

    def __init__(self, folder: Path, provenance: Provenance) -> None:
        super().__init__(folder, names_in(provenance["config"]))
        self.provenance = provenance

    def __repr__(self) -> str:
        views = "; ".join(f"{view['encoder']}, {view['pooling']}" for view in views_in(self.gdv))
        return f"<Study in {self.folder}: {len(self.texts):,} texts; {views}>"

    def _file(self, name: str) -> Path:
        path = super()._file(name)
        # A target such as `paper` leaves the other tables as they were.
        sources = [self.folder / "corpus.jsonl"]
        if name not in ("controls.csv", "words.csv"):  # which do not use the study's own vectors
            # A "~" in a folder's name marks vectors of other texts or weights, as in an ablation.
            embedded = self.folder.glob("embeddings/*/embedding.json")
            sources += [source for source in embedded if "~" not in source.parent.name]
        is_table = "/" not in name and path.suffix == ".csv"
        if is_table and path.stat().st_mtime < max(source.stat().st_mtime for source in sources):
            message = f"{path} is older than the texts or vectors. Run the default target."
            warnings.warn(message, stacklevel=4)
        return path

    def figure(
        self, name: str, encoder: str | None = None, pooling: str | None = None, **style: Any
    ) -> Figure:
        """Draw a figure, named like its file. `style` takes the config's `figures` settings."""
        from narrative_layers.figures.style import render

        figures = figures_of(self.provenance["config"])
        if name not in figures:
            raise ValueError(
                f"This study has no figure {name!r}. Choose from {', '.join(figures)}."
            )
        figure = figures[name]
        results = self.of(self.view(encoder, pooling)) if figure.per_view else self
        settings = Style(**self.provenance["config"]["figures"] | style)
        draw = resolve_name(f"narrative_layers.{figure.function}")
        if "prompts" not in self.provenance:  # this key's absence marks results too old to draw
            raise ValueError(
                "An earlier version made these results. Rerun the workflow to draw them."
            )
        return render(partial(draw, **figure.options), results, settings)


def load(folder: str | PathLike[str]) -> Study:
    """Open a folder such as results/paper."""
    path = Path(folder).expanduser().absolute()
    if not (path / "provenance.json").is_file():
        raise FileNotFoundError(
            f"{path} holds no finished study: it has no provenance.json. Give a folder such as "
            "results/paper, after running the workflow."
        )
    return Study(path, read_json(path / "provenance.json"))
