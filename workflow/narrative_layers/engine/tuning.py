"""Settings of glibc, OpenMP and Python's garbage collector."""

import atexit
import gc
import os

# Jobs free and allocate the same large arrays in a loop. Left alone, the allocator hands that
# memory back each time, and faults it in again page by page.
_TUNABLES = {"hugetlb": 1, "mmap_threshold": 2**25, "top_pad": 2**26, "trim_threshold": 2**27}


def collect_garbage_rarely() -> None:
    """Snakemake and transformers make so many objects that searching them takes seconds."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # spares one last search


def tune_child_processes() -> None:
    """A process reads these as it starts. The user's own values stay."""
    tunables = ":".join(f"glibc.malloc.{name}={value}" for name, value in _TUNABLES.items())
    os.environ.setdefault("GLIBC_TUNABLES", tunables)
    # torch's threads wait for each other by spinning. If another program takes one of their cores,
    # the usual long spin can make a model thirty times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
