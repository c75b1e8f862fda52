"""Memory and run time to ask a scheduler for. A second attempt asks for twice as much.

Snakemake calls these methods for a rule's resources. The coefficients are fitted to runs on one
core of an EPYC of 2021. A recent core takes half as long.
"""

import math
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

from snakemake.iocontainers import InputFiles, Wildcards

from narrative_layers.config import Config
from narrative_layers.files import read_json
from narrative_layers.formats.corpus import read_corpus

LEAST_MINUTES = 10
MARGIN = 1.8
START_SECONDS = 1.5  # of Python, for each job
CHARACTERS_A_TOKEN = 4
CORE_FLOPS = 8e10
GPU_FLOPS = {"float32": 1.5e13, "bfloat16": 1e14}  # from the data sheet of an A100
GPU_TOKENS_A_SECOND = 400  # of rewrites: a guess, at 60 replies and 150 ms a step
LOADED_MB_A_SECOND = 100  # from a shared disk


def minutes_to_ask(seconds: float) -> int:
    return max(LEAST_MINUTES, math.ceil(MARGIN * seconds / 60))


@dataclass(frozen=True)
class Size:
    texts: int = 0
    cells: int = 0
    characters: int = 0


@cache
def _measure(corpus: Path, _modified: int) -> Size:
    texts = read_corpus(corpus)
    cells = {(text.narrative, text.author) for text in texts}
    return Size(len(texts), len(cells), sum(len(text.text) for text in texts))


def _weights(input: InputFiles) -> tuple[float, float]:
    """The megabytes of the largest model's files, and its millions of parameters."""
    paths = [input.weights] if isinstance(input.weights, str) else input.weights
    if not (models := [read_json(Path(path)) for path in paths if Path(path).exists()]):
        return 0, 0
    weights = max(models, key=lambda model: model["megabytes"])
    size = 2 if "16" in weights.get("dtype", "") else 4  # a dry run may meet an older file
    return weights["megabytes"], weights["megabytes"] / size


def _layer_mb(input: InputFiles) -> float:
    """Zero for a job that reads no vectors, or before they exist."""
    path = Path(next((name for name in input if name.endswith(".h5")), ""))
    return path.stat().st_size / 1e6 if path.is_file() else 0


@dataclass(frozen=True)
class Sizing:
    config: Config
    corpora: tuple[Path, ...]  # the study's texts, and any real works

    def _size(self) -> Size:
        """Zero until the corpus exists, which it does before any job is submitted."""
        sizes = [_measure(path, path.stat().st_mtime_ns) for path in self.corpora if path.exists()]
        return Size(*map(sum, zip(*map(astuple, sizes), strict=True)))

    def analysis_mb(self, wildcards: Wildcards, input: InputFiles, attempt: int) -> int:
        size = self._size()
        texts = 0.15 * size.texts + 40 * size.characters / 1e6
        return attempt * round(1000 + texts + 4 * size.cells**2 / 1e6 + 10 * _layer_mb(input))

    def analysis_seconds(
        self, wildcards: Wildcards, input: InputFiles, rulename: str, attempt: int
    ) -> int:
        size = self._size()
        # All in thousands.
        texts, cells = size.texts / 1000, size.cells / 1000
        width = _layer_mb(input) / 4 / texts if texts else 0
        landmarks = min(texts, self.config.mds.landmarks / 1000)
        shuffles = self.config.evidence.permutations / 1000 * (0.06 + 0.4 * cells**2)
        distances = texts**2 * (0.014 + 0.025 * width)
        evidence = 1.5 * texts * width + texts**2 * (0.03 + 0.25 * width) + shuffles
        mds = texts * landmarks * (0.2 + 0.15 * width)
        seconds = {
            "project": mds if wildcards.get("method") != "pca" else 0.3 * texts * width,
            "gdv": distances,
            "explorer": distances * len(input.get("layers", ())),
            "evidence": evidence,
            "fidelity": evidence / 3,
            "control": 5 * size.characters / 1e6 + shuffles,
            "words": size.characters / 1e6 + 2 * cells,
        }
        # A workflow that uses this one as a module may put a prefix before each rule's name.
        own = next((value for name, value in seconds.items() if rulename.endswith(name)), None)
        # Each group is measured again, and so is each pair of them where their designs differ.
        own = own and own * (3 if (self.config.by or self.config.rewriters) else 1)
        return attempt * round(START_SECONDS + (1 + len(input) / 20 if own is None else own))

    def embedding_mb(self, wildcards: Wildcards, input: InputFiles, attempt: int) -> int:
        size, (stored, parameters) = self._size(), _weights(input)
        loaded = parameters * (4 if self.config.precision == "float32" else 2)
        # While weights are converted, their file counts too.
        model = 1.5 * loaded + (stored if stored != loaded else 0)
        return attempt * round(2000 + model + 0.03 * size.texts + 40 * size.characters / 1e6)

    def embedding_minutes(
        self, wildcards: Wildcards, input: InputFiles, threads: int, attempt: int
    ) -> int:
        stored, parameters = _weights(input)
        operations = 2e6 * parameters * self._size().characters / CHARACTERS_A_TOKEN
        speed = GPU_FLOPS[self.config.precision] if self.config.gpu else threads * CORE_FLOPS
        return attempt * minutes_to_ask(stored / LOADED_MB_A_SECOND + operations / speed)

    def rewriter_mb(self, wildcards: Wildcards, input: InputFiles, attempt: int) -> int:
        return attempt * (8000 + round(1.5 * _weights(input)[0]))

    def rewriter_minutes(self, tokens: Callable[[], int]) -> Callable[..., int]:
        def minutes(wildcards: Wildcards, input: InputFiles, threads: int, attempt: int) -> int:
            stored, parameters = _weights(input)
            # Beyond a few cores, a step waits for the memory.
            on_cpu = min(threads, 4) * CORE_FLOPS / (2e6 * max(1, parameters))
            speed = GPU_TOKENS_A_SECOND if self.config.gpu else on_cpu
            return attempt * minutes_to_ask(stored / LOADED_MB_A_SECOND + tokens() / speed)

        return minutes
