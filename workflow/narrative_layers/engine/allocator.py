"""glibc's allocator settings for jobs, which free and allocate the same large arrays in a loop."""

import os

# Left alone, it hands that memory back each time, and faults it in again page by page.
_TUNABLES = {"hugetlb": 1, "mmap_threshold": 2**25, "top_pad": 2**26, "trim_threshold": 2**27}


def tune_allocator_of_child_processes() -> None:
    tunables = ":".join(f"glibc.malloc.{name}={value}" for name, value in _TUNABLES.items())
    os.environ.setdefault("GLIBC_TUNABLES", tunables)
