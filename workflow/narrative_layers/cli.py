"""`narrative-layers`: the workflow, run in the current folder."""

import json
import os
import shutil
import sys
from pathlib import Path

from narrative_layers import __version__
from narrative_layers.project import PROJECT

_EDITABLE = ("config", "resources/excerpts", "resources/prompts", "profiles/slurm")
HELP = """\
usage: narrative-layers [TARGET] --cores N [Snakemake's options]
       narrative-layers init | schema | --version | --help

Does a language model organise stories by what they tell, or by who tells them?
Runs a study in the current folder, and writes it to results/STUDY/.

targets:
  all       everything, with report.html (the default)
  paper     gdv.csv, the paper's five figures and the provenance
  plan      count the requests that are still needed, and make none
  preview   make one rewrite in each style, and print it under its excerpt
  record    add the study's replies to resources/recordings
  archive   one zip for a data repository, which reruns with no request

commands:
  init      copy the config, excerpts, prompts and SLURM profile here, to edit
  schema    print the config's JSON schema

examples:
  narrative-layers --cores 8
  narrative-layers --cores 8 --config corpus=texts.csv study=mine
  narrative-layers plan --cores 1 --configfile config/gpt4.yaml
  narrative-layers --profile profiles/slurm

Put a target before the options. config/README.md describes every setting, and
`snakemake --help` every other option.
"""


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


def schema() -> str:
    from narrative_layers.config import Config

    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | Config.model_json_schema(), indent=1)


def main() -> None:
    arguments = sys.argv[1:]
    if {"-h", "--help"} & set(arguments):
        print(HELP, end="")
    elif {"-v", "--version"} & set(arguments):
        print(f"narrative-layers {__version__}")
    elif arguments == ["init"]:
        init()
    elif arguments == ["schema"]:
        print(schema())
    else:
        snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(PROJECT / "Snakefile")]
        os.execv(sys.executable, snakemake + arguments)
