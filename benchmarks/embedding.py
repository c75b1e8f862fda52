"""The embedding beside OpenVINO, ONNX Runtime and plain transformers, without loading times."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import openvino
import torch
from transformers import AutoModel

from narrative_layers.embed.model import Embedder, Tokens
from narrative_layers.formats.corpus import Text
from narrative_layers.models.hub import download
from studies import Study, embed_all, gdv_drift, precisions
from timing import as_a_job, in_turns, speed_up, timed

MODEL = "google-bert/bert-base-uncased"
SAMPLE = 200
PRECISIONS = {"float32": "f32", "bfloat16": "bf16"}


class FirstTokens(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model: Any = AutoModel.from_pretrained(folder)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        states = self.model(ids, output_hidden_states=True).hidden_states
        return torch.cat([state[:, 0] for state in states])


def _export(plain: FirstTokens, example: Tokens, path: Path) -> Path:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            plain,
            (torch.tensor([example]),),
            path,
            input_names=["ids"],
            dynamic_axes={"ids": {1: "tokens"}},
            dynamo=False,
        )
    return path


def _onnx_runtime(exported: Path, tokens: list[Tokens]) -> Callable[[], np.ndarray]:
    session = onnxruntime.InferenceSession(exported, providers=["CPUExecutionProvider"])
    return lambda: np.stack([session.run(None, {"ids": np.array([t])})[0] for t in tokens], 1)


def _openvino(exported: Path, tokens: list[Tokens], precision: str) -> Callable[[], np.ndarray]:
    """A stream for each core."""
    streams, found = torch.get_num_threads(), {}
    settings = {"NUM_STREAMS": streams, "INFERENCE_PRECISION_HINT": PRECISIONS[precision]}
    model = openvino.Core().compile_model(exported, "CPU", settings)
    queue = openvino.AsyncInferQueue(model, streams)
    queue.set_callback(lambda done, i: found.update({i: done.get_output_tensor().data.copy()}))

    def embed() -> np.ndarray:
        for i, ids in enumerate(tokens):
            queue.start_async({"ids": np.array([ids])}, i)
        queue.wait_all()
        return np.stack([found[i] for i in range(len(tokens))], 1)

    return embed


def _compare(texts: list[Text], scratch: Path, name: str) -> None:
    folder = download(MODEL, "encoders")
    embedders = {p: Embedder(folder, precision=p, cls_only=True) for p in precisions()}
    tokens, _ = embedders["float32"].tokenize([text.text for text in texts])
    plain = FirstTokens(folder).eval().requires_grad_(False)
    exported = _export(plain, tokens[0], scratch / "model.onnx")

    works = {("ONNX Runtime", "float32"): _onnx_runtime(exported, tokens)}
    for precision, embedder in embedders.items():
        works["OpenVINO", precision] = _openvino(exported, tokens, precision)
        works["ours", precision] = partial(embed_all, embedder, tokens, "cls")
    results = dict(zip(works, in_turns(*works.values()), strict=True))
    results["transformers", "float32"] = timed(
        lambda: np.stack([plain(torch.tensor([t])) for t in tokens], 1)
    )

    exact = results["transformers", "float32"][1]
    for precision in embedders:
        ours, vectors = results.pop(("ours", precision))
        remark = f"vectors within {np.abs(vectors - exact).max():.0e}"
        if precision != "float32":
            remark = gdv_drift(vectors, exact, texts)
        for (peer, own), (theirs, _) in results.items():
            if peer != "ours" and own in (precision, "float32"):
                work = f"embedding {len(texts)} {name}, {precision}"
                speed_up(work, ours, f"{peer}, {own}", theirs, remark)


def _sample(study: Study) -> list[Text]:
    texts = study.texts()
    return texts[:: max(1, len(texts) // SAMPLE)][:SAMPLE]


def even(study: Study) -> None:
    as_a_job(_compare, _sample(study), study.folder, "texts")


def uneven(study: Study) -> None:
    """The same texts, cut or repeated to between 2 and 600 words."""
    texts = _sample(study)
    lengths = np.exp(np.random.default_rng(0).uniform(np.log(2), np.log(600), len(texts)))
    resized = [
        replace(text, text=" ".join((text.text.split() * 600)[: int(length)]))
        for text, length in zip(texts, lengths, strict=True)
    ]
    as_a_job(_compare, resized, study.folder, "uneven texts")
