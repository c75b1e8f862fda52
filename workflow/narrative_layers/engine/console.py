"""A readable console for a run of a thousand jobs. .snakemake/log still gets every line."""

import logging
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from snakemake.workflow import Workflow
from snakemake_interface_logger_plugins.common import LogEvent

from narrative_layers.engine import internals
from narrative_layers.engine.failures import failure_in, is_first_to_say, remove_outputs
from narrative_layers.engine.lines import WholeLines
from narrative_layers.engine.submissions import PREFIX
from narrative_layers.errors import FULL_DISK, INTERRUPTED, NO_SPACE, advice_for, explain

_CHATTER = (
    *(LogEvent.WORKFLOW_STARTED, LogEvent.RESOURCES_INFO, LogEvent.PROGRESS),
    *(LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED, LogEvent.GROUP_INFO),
)
# Snakemake gives these routine lines no event to know them by.
_ROUTINE = re.compile(
    "Assuming unrestricted|Migrati|Building DAG|Using shell|Conda environments: ignored"
    "|Select jobs|Touching output|Complete log|Elapsed time|Cleaning up SLURM log"
)
_shown: set[str] = set()
_lock = threading.Lock()


class ExplainedError(Exception):
    """Fails a job whose cause is already on the console."""


def _is_new(message: str) -> bool:
    with _lock:
        new = message not in _shown
        _shown.add(message)
    return new


def _say_once(message: str) -> None:
    if _is_new(message):
        print(message, file=sys.stderr, flush=True)


def _say_error(message: str) -> None:
    if _is_new(message) and is_first_to_say(message):
        print(message, file=sys.stderr, flush=True)


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """While the rules are read, an error that the user can fix ends the run with its message."""
    try:
        yield
    except Exception as error:
        if advice := advice_for(error):
            sys.exit(advice)
        raise


@contextmanager
def explaining_once(log: str, outputs: Iterable[str] = ()) -> Iterator[None]:
    """In a `run:` job, an error is shown once, however many jobs it fails. So is Ctrl-C."""
    try:
        yield
    except Exception as error:
        remove_outputs(outputs)
        message = INTERRUPTED if str(error) == INTERRUPTED else explain(error)
        _say_error(message)
        with suppress(OSError):  # the disk may be full
            Path(log).write_text(f"{message}\n", encoding="utf-8")
        raise ExplainedError from None


def _describe_failed_group(fields: dict[str, Any]) -> str:
    """What a submitted job prints stays on its node, so the cause is read from the jobs' logs."""
    failed = f"Submission {fields['groupid']} failed"
    if not fields["aux_logs"]:
        return f"{failed} to start. Check the profile's partition and account, and their limits."
    failed += f": see {fields['aux_logs'][0]}"
    for job in fields["job_error_info"]:
        for log in job["log"]:
            if cause := failure_in(Path(log)):
                return f"{failed}\nRule {job['rule_name']} failed: see {log}\n{cause}"
    return f"{failed}\nNo job left an error, so it may have run out of time or memory."


def _describe_start(workflow: Workflow, jobs: int) -> str:
    log = internals.log_file(workflow)
    return f"Jobs to run: {jobs:,}." + (f" Full log: {os.path.relpath(log)}" if log else "")


def _describe_end(workflow: Workflow, results: Path) -> str:
    """Only what this run has brought up to date: an older report may be of other settings."""
    if internals.covers_file(workflow, answer := results / "work/answer.txt") and answer.exists():
        return f"\n{answer.read_text(encoding='utf-8')}Report: {results / 'report.html'}"
    return f"Results: {results}" if internals.covers_file(workflow, results / "gdv.csv") else ""


def condense_console(workflow: Workflow, results: Path, interrupted: threading.Event) -> None:
    """Show one line for each rule, in place of a paragraph for each job, and then the answer."""
    # Our jobs print their own errors, so Snakemake's account of a failed job only repeats them.
    # A workflow that uses this one as a module has other jobs too, which need that account.
    repeated = None if internals.is_module(workflow) else "RuleException"

    def keep(record: logging.LogRecord) -> bool:
        fields = record.__dict__
        event = fields.get("event")
        # Snakemake's own files fill the disk too. It passes on the system's error only as text.
        if any(f"[Errno {number}]" in record.getMessage() for number in NO_SPACE):
            _say_error(FULL_DISK)
            return False
        if interrupted.is_set() and record.levelno >= logging.ERROR:
            _say_once(INTERRUPTED)  # the jobs that it ended have not failed
            return False
        if event == LogEvent.RUN_INFO:
            _say_once(_describe_start(workflow, fields["stats"]["total"]))
            return False
        # `onsuccess` would not run in a module, or when there is nothing to do.
        idle = record.getMessage().startswith("Nothing to be done")
        if idle or (event == LogEvent.PROGRESS and fields["done"] == fields["total"]):
            lines = ["Nothing to be done." if idle else "", _describe_end(workflow, results)]
            for line in filter(None, lines):
                _say_once(line)
            return False
        if event == LogEvent.JOB_INFO:
            _say_once(f"Running {fields['rule_name']}")
            return False
        if event == LogEvent.GROUP_ERROR and fields["groupid"].startswith(PREFIX):
            _say_once(_describe_failed_group(fields))
            return False
        if event == LogEvent.JOB_ERROR and fields.get("indent") and repeated:
            return False  # Snakemake reports every job of a failed group as failed
        if event == LogEvent.JOB_ERROR:
            if _is_new(failed := f"Rule {fields['rule_name']} failed"):
                where = "".join(f": see {log}" for log in fields["log"][:1])
                _say_once(f"{failed}{where}. {fields.get('rule_msg') or ''}".strip())
            for log in fields["log"][:1] if internals.submits_to_cluster(workflow) else ():
                if cause := failure_in(Path(log)):
                    _say_error(cause)
            return False
        if event == LogEvent.ERROR and repeated and fields.get("exception") == repeated:
            return False
        if event is None:
            return not _ROUTINE.match(record.getMessage()) and _is_new(record.getMessage())
        return event not in _CHATTER

    # On a full disk, each line that Snakemake fails to log would print a traceback.
    logging.raiseExceptions = False
    for handler in internals.console_handlers(workflow):
        if isinstance(handler.stream, WholeLines):
            continue  # each `use rule` of a module reads the Snakefile again
        handler.addFilter(keep)
        handler.setStream(WholeLines(handler.stream))
        sys.stderr = WholeLines(sys.stderr)
