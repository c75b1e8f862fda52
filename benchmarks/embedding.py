"""The embedding beside ONNX Runtime and plain transformers, without loading times."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from transformers import AutoModel

from narrative_layers.embed.model import Embedder
from narrative_layers.formats.corpus import FACTORS, Text, labels
from narrative_layers.geometry.gdv import gdv_each
from narrative_layers.hub import download
from timing import speed_up, timed

MODEL = "google-bert/bert-base-uncased"


class FirstTokens(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model: Any = AutoModel.from_pretrained(folder)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        states = self.model(ids, output_hidden_states=True).hidden_states
        return torch.cat([state[:, 0] for state in states])


def _ours(embedder: Embedder, tokens: list[list[int]]) -> np.ndarray:
    positions, pooled = zip(*embedder.embed(tokens, ["cls"]), strict=True)
    vectors = np.concatenate([batch["cls"] for batch in pooled], axis=1)
    return vectors[:, np.argsort(np.concatenate(positions))]


def _onnx_session(plain: FirstTokens, example: list[int], path: Path) -> Any:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            plain,
            (torch.tensor([example]),),
            path,
            input_names=["ids"],
            dynamic_axes={"ids": {1: "tokens"}},
            dynamo=False,
        )
    return onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])


def compare(texts: list[Text], scratch: Path, name: str) -> None:
    folder = download(MODEL, "encoders")
    single, half = (Embedder(folder, precision=p, cls_only=True) for p in ("float32", "bfloat16"))
    tokens, _ = single.tokenize([text.text for text in texts])
    plain = FirstTokens(folder).eval().requires_grad_(False)
    session = _onnx_session(plain, tokens[0], scratch / "model.onnx")

    onnx_time, _ = timed(lambda: [session.run(None, {"ids": np.array([t])}) for t in tokens])
    single_time, vectors = timed(lambda: _ours(single, tokens))
    half_time, half_vectors = timed(lambda: _ours(half, tokens))
    plain_time, expected = timed(lambda: np.stack([plain(torch.tensor([t])) for t in tokens], 1))

    labelings = [labels(texts, factor) for factor in FACTORS]
    gdvs = np.array([[gdv_each(x, labelings) for x in v] for v in (vectors, half_vectors)])
    difference = f"largest difference {np.abs(vectors - expected).max():.0e}"
    drift = f"GDV within {np.nanmax(np.abs(gdvs[0] - gdvs[1])):.4f}"
    speed_up(f"embedding {name}, float32", single_time, "transformers", plain_time, difference)
    speed_up(f"embedding {name}, float32", single_time, "ONNX Runtime", onnx_time)
    speed_up(f"embedding {name}, bfloat16", half_time, "ONNX Runtime", onnx_time, drift)
