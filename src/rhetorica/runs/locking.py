"""One run at a time in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from rhetorica.errors import InputError
from rhetorica.files import remove


@contextmanager
def locked(folder: Path, shown: Path, wait_seconds: float = 0) -> Iterator[None]:
    """The system frees the lock however the process ends."""
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=wait_seconds)
    except Timeout:
        raise InputError(
            "another run is writing here", "Wait for it, or choose another name.", shown
        ) from None
    with lock:
        yield


@contextmanager
def shard_folder_beside(output: Path) -> Iterator[Path]:
    """Where a run that writes one file keeps its finished shards, until the file is whole."""
    folder = output.with_name(f".{output.name}.shards")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    finished = False
    try:
        with locked(folder, output):
            try:
                yield folder
                finished = True
            finally:
                finished = finished or not any(folder.glob("*.parquet"))
    finally:
        if finished:
            remove(folder)
