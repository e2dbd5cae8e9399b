"""The study folder: where things are in it, and claiming it for writing."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from rhetorica.errors import InputError
from rhetorica.files import remove
from rhetorica.runs.locking import locked

FORMAT_VERSION = 1
RUN, POSTS, NOTES = "run.json", "private/posts.parquet", "private/notes.json"
_BATCH_ROWS = 16384


def read_posts(path: Path, columns: list[str] | None = None) -> Iterator[pl.DataFrame]:
    """Stored scored posts, a batch at a time, each with its `row`."""
    import pyarrow.parquet as pq

    done = 0
    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        for batch in file.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
            yield pl.DataFrame(batch).with_columns(row=pl.int_range(done, done + len(batch), dtype=pl.Int64))
            done += len(batch)


class Study:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.private = self.folder / "private"
        self.audit = self.private / "audit"
        self.shards = self.private / ".shards"
        self._marker = self.private / ".rhetorica"

    def run(self) -> dict[str, Any]:
        if not (self.folder / RUN).is_file():
            raise InputError(
                "this is not a finished study", "Make one with `rhetorica analyze INPUT -o DIR`.", self.folder
            )
        try:
            run: dict[str, Any] = json.loads((self.folder / RUN).read_text("utf-8"))
            version = run["format_version"]
        except (ValueError, KeyError, TypeError):
            raise InputError(
                "this is not a study's run.json", "Run `rhetorica analyze` again.", self.folder / RUN
            ) from None
        if version != FORMAT_VERSION:
            raise InputError(
                f"the study has format version {version}, not {FORMAT_VERSION}",
                "Upgrade Rhetorica.",
                self.folder,
            )
        return run

    def notes(self) -> dict[str, Any]:
        """What a later audit needs, but may not be passed on."""
        return dict(json.loads((self.folder / NOTES).read_text("utf-8")))

    def posts(self, columns: list[str] | None = None) -> Iterator[pl.DataFrame]:
        return read_posts(self.folder / POSTS, columns)

    @contextmanager
    def editing(self, wait_seconds: float = 0) -> Iterator[None]:
        self.run()
        if not (self.folder / POSTS).is_file():
            raise InputError(
                "the study's private/posts.parquet is missing", "Use the study's full folder.", self.folder
            )
        with locked(self.private, self.folder, wait_seconds):
            yield

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Take a new, empty or earlier study folder. A failed first run leaves only finished shards."""
        existed, ours = self.folder.exists(), self._marker.exists() or (self.folder / NOTES).exists()
        if (
            existed
            and not ours
            and (not self.folder.is_dir() or {path.name for path in self.folder.iterdir()} - {".DS_Store"})
        ):
            raise InputError(
                "this holds something other than a study", "Choose a new or empty folder.", self.folder
            )
        if (self.folder / RUN).exists():
            self.run()
        self.private.mkdir(0o700, parents=True, exist_ok=True)
        self.private.chmod(0o700)
        self._marker.touch(0o600)
        with locked(self.private, self.folder):
            try:
                yield
            except BaseException:
                if not ours and not any(self.shards.glob("*.parquet")):
                    shutil.rmtree(self.private if existed else self.folder, ignore_errors=True)
                raise
            remove(self.shards)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A folder laid out like the study, whose files are moved in once all are written."""
        stage = self.private / ".staging"
        remove(stage)
        (stage / "private").mkdir(parents=True)
        try:
            yield stage
            files = [path for path in stage.rglob("*") if path.is_file()]
            for path in sorted(files, key=lambda path: path.name == RUN):
                path.replace(self.folder / path.relative_to(stage))
        finally:
            remove(stage)
            self.keep_private()

    def keep_private(self) -> None:
        for path in self.private.rglob("*"):
            if path.name != ".lock":
                path.chmod(0o700 if path.is_dir() else 0o600)
