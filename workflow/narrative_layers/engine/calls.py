"""How a rule calls its job in narrative_layers.jobs. runner.py is the other end."""

import atexit
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.iocontainers import InputFiles, OutputFiles, Wildcards

from narrative_layers.engine import fork_server
from narrative_layers.engine.code_hash import code_hash
from narrative_layers.engine.runner import FUNCTION
from narrative_layers.engine.tuning import tune_child_processes
from narrative_layers.project import PROJECT
from narrative_layers.versions import installed_versions

CONDA_ENVIRONMENT = str(PROJECT / "envs/conda.yaml")
# While Python starts, it would answer Ctrl-C with a traceback. So its errors go to the log, until
# runner.py takes the console back from descriptor 3.
RUN_JOB = (
    r"printf '%s\n' {params.call:q} {params.files:q} | "
    'python -P "$NARRATIVE_LAYERS_RUNNER" {log:q} 3>&2 2>{log:q}'
)


@cache  # each `use rule` of a module reads the Snakefile again
def prepare_environment() -> None:
    """Locations go in variables, not in the command, so that moving the project reruns nothing."""
    # Jobs find this interpreter even if its environment is not activated. Conda's goes before it.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.getenv("PATH", "")])
    os.environ["NARRATIVE_LAYERS_RUNNER"] = str(Path(__file__).with_name("runner.py"))
    os.environ["NARRATIVE_LAYERS_SAID"] = said = tempfile.mkdtemp(prefix="narrative-layers-")
    atexit.register(shutil.rmtree, said, ignore_errors=True)
    tune_child_processes()
    fork_server.start(Path(os.environ["NARRATIVE_LAYERS_RUNNER"]))


def function(name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A function, named as "module:function", with its arguments and the hash of its code.

    As an argument of a job, it arrives there as a function that can be called.
    """
    return {FUNCTION: name, "code": code_hash(name.partition(":")[0]), "arguments": arguments}


def call(job: str, **arguments: Any) -> Callable[[Wildcards], str]:
    """All that a job depends on besides its files. An argument may be a function of the wildcards.

    This is one key-sorted string because Snakemake compares params as an unnamed set, so it would
    not notice two separate params swapping their values.
    """

    def describe(wildcards: Wildcards) -> str:
        values = {k: v(wildcards) if callable(v) else v for k, v in arguments.items()}
        described = function(f"jobs.{job}:run", values) | {"versions": installed_versions()}
        return json.dumps(described, sort_keys=True)

    return describe


def wildcard(name: str) -> Callable[[Wildcards], str]:
    """An argument of `call` that is the value of one wildcard."""
    return lambda wildcards: wildcards[name]


def files(wildcards: Wildcards, input: InputFiles, output: OutputFiles) -> str:
    """A job's inputs and outputs, by the names that they have in its rule."""
    return json.dumps(
        {"named": dict(input.items()) | dict(output.items()), "outputs": list(output)}
    )
