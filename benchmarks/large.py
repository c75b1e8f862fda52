"""A decoder of three billion parameters as the encoder, on the CPU and on a GPU."""

import resource
import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from tokenizers.pre_tokenizers import Whitespace
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedTokenizerFast, logging

import plain_script
from narrative_layers.embed.model import Embedder
from narrative_layers.formats.corpus import Text
from narrative_layers.formats.layers import read_layer
from narrative_layers.models.devices import CPU, choose_device
from narrative_layers.models.hub import download, weights_in
from studies import RESULTS, Study, embed_all, gdv_drift
from timing import as_a_job, speed_up, timed

MODEL = "HuggingFaceTB/SmolLM3-3B"
SHAPE = {"hidden_size": 2048, "num_hidden_layers": 36, "intermediate_size": 11008}
SHAPE |= {"num_attention_heads": 16, "num_key_value_heads": 4, "pad_token_id": 0}
PLAIN_BATCH = 16


def _save_untrained(folder: Path, texts: Sequence[Text], **changes: int) -> Path:
    """A model of MODEL's shape, which needs no network."""
    words = {word for text in texts for word, _ in Whitespace().pre_tokenize_str(text.text)}
    vocabulary = {word: i for i, word in enumerate(["[PAD]", "[UNK]", *sorted(words)])}
    tokenizer = Tokenizer(WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = Whitespace()
    special = {"pad_token": "[PAD]", "unk_token": "[UNK]"}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    torch.manual_seed(0)
    config = AutoConfig.for_model("llama", **SHAPE | changes, vocab_size=len(vocabulary))
    AutoModel.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    return folder


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in weights_in(folder))


def _ours(folder: Path, texts: Sequence[Text], gpus: int) -> tuple[np.ndarray, int]:
    """The vectors, and the peak of memory in bytes."""
    device = choose_device(gpus)
    if device.count > 1:  # the model would fit on the first
        device = replace(device, bytes_on_first=_size(folder) // 2)
    embedder = Embedder(folder, device, "bfloat16")
    vectors = embed_all(embedder, embedder.tokenize([text.text for text in texts])[0], "mean")
    if device.kind == "cuda":
        assert len({weight.device for weight in embedder.model.parameters()}) == device.count
        return vectors, sum(map(torch.cuda.max_memory_allocated, range(device.count)))
    return vectors, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


@torch.inference_mode()
def _plain(folder: Path, texts: Sequence[Text], device: str, dtype: str, batch: int) -> np.ndarray:
    logging.disable_progress_bar()
    tokenizer: Any = AutoTokenizer.from_pretrained(folder, padding_side="right")
    # Kernels from the hub would need the network, and are code that nobody here has read.
    model = AutoModel.from_pretrained(folder, dtype=dtype, device_map=device, use_kernels=False)
    parts = []
    for start in range(0, len(texts), batch):
        words = [text.text for text in texts[start : start + batch]]
        inputs = tokenizer(words, padding=batch > 1, return_tensors="pt").to(device)
        ids, mask = inputs["input_ids"], inputs["attention_mask"]
        states = torch.stack(model(ids, mask, output_hidden_states=True).hidden_states)
        weights = mask[:, 1:, None]  # like ours, the mean leaves out the first token
        parts.append(((states[:, :, 1:].float() * weights).sum(2) / weights.sum(1)).cpu())
    return torch.cat(parts, dim=1).numpy()


def _memory(peak: int, folder: Path) -> str:
    return f"peak {peak / _size(folder):.2f}x the weights"


def _few(study: Study, side: int) -> list[Text]:
    """One text of each cell, for the first narratives and authors."""
    texts = study.texts()
    narratives = list(dict.fromkeys(text.narrative for text in texts))[:side]
    authors = list(dict.fromkeys(text.author for text in texts))[:side]
    chosen = (text for text in texts if text.narrative in narratives and text.author in authors)
    return list({(text.narrative, text.author): text for text in chosen}.values())


def large_encoder(study: Study) -> None:
    """Loading included. Where bfloat16 is emulated, float32 is plain transformers' faster way."""
    folder, texts = download(MODEL, "encoders"), _few(study, 5)
    ours, (vectors, peak) = timed(lambda: as_a_job(_ours, folder, texts, 0))
    theirs, expected = timed(lambda: as_a_job(_plain, folder, texts, "cpu", "float32", 1))
    work = f"SmolLM3-3B, {len(texts)} texts, bfloat16"
    remark = f"{gdv_drift(vectors, expected, texts)}; {_memory(peak, folder)}"
    speed_up(work, ours, "transformers, float32", theirs, remark)
    some = texts[:2]
    seconds, _ = timed(lambda: _plain(folder, some, "cpu", "bfloat16", 1))
    scale = sum(len(text.text) for text in texts) / sum(len(text.text) for text in some)
    speed_up(work, ours, "transformers, bfloat16", scale * seconds, "scaled from two texts")


def wide_study(study: Study) -> tuple[str, ...]:
    """Embed in 37 layers of 2,048 dimensions, by an untrained model with narrow insides.

    This returns the settings by which the study goes on."""
    narrow = {"intermediate_size": 16, "num_attention_heads": 1, "num_key_value_heads": 1}
    model = _save_untrained(study.folder / "model", study.texts(), head_dim=16, **narrow)
    settings = (f"encoders=[{model.name}]", "poolings=[mean]")
    study.run(f"{RESULTS}/embeddings/{model.name}/embedding.json", *settings)
    return settings


def wide_analysis(study: Study) -> None:
    texts, wide = study.texts(), study.beside("wide")
    ours = wide.run("paper", *wide_study(wide))
    paths = sorted(wide.folder.glob(f"{RESULTS}/embeddings/*/mean/*.h5"))
    layers = np.array([read_layer(path)[1] for path in paths], dtype=float)
    rows = [{"narrative": text.narrative, "author": text.author} for text in texts]
    with warnings.catch_warnings(action="ignore"):
        theirs, _ = timed(lambda: plain_script.analyse(layers, rows, wide.folder))
    speed_up(f"`paper` after embedding, {len(layers)} x 2,048", ours, "plain script", theirs)


def gpu(study: Study) -> None:
    """On random weights, loading included: on one GPU, and then split over two if there are."""
    if (device := choose_device(2)) == CPU:
        sys.exit("The part `gpu` needs a GPU.")
    texts, few = study.texts(), _few(study, 4)
    folder = _save_untrained(study.folder / "untrained", texts)
    expected = as_a_job(_plain, folder, few, "cpu", "float32", 1)
    theirs, _ = timed(lambda: as_a_job(_plain, folder, texts, device.kind, "bfloat16", PLAIN_BATCH))
    for count in range(1, device.count + 1):
        drift = gdv_drift(as_a_job(_ours, folder, few, count)[0], expected, few)
        ours, (_, peak) = timed(partial(as_a_job, _ours, folder, texts, count))
        work = f"3B parameters on {count} x {device.kind}, {len(texts):,} texts"
        peer = f"transformers on one, batches of {PLAIN_BATCH}"
        speed_up(work, ours, peer, theirs, f"{drift} of the CPU's; {_memory(peak, folder)}")
