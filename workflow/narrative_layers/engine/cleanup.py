"""Remove the results that a study no longer has, which Snakemake would leave in place."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from narrative_layers.catalogue import ABLATIONS
from narrative_layers.engine.layout import Layout
from narrative_layers.formats.keys import GIVEN


def remove_stale(results: Path, layout: Layout, rewrites: Iterable[str]) -> None:
    """Remove the results of encoders, poolings, layers and rewrites that a study no longer has."""
    current = {*rewrites, *layout.outputs()}
    for name in (
        "reference.jsonl",
        "fidelity.csv",
        "groups.csv",
        "reference-cleaning.csv",
        "cleaning.csv",
    ):
        if f"<results>/{name}" not in current:
            (results / name).unlink(missing_ok=True)
    # Only names that the workflow writes: whatever else the user keeps there stays.
    view, names = f"[^/]+/(cls|mean|last|{GIVEN})", layout.constraints()
    ours = {
        "embeddings": rf"[^/]+/embedding\.json|{view}/layer_\d+\.h5",
        "projections": rf"{view}/({names['method']})/layer_\d+\.csv",
        "figures": rf"({view}/)?({names['figure']})\.(png|pdf)",
        "ablations": rf"({'|'.join(each.name for each in ABLATIONS)})\.jsonl",
        "rewrites": r"[^/]+/[^/]+/\d+(@[^/]+)?\.json",
    }
    for folder, pattern in ours.items():
        prefix = f"{(results / folder).as_posix()}/"
        for path in list((results / folder).rglob("*.*")):
            name = path.as_posix().removeprefix(prefix)
            if re.fullmatch(pattern, name) and f"<results>/{folder}/{name}" not in current:
                path.unlink()
                with suppress(OSError):  # stops at the first folder that is not empty
                    for parent in path.parents:
                        parent.rmdir()
