"""The versions of the software that shapes a study's results."""

import platform
from functools import cache
from importlib.metadata import version

from narrative_layers import __version__

_LIBRARIES = (
    *("snakemake", "torch", "transformers", "tokenizers", "regex", "lxml", "h5py"),
    *("numpy", "scipy", "pandas", "matplotlib", "plotly"),
)


@cache
def installed_versions() -> dict[str, str]:
    """Every job depends on these, so after an upgrade no result is kept from the old versions.
    That is what lets provenance.json give one list for the whole study."""
    ours = {"narrative-layers": __version__, "python": platform.python_version()}
    return ours | {library: version(library) for library in _LIBRARIES}
