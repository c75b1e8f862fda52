"""Timing calls and commands, and printing their ratios."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from narrative_layers.project import PROJECT

T = TypeVar("T")
SNAKEMAKE = str(Path(sys.executable).with_name("snakemake"))


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def command(folder: Path, *arguments: str | Path) -> float:
    folder.mkdir(exist_ok=True)
    seconds, done = timed(lambda: subprocess.run(arguments, cwd=folder, capture_output=True))
    if done.returncode:
        sys.exit(done.stderr.decode())
    return seconds


def workflow(folder: Path, target: str, *config: str) -> float:
    options = ["--cores", "8", "--snakefile", str(PROJECT / "Snakefile")]
    return command(folder, SNAKEMAKE, target, *options, "--config", "study=timed", *config)


def speed_up(work: str, ours: float, peer: str, theirs: float, remark: str = "") -> None:
    _row(work, ours, peer, theirs, f"{theirs / ours:.2f}x as fast", remark)


def share(work: str, ours: float, peer: str, theirs: float, remark: str = "") -> None:
    _row(work, ours, peer, theirs, f"{ours / theirs:.2f} of the time", remark)


def _row(work: str, ours: float, peer: str, theirs: float, ratio: str, remark: str) -> None:
    print(f"| {work} | {ours:.3g} s | {peer} | {theirs:.3g} s | {ratio} | {remark} |", flush=True)
