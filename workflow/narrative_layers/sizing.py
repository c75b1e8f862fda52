"""Memory and run time to ask a scheduler for. Each retry asks for a further share."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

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


def corpus_size(corpus: str) -> Size:
    """Zero until the corpus exists, which it does before any job is submitted."""
    path = Path(corpus)
    return _measure(path, path.stat().st_mtime_ns) if path.exists() else Size()


def weights_mb(weights: str) -> int:
    path = Path(weights)
    return int(read_json(path)["megabytes"]) if path.exists() else 0


def analysis_mb(size: Size) -> int:
    return round(1000 + 0.15 * size.texts + 4 * size.cells**2 / 1e6 + 40 * size.characters / 1e6)


def analysis_minutes(size: Size) -> int:
    return round(2 + size.texts / 4000 + size.texts**2 / 4e7)


def embedding_mb(size: Size, model_mb: int) -> int:
    # Half-precision weights are loaded as float32, and are copied once when packed.
    return round(2000 + 4 * model_mb + 0.03 * size.texts + 40 * size.characters / 1e6)


def embedding_minutes(size: Size, model_mb: int) -> int:
    """About three times what two CPU cores take, so that a job without a GPU fits too."""
    return round(10 + model_mb / 500 + size.characters * model_mb / 1e8)


def rewriter_mb(model_mb: int) -> int:
    return 2500 + round(2.5 * model_mb)
