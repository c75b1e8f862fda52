"""Snakemake's command line, in a fork of a process that has imported Snakemake already.

Those imports take about half of a short run. Our own package is not among them, so each run still
imports it anew, from the code of its own study.
"""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "pytest",  # a fork imports the main script again
        "snakemake.cli",
        "snakemake.report.html_reporter",
        "snakemake_executor_plugin_slurm",
        "smart_open",
    ]
)


def _main(command, folder, environment, output):
    from snakemake.cli import main

    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), stream)
    sys.argv = list(map(str, command))
    sys.dont_write_bytecode = False
    main()


def run_forked(command, folder, environment, timeout):
    """The exit status, and all that was printed."""
    with tempfile.NamedTemporaryFile() as output:
        process = _FORKS.Process(target=_main, args=(command, folder, environment, output.name))
        process.start()
        try:
            process.join(timeout)
            assert process.exitcode is not None, "the run did not end"
        finally:
            process.kill()
        return process.exitcode, Path(output.name).read_text()
