"""`narrative-layers`: the workflow, run in the current folder."""

import os
import shutil
import sys
from pathlib import Path

from narrative_layers.project import PROJECT

_EDITABLE = ("config", "resources/excerpts", "resources/prompts", "profiles/slurm")


def init() -> None:
    """Copy the files that users edit, keeping any that are already here."""
    for folder in _EDITABLE:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for source in sorted((PROJECT / folder).iterdir()):
            target = Path(folder) / source.name
            if target.exists():
                print(f"kept    {target}")
            else:
                shutil.copyfile(source, target)
                print(f"created {target}")
    print("Edit config/config.yaml, then run: narrative-layers --cores 8")


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["init"]:
        init()
        return
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(PROJECT / "Snakefile")]
    os.execv(sys.executable, snakemake + arguments)
