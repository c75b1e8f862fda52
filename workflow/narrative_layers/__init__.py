"""Does a language model organise stories by what they tell, or by who tells them?

`load` opens a finished study. `gdv` and `measure` work on any vectors. See docs/python.md.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from narrative_layers.evidence.vectors import measure
    from narrative_layers.geometry.gdv import gdv
    from narrative_layers.study import Study, load

__version__ = "0.8.0"
__all__ = ["Study", "gdv", "load", "measure"]

_HOMES = {"Study": "study", "load": "study", "gdv": "geometry.gdv", "measure": "evidence.vectors"}


def __getattr__(name: str) -> Any:
    # Every job imports this package, so pandas and the rest are imported only on first use.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
