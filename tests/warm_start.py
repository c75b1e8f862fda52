"""Snakemake's command line, in a fork of a process that has imported the libraries already.

Those imports take most of a short run. Our own package is not among them, so each run still
imports it anew, from the code of its own study.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import warm_jobs

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["warm_libraries"])


def _main(command, folder, environment, scratch):
    from snakemake.cli import main

    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(os.open(scratch / "output", os.O_WRONLY | os.O_APPEND | os.O_CREAT), stream)
    sys.argv = list(map(str, command))
    sys.dont_write_bytecode = False
    warm_jobs.install(scratch)
    main()


def run_forked(command, folder, environment, timeout):
    """The exit status, and all that was printed."""
    with tempfile.TemporaryDirectory() as scratch:
        process = _FORKS.Process(target=_main, args=(command, folder, environment, Path(scratch)))
        process.start()
        try:
            process.join(timeout)
            assert process.exitcode is not None, "the run did not end"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        return process.exitcode, Path(scratch, "output").read_text()
