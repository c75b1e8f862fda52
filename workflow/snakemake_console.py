"""A readable console for a run of a thousand jobs. .snakemake/log still gets every line."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from narrative_layers.errors import UserError

_CHATTER = (LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED, LogEvent.PROGRESS, LogEvent.GROUP_INFO)
_shown: set[str] = set()
_lock = threading.Lock()


class ExplainedError(Exception):
    """Fails a job whose cause is already on the console."""


def _say_once(message: str) -> None:
    with _lock:
        if message not in _shown:
            _shown.add(message)
            print(message, file=sys.stderr, flush=True)


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """While the Snakefile is read, a user's error ends the run with its message alone."""
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")


@contextmanager
def explaining_once() -> Iterator[None]:
    """In a `run:` job, a user's error is shown once, however many jobs it fails."""
    try:
        yield
    except UserError as error:
        _say_once(f"Error: {error}")
        raise ExplainedError from None


def _keep(record: logging.LogRecord) -> bool:
    event, message = getattr(record, "event", None), str(record.msg)
    if event == LogEvent.JOB_INFO:
        _say_once(f"Running {record.__dict__['rule_name']}")
        return False
    if event == LogEvent.JOB_ERROR:
        rule, logs = record.__dict__["rule_name"], record.__dict__["log"]
        where = "" if rule == "rewrite" else f": see {', '.join(logs)}"
        _say_once(f"Rule {rule} failed{where}. {record.__dict__.get('rule_msg') or ''}".strip())
        return False
    if event == LogEvent.ERROR:
        return "ExplainedError" not in message and "NARRATIVE_LAYERS_JOB" not in message
    return event not in _CHATTER and not message.startswith("Select jobs")


def condense_console() -> None:
    """One line for each rule in place of a paragraph for each job, unless --verbose is given."""
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler" and not logger.isEnabledFor(logging.DEBUG):
            handler.addFilter(_keep)


def set_on_interrupt(stop: threading.Event) -> None:
    """Snakemake waits for its `run:` jobs when interrupted, so they have to hear of it."""
    if threading.current_thread() is not threading.main_thread():
        return
    previous = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def handle(number: int, frame: FrameType | None) -> None:
        stop.set()
        if callable(handler := previous[signal.Signals(number)]):
            handler(number, frame)

    for number in previous:
        signal.signal(number, handle)
