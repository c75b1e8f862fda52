"""A finished study, for notebooks."""

from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from narrative_layers.catalogue import figures_of
from narrative_layers.config import Figures
from narrative_layers.files import read_json
from narrative_layers.formats.keys import names_in
from narrative_layers.formats.origins import Provenance
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import views_in

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study(Results):
    """`texts`, `gdv`, `projections`, `evidence`, `controls` and `quality` are DataFrames."""

    def __init__(self, folder: Path, provenance: Provenance) -> None:
        super().__init__(folder, names_in(provenance["config"]))
        self.provenance = provenance

    def __repr__(self) -> str:
        views = "; ".join(f"{view['encoder']}, {view['pooling']}" for view in views_in(self.gdv))
        return f"<Study in {self.folder}: {len(self.texts):,} texts; {views}>"

    def figure(
        self, name: str, encoder: str | None = None, pooling: str | None = None, **style: Any
    ) -> "Figure":
        """Draw a figure, named like its file. `style` takes the config's `figures` settings."""
        from narrative_layers.figures.style import Style, render

        figures = figures_of(self.provenance["config"])
        if name not in figures:
            raise ValueError(
                f"This study has no figure {name!r}. Choose from {', '.join(figures)}."
            )
        figure = figures[name]
        results = self.of(self.view(encoder, pooling)) if figure.per_view else self
        settings = Figures(**self.provenance["config"]["figures"] | style)
        draw = resolve_name(f"narrative_layers.{figure.function}")
        return render(
            lambda *given: draw(*given, **figure.options), results, Style(**settings.model_dump())
        )


def load(folder: str | PathLike[str]) -> Study:
    """Open a folder such as results/paper."""
    path = Path(folder).expanduser().absolute()
    if not (path / "provenance.json").is_file():
        raise FileNotFoundError(
            f"{path} holds no finished study: it has no provenance.json. Give a folder such as "
            "results/paper, after running the workflow."
        )
    return Study(path, read_json(path / "provenance.json"))
