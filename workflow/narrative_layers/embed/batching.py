"""Which texts share a forward pass, and how the passes are scheduled on a CPU and on a GPU."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from narrative_layers.errors import UserError
from narrative_layers.models.devices import is_out_of_memory

Positions = list[int]

CPU_BATCH_TOKENS = 768  # more would not fit the processor's cache
CPU_MAX_PADDING = 8  # tokens, which is well below the 16 or so that a separate pass would cost
MAX_CPU_WORKERS = 8  # more would wait for the GIL
GPU_BATCH_TOKENS = 16_384
# Well below 4,096 tokens, beyond which some models (Phi-3) encode a whole batch differently.
MAX_PADDED_WIDTH = 2048


def _batches(
    positions: Iterable[int], lengths: Sequence[int], budget: int, max_padding: int
) -> list[Positions]:
    """Longest first, so that a lack of memory shows at once."""
    batches: list[Positions] = []
    for i in sorted(positions, key=lambda i: -lengths[i]):
        if batches:
            width = lengths[batches[-1][0]]
            allowed = max_padding if width <= MAX_PADDED_WIDTH else 0
            if (len(batches[-1]) + 1) * width <= budget and width - lengths[i] <= allowed:
                batches[-1].append(i)
                continue
        batches.append([i])
    return batches


def small_batches_in_parallel[T](
    forward: Callable[[Positions], T], lengths: Sequence[int], may_pad: bool
) -> Iterator[tuple[Positions, T]]:
    """Giving each core its own batches spares the cores from waiting for each other after every
    operation, which is ruinous on a busy machine."""
    max_padding = CPU_MAX_PADDING if may_pad else 0
    batches = _batches(range(len(lengths)), lengths, CPU_BATCH_TOKENS, max_padding)
    cores = torch.get_num_threads()
    workers = min(cores, MAX_CPU_WORKERS)
    pool = ThreadPoolExecutor(workers, "embed", torch.set_num_threads, (cores // workers,))
    try:
        yield from zip(batches, pool.map(forward, batches), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)


def large_batches_in_turn[T](
    forward: Callable[[Positions], T], lengths: Sequence[int], may_pad: bool
) -> Iterator[tuple[Positions, T]]:
    """The batches are halved whenever one does not fit."""
    max_padding = MAX_PADDED_WIDTH if may_pad else 0
    pending = _batches(range(len(lengths)), lengths, GPU_BATCH_TOKENS, max_padding)
    while pending:
        batch = pending[0]
        try:
            result = forward(batch)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            width = lengths[batch[0]]
            if len(batch) == 1:
                raise UserError(
                    f"One text of {width} tokens does not fit the GPU. Lower max_length."
                ) from None
            left = (i for later in pending for i in later)
            pending = _batches(left, lengths, len(batch) // 2 * width, max_padding)
        else:
            yield pending.pop(0), result
            continue
        # cuBLAS and the driver cannot use the memory that torch keeps from the failed pass.
        torch.accelerator.empty_cache()
