"""Keeps each line whole, where several threads and processes write to one console."""

import threading
from typing import Any, TextIO


class _Unfinished(threading.local):
    text = ""


class WholeLines:
    """A stream that holds each thread's text back until it ends a line or is flushed.

    `print` and Snakemake write a message and its line break separately, so another message could
    land between the two.
    """

    def __init__(self, stream: TextIO) -> None:
        self.stream, self._unfinished = stream, _Unfinished()

    def write(self, text: str) -> int:
        self._unfinished.text += text
        if text.endswith("\n"):
            self.flush()
        return len(text)

    def flush(self) -> None:
        text, self._unfinished.text = self._unfinished.text, ""
        if text:
            self.stream.write(text)
        self.stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)
