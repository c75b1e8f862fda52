"""Studies in scratch folders, run by the real command."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from narrative_layers.embed.model import Embedder, Tokens
from narrative_layers.formats.corpus import FACTORS, Text, labels, read_corpus
from narrative_layers.formats.layers import read_layer
from narrative_layers.formats.tables import read_table, select
from narrative_layers.geometry.gdv import gdv_each
from narrative_layers.models.packing import OneDnnLinear, fastest_linear
from narrative_layers.project import PROJECT
from timing import command

SNAKEMAKE = (Path(sys.executable).with_name("snakemake"), "--cores", "8")
RESULTS = "results/timed"
CORPUS = f"{RESULTS}/corpus.jsonl"
EMBEDDINGS = f"{RESULTS}/embeddings/google-bert--bert-base-uncased"
EMBEDDED = f"{EMBEDDINGS}/embedding.json"


def precisions() -> list[str]:
    """Without bfloat16 arithmetic, that precision saves memory but no time."""
    return ["float32", *["bfloat16"] * (fastest_linear(torch.bfloat16) is OneDnnLinear)]


def embed_all(embedder: Embedder, tokens: Sequence[Tokens], pooling: str) -> np.ndarray:
    positions, pooled = zip(*embedder.embed(tokens, [pooling]), strict=True)
    vectors = np.concatenate([batch[pooling] for batch in pooled], axis=1)
    return vectors[:, np.argsort(np.concatenate(positions))]


def gdv_drift(ours: np.ndarray, theirs: np.ndarray, texts: Sequence[Text]) -> str:
    labelings = [labels(texts, factor) for factor in FACTORS]
    gdvs = np.array([[gdv_each(x, labelings) for x in layers] for layers in (ours, theirs)])
    return f"GDV within {np.nanmax(np.abs(gdvs[0] - gdvs[1])):.0e}"


@dataclass(frozen=True)
class Study:
    folder: Path
    corpus: Path | None = None  # None for the default study
    project: Path = PROJECT

    def beside(self, name: str) -> Study:
        """The same study in another folder, with nothing cached."""
        return Study(self.folder.with_name(name), self.corpus)

    def run(self, target: str, *config: str, options: Sequence[str] = ()) -> float:
        corpus = [f"corpus={self.corpus}"] if self.corpus else []
        settings = ["study=timed", "gpu=False", *corpus, *config]  # the peers use the CPU too
        options = [*options, "--snakefile", str(self.project / "Snakefile"), "--config", *settings]
        return command(self.folder, *SNAKEMAKE, target, *options)

    def texts(self) -> list[Text]:
        self.run(CORPUS)
        return read_corpus(self.folder / CORPUS)

    def layers(self) -> list[np.ndarray]:
        """All but layer 0, which is constant."""
        self.run(EMBEDDED)
        paths = sorted(self.folder.glob(f"{EMBEDDINGS}/cls/*.h5"))
        return [read_layer(path)[1] for path in paths[1:]]

    def gdvs(self, space: str = "full") -> np.ndarray:
        """Layers x factors."""
        rows = select(read_table(self.folder / RESULTS / "gdv.csv"), space=space)
        return rows["gdv"].to_numpy().reshape(-1, 2)

    def stresses(self) -> np.ndarray:
        rows = select(read_table(self.folder / RESULTS / "projections.csv"), space="mds")
        return rows["stress"].to_numpy()[1:]

    def embedding_seconds(self) -> float:
        [log] = self.folder.glob(f"{RESULTS}/logs/embed/*.log")
        return float(log.read_text().split()[-2])
