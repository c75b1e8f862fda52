"""New rewrites by the default model, for one more author."""

import json
import os
import subprocess
from functools import cache

import torch

from commands import DEFAULT
from narrative_layers.models.hub import download
from narrative_layers.models.packing import PackedLinear
from narrative_layers.rewrite.local.generator import Generator
from studies import CORPUS, Study
from timing import in_turns, share, speed_up

EXCERPTS, REPEATS = 6, DEFAULT["repeats"]
AUTHORS = [*DEFAULT["authors"], {"name": "austen", "style": "Jane Austen"}]
SETTINGS = (
    f"narratives={json.dumps(DEFAULT['narratives'][:EXCERPTS])}",
    f"authors={json.dumps(AUTHORS)}",
)
WORK = f"{EXCERPTS * REPEATS} new rewrites"


@cache
def _ours(study: Study) -> tuple[Study, float]:
    """The finished study and its time, which both parts compare."""
    download(DEFAULT["rewriter"]["model"], "model")
    fresh = Study(study.beside("rewrites").folder)
    return fresh, fresh.run(CORPUS, *SETTINGS)


def _tokens(study: Study) -> tuple[int, int]:
    """Those of the prompts, each read once, and those of all replies."""
    replies = [json.loads(path.read_bytes()) for path in study.folder.glob("store/replies/*/*")]
    prompts = {str(reply["request"]["messages"]): reply["prompt_tokens"] for reply in replies}
    return sum(prompts.values()), sum(reply["completion_tokens"] for reply in replies)


def _products(read: int, written: int) -> float:
    """The time of the linear layers alone, as if every step had a full batch."""
    model, rows = (
        Generator(download(DEFAULT["rewriter"]["model"], "model")).model,
        EXCERPTS * REPEATS,
    )
    layers = [m for m in model.modules() if isinstance(m, PackedLinear | torch.nn.Linear)]
    inputs: dict[torch.nn.Module, tuple[torch.Tensor]] = {}
    for layer in layers:
        layer.register_forward_pre_hook(inputs.__setitem__)
    model.set_attn_implementation("sdpa")
    with torch.inference_mode():
        model(torch.arange(rows)[None])
        (body, _), (head, _) = in_turns(
            lambda: [layer(*inputs[layer]).shape for layer in layers[:-1]],
            lambda: [layers[-1](*inputs[layers[-1]]).shape],
        )
    return float(((read + written) * body + written * head) / rows)


def _llama_cpp(program: str, gguf: str, read: int, written: int) -> float:
    """Scaled from a short run, at its best: no loading, no sampling and always a full batch."""
    options = {"-m": gguf, "-npp": read // EXCERPTS, "-ntg": 8, "-npl": EXCERPTS * REPEATS}
    options |= {"-t": torch.get_num_threads(), "-c": 2048, "--output-format": "jsonl"}
    command = [program, "-pps", "-kvu", *(str(word) for pair in options.items() for word in pair)]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    speeds = json.loads(next(line for line in output.splitlines() if line.startswith(b"{")))
    return float(read / speeds["speed_pp"] + written / speeds["speed_tg"])


def new_rewrites(study: Study) -> None:
    """LLAMA_BATCHED_BENCH and LLAMA_GGUF name llama.cpp's program and the model in bfloat16."""
    fresh, ours = _ours(study)
    read, written = _tokens(fresh)
    remark = f"{read:,} tokens read and {written:,} written"
    share(WORK, ours, "their products alone", _products(read, written), remark)
    if program := os.getenv("LLAMA_BATCHED_BENCH"):
        theirs = _llama_cpp(program, os.environ["LLAMA_GGUF"], read, written)
        speed_up(WORK, ours, "llama.cpp at its best", theirs)
