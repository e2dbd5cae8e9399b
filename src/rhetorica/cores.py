"""Using the cores that this process is allowed."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import polars as pl

Result = TypeVar("Result")
_SMALLEST_SLICE, _LARGEST_SLICE = 8, 2048


@cache
def allowed_cores() -> int:
    """Counts affinity masks and container quotas, not just the machine's processors."""
    from loky import cpu_count

    return int(cpu_count())


def map_slices(
    work: Callable[[pl.Series], Result], texts: pl.Series, threads: int | None = None
) -> list[Result]:
    """Results for consecutive slices of `texts`. Threads suffice: inference frees the interpreter."""
    if len(texts) <= _SMALLEST_SLICE:
        return [work(texts)]
    threads = threads or allowed_cores()
    rounds = -(-len(texts) // (threads * _LARGEST_SLICE))
    size = max(_SMALLEST_SLICE, -(-len(texts) // (threads * rounds)))
    slices = [texts.slice(start, size) for start in range(0, len(texts), size)]
    if threads == 1:
        return [work(part) for part in slices]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, slices))
