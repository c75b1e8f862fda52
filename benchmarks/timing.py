"""Timing calls and commands, and printing their ratios as a Markdown table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from narrative_layers.engine.tuning import tune_child_processes

HEADER = "| work | time | beside | time | ratio | remark |\n" + "| --- " * 6 + "|"
ROUNDS = 3


def timed[T](work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def in_turns[T](*works: Callable[[], T]) -> list[tuple[float, T]]:
    """Each work's median time and its result. Taking turns spreads a busy spell over them all."""
    rounds = [[timed(work) for work in works] for _ in range(ROUNDS)]
    return [(median(t for t, _ in runs), runs[0][1]) for runs in zip(*rounds, strict=True)]


def as_a_job[T](work: Callable[..., T], *arguments: Any) -> T:
    """In a new process with the jobs' allocator settings, which the peers then get too."""
    with patch.dict(os.environ), ProcessPoolExecutor(1, get_context("spawn")) as process:
        tune_child_processes()
        return process.submit(work, *arguments).result()


def command(folder: Path, *arguments: str | Path) -> float:
    folder.mkdir(exist_ok=True)
    seconds, done = timed(lambda: subprocess.run(arguments, cwd=folder, capture_output=True))
    if done.returncode:
        sys.exit(done.stderr.decode())
    return seconds


def speed_up(work: str, ours: float, peer: str, theirs: float, remark: str = "") -> None:
    _row(work, ours, peer, theirs, f"{_figure(theirs / ours)}x as fast", remark)


def share(work: str, ours: float, peer: str, theirs: float, remark: str = "") -> None:
    _row(work, ours, peer, theirs, f"{_figure(ours / theirs)}x the time", remark)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def _row(work: str, ours: float, peer: str, theirs: float, ratio: str, remark: str) -> None:
    cells = (work, f"{_figure(ours)} s", peer, f"{_figure(theirs)} s", ratio, remark)
    print(f"| {' | '.join(cells)} |", flush=True)
