"""Run one library function as a job: job.py LOG, with lines of JSON settings and files on stdin."""

import gc
import importlib
import importlib.util
import json
import os
import sys
import time
import traceback
from pathlib import Path
from typing import Any


def _import_this_package() -> None:
    # By location, because under conda this interpreter is not the one that installed it.
    spec = importlib.util.spec_from_file_location(
        "narrative_layers", Path(__file__).with_name("__init__.py")
    )
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])


def _cap_threads() -> None:
    """`--cores 8` on two real cores must not start eight BLAS threads."""
    cpus = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for library in ("OMP", "OPENBLAS", "MKL"):
        variable = f"{library}_NUM_THREADS"
        os.environ[variable] = str(min(cpus, int(os.environ.get(variable, cpus))))


def _as_paths(value: Any) -> Any:
    return [Path(item) for item in value] if isinstance(value, list) else Path(value)


def main() -> int:
    gc.set_threshold(100_000)  # frequent collections slow the import of transformers
    _cap_threads()
    _import_this_package()
    from narrative_layers.errors import UserError

    log, settings = Path(sys.argv[1]), json.loads(sys.stdin.readline())
    module, _, function = settings["call"].rpartition(".")
    files = {name: _as_paths(value) for name, value in json.load(sys.stdin).items()}
    started = time.perf_counter()
    try:
        job = getattr(importlib.import_module(f"narrative_layers.{module}"), function)
        summary = job(**files, **settings["arguments"])
    except Exception as error:
        message = f"Error: {error}" if isinstance(error, UserError) else traceback.format_exc()
        log.write_text(message + "\n", encoding="utf-8")
        print(message, file=sys.stderr)
        return 1
    if summary:
        print(summary, file=sys.stderr)
    seconds = time.perf_counter() - started
    log.write_text(f"{summary or 'Done.'}\n{seconds:.2f} s\n", encoding="utf-8")
    return 0


if __name__ == "__main__":
    status = main()
    sys.stderr.flush()
    os._exit(status)  # every file is closed, and unloading torch takes half a second
