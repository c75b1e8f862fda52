"""The embedding beside ONNX Runtime and plain transformers, without loading times."""

import os
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import onnxruntime
import torch
from transformers import AutoModel

from narrative_layers.embed.model import Embedder
from narrative_layers.engine.allocator import tune_allocator_of_child_processes
from narrative_layers.formats.corpus import FACTORS, Text, labels
from narrative_layers.geometry.gdv import gdv_each
from narrative_layers.models.hub import download
from studies import Study
from timing import in_turns, speed_up, timed

MODEL = "google-bert/bert-base-uncased"
SAMPLE = 200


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


def _agreement(ours: np.ndarray, theirs: np.ndarray) -> str:
    return f"vectors within {np.abs(ours - theirs).max():.0e}"


def _compare(texts: list[Text], scratch: Path, name: str) -> None:
    folder = download(MODEL, "encoders")
    single, half = (Embedder(folder, precision=p, cls_only=True) for p in ("float32", "bfloat16"))
    tokens, _ = single.tokenize([text.text for text in texts])
    plain = FirstTokens(folder).eval().requires_grad_(False)
    session = _onnx_session(plain, tokens[0], scratch / "model.onnx")

    (onnx_time, onnx_vectors), (single_time, vectors), (half_time, half_vectors) = in_turns(
        lambda: np.stack([session.run(None, {"ids": np.array([t])})[0] for t in tokens], 1),
        lambda: _ours(single, tokens),
        lambda: _ours(half, tokens),
    )
    plain_time, expected = timed(lambda: np.stack([plain(torch.tensor([t])) for t in tokens], 1))

    labelings = [labels(texts, factor) for factor in FACTORS]
    gdvs = np.array([[gdv_each(x, labelings) for x in v] for v in (vectors, half_vectors)])
    drift = f"GDV within {np.nanmax(np.abs(gdvs[0] - gdvs[1])):.0e}"
    work = f"embedding {len(texts)} {name}"
    speed_up(
        f"{work}, float32", single_time, "transformers", plain_time, _agreement(vectors, expected)
    )
    speed_up(
        f"{work}, float32",
        single_time,
        "ONNX Runtime",
        onnx_time,
        _agreement(vectors, onnx_vectors),
    )
    speed_up(f"{work}, bfloat16", half_time, "ONNX Runtime", onnx_time, drift)


def _compare_as_a_job(texts: list[Text], scratch: Path, name: str) -> None:
    """In a new process with the jobs' allocator settings, which the peers then get too."""
    with patch.dict(os.environ), ProcessPoolExecutor(1, get_context("spawn")) as process:
        tune_allocator_of_child_processes()
        process.submit(_compare, texts, scratch, name).result()


def _sample(study: Study) -> list[Text]:
    texts = study.texts()
    return texts[:: max(1, len(texts) // SAMPLE)][:SAMPLE]


def even(study: Study) -> None:
    _compare_as_a_job(_sample(study), study.folder, "texts")


def uneven(study: Study) -> None:
    """The same texts, cut or repeated to between 2 and 600 words."""
    texts = _sample(study)
    lengths = np.exp(np.random.default_rng(0).uniform(np.log(2), np.log(600), len(texts)))
    resized = [
        replace(text, text=" ".join((text.text.split() * 600)[: int(length)]))
        for text, length in zip(texts, lengths, strict=True)
    ]
    _compare_as_a_job(resized, study.folder, "uneven texts")
