"""Which texts share a forward pass, and how the passes are scheduled on a CPU and on a GPU."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

from narrative_layers.errors import UserError

T = TypeVar("T")
Positions = list[int]

CPU_BATCH_TOKENS = 768  # more would spill from the cache
CPU_MAX_PADDING = 8  # tokens a text; a pass of its own costs about twice as much
MAX_CPU_WORKERS = 8  # more would queue for the interpreter
GPU_BATCH_TOKENS = 16_384


def _batches(
    positions: Iterable[int], lengths: Sequence[int], budget: int, max_padding: int
) -> list[Positions]:
    """Longest first, so that a lack of memory shows at once."""
    batches: list[Positions] = []
    for i in sorted(positions, key=lambda i: -lengths[i]):
        if batches:
            width = lengths[batches[-1][0]]
            if (len(batches[-1]) + 1) * width <= budget and width - lengths[i] <= max_padding:
                batches[-1].append(i)
                continue
        batches.append([i])
    return batches


def small_batches_in_parallel(
    forward: Callable[[Positions], T], lengths: Sequence[int], may_pad: bool
) -> Iterator[tuple[Positions, T]]:
    """Giving each core its own batches spares the cores from waiting for each other after every
    operation, which is ruinous on a busy machine."""
    batches = _batches(range(len(lengths)), lengths, CPU_BATCH_TOKENS, may_pad * CPU_MAX_PADDING)
    cores = torch.get_num_threads()
    workers = min(cores, MAX_CPU_WORKERS)
    pool = ThreadPoolExecutor(workers, "embed", torch.set_num_threads, (cores // workers,))
    try:
        yield from zip(batches, pool.map(forward, batches), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)


def large_batches_in_turn(
    forward: Callable[[Positions], T], lengths: Sequence[int], may_pad: bool
) -> Iterator[tuple[Positions, T]]:
    """The batches are halved whenever one does not fit."""
    max_padding = may_pad * max(lengths, default=0)
    pending = _batches(range(len(lengths)), lengths, GPU_BATCH_TOKENS, max_padding)
    while pending:
        batch = pending[0]
        try:
            result = forward(batch)
        except torch.OutOfMemoryError:
            width = lengths[batch[0]]
            if len(batch) == 1:
                raise UserError(
                    f"One text of {width} tokens does not fit the GPU. Lower max_length."
                ) from None
            left = (i for later in pending for i in later)
            pending = _batches(left, lengths, len(batch) // 2 * width, max_padding)
        else:
            yield pending.pop(0), result
