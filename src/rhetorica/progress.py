"""Messages and progress bars, on standard error."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextvars import ContextVar
from typing import Any, TypeVar

Batch = TypeVar("Batch", bound=Sized)
log = logging.getLogger("rhetorica")
# Told the running total, for a caller that shows progress in its own way.
posts_scored: ContextVar[Callable[[int], None]] = ContextVar("posts_scored", default=lambda _: None)


def progress_bar(description: str, unit: str, total: int | None = None, initial: int = 0) -> Any:
    """A bar that appears only once the work has proved long, and seldom redraws in a log file."""
    from tqdm import tqdm

    return tqdm(
        desc=description,
        unit=f" {unit}",
        total=total,
        initial=initial,
        delay=2,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        maxinterval=60,
        leave=False,
        disable=not log.isEnabledFor(logging.WARNING),
    )


def with_progress(batches: Iterable[Batch], description: str) -> Iterator[Batch]:
    with progress_bar(description, "posts") as bar:
        for batch in batches:
            bar.update(len(batch))
            yield batch
