"""Tuning the memory of a process that is wholly ours: the `occam` command, a crawl or a worker."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_LARGEST_REUSED_BYTES = 2**24


def tune_memory() -> None:
    """Collect garbage less often, and have malloc reuse the memory of one page for the next."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # glibc gives large blocks back to the system, which must then clear each for its next use.
    # Once a block has been freed, it keeps those up to that size: see M_MMAP_THRESHOLD in
    # mallopt(3). This one is never written to, so it takes no memory.
    bytes(_LARGEST_REUSED_BYTES)
