"""Run one job: `runner.py LOG`, with its call and its files as JSON on stdin."""

import importlib.util
import io
import json
import os
import signal
import sys
import time
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TextIO, cast

FUNCTION = "$function"


class _Tee(io.TextIOBase):
    """What a job prints goes to both the console and its log."""

    def __init__(self, console: TextIO, log: Path) -> None:
        self.console, self.log = console, log

    def write(self, text: str) -> int:
        self.write_to_log(text)
        return self.console.write(text)

    def flush(self) -> None:
        self.console.flush()

    def write_to_log(self, text: str) -> None:
        # On a full disk, the message that says so must still reach the console.
        with suppress(OSError), self.log.open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)

    def isatty(self) -> bool:
        return self.console.isatty()

    def fileno(self) -> int:
        return self.console.fileno()


def _import_this_package() -> None:
    # By location, because under conda this interpreter is not the one that installed the package.
    source = Path(__file__).parents[1] / "__init__.py"
    spec = importlib.util.spec_from_file_location("narrative_layers", source)
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])


def _cap_threads(variables: Iterable[str]) -> None:
    """`--cores 8` on two real cores must not start eight BLAS threads."""
    cpus = os.process_cpu_count() or 1
    for variable in variables:
        os.environ[variable] = str(min(cpus, int(os.environ.get(variable, cpus))))


def _as_function(value: dict[str, Any]) -> Any:
    """Turn what calls.function described back into a function."""
    if FUNCTION not in value:
        return value
    return partial(resolve_name(f"narrative_layers.{value[FUNCTION]}"), **value["arguments"])


def _as_paths(value: Any) -> Any:
    return [Path(item) for item in value] if isinstance(value, list) else Path(value)


def _load(call: str) -> Any:
    return json.loads(call, object_hook=_as_function)


def run_job(call: str, files: str, log: str) -> int:
    import multiprocessing

    from narrative_layers.engine.failures import is_first_to_say, remove_outputs
    from narrative_layers.engine.lines import WholeLines
    from narrative_layers.errors import explain

    # A job starts no process, but a progress bar makes a lock for that case. With any other method
    # the lock needs a clean-up, which our quick exit skips, and Python warns of a leak.
    multiprocessing.set_start_method("fork", force=True)
    Path(log).unlink(missing_ok=True)
    sys.stdout = sys.stderr = output = _Tee(cast(TextIO, WholeLines(sys.stderr)), Path(log))

    def warn_once(message: Warning | str, *details: Any) -> None:
        text = f"Warning: {message}\n"
        (output.write if is_first_to_say(text) else output.write_to_log)(text)

    warnings.showwarning = warn_once  # type: ignore[assignment]
    started, paths = time.perf_counter(), json.loads(files)
    try:
        _load(call)(**{name: _as_paths(value) for name, value in paths["named"].items()})
    except Exception as error:
        remove_outputs(paths["outputs"])
        message = explain(error)
        (output.write if is_first_to_say(message) else output.write_to_log)(f"{message}\n")
        return 1
    output.write_to_log(f"Done in {time.perf_counter() - started:.2f} s\n")
    return 0


def main() -> int:
    # Ctrl-C ends a job at once. All that is stored is written whole or not at all.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _import_this_package()
    from narrative_layers.engine import fork_server, tuning

    tuning.collect_garbage_rarely()
    _cap_threads(fork_server.ONE_THREAD)
    if sys.argv[1] == "--serve":
        fork_server.serve(int(sys.argv[2]), _load, run_job)
        return 0
    os.dup2(3, 2)  # the console: see RUN_JOB in calls.py
    job = sys.stdin.readline(), sys.stdin.read(), sys.argv[1]
    status = fork_server.hand_over(*job)
    return run_job(*job) if status is None else status


if __name__ == "__main__":
    os._exit(main())  # every file is closed by now, and unloading torch takes half a second
