"""Memory and run time to ask a scheduler for. Each retry asks for as much again."""

from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

from snakemake.iocontainers import InputFiles, Wildcards

from narrative_layers.files import read_json
from narrative_layers.formats.corpus import read_corpus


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


def _weights_mb(input: InputFiles) -> int:
    path = Path(input.weights)
    return int(read_json(path)["megabytes"]) if path.exists() else 0


@dataclass(frozen=True)
class Sizing:
    corpora: tuple[Path, ...]  # the study's texts, and any real works

    def _size(self) -> Size:
        """Zero until the corpus exists, which it does before any job is submitted."""
        sizes = [_measure(path, path.stat().st_mtime_ns) for path in self.corpora if path.exists()]
        return Size(*map(sum, zip(*map(astuple, sizes), strict=True)))

    def analysis_mb(self, wildcards: Wildcards, attempt: int) -> int:
        size = self._size()
        pairs = 4 * size.cells**2 / 1e6
        return attempt * round(1000 + 0.15 * size.texts + pairs + 40 * size.characters / 1e6)

    def analysis_minutes(self, wildcards: Wildcards, attempt: int) -> int:
        texts = self._size().texts
        return attempt * round(2 + texts / 4000 + texts**2 / 4e7)

    def embedding_mb(self, wildcards: Wildcards, input: InputFiles, attempt: int) -> int:
        # Half-precision weights are loaded as float32, and are copied once when packed.
        size, model = self._size(), 4 * _weights_mb(input)
        return attempt * round(2000 + model + 0.03 * size.texts + 40 * size.characters / 1e6)

    def embedding_minutes(self, wildcards: Wildcards, input: InputFiles, attempt: int) -> int:
        """About three times what two CPU cores take, so that a job without a GPU fits too."""
        model = _weights_mb(input)
        return attempt * round(10 + model / 500 + self._size().characters * model / 1e8)

    def rewriter_mb(self, wildcards: Wildcards, input: InputFiles, attempt: int) -> int:
        return attempt * (2500 + round(2.5 * _weights_mb(input)))
