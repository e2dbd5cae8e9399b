"""Bringing rows with the same key together, for tables larger than memory."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import polars as pl

_BUCKETS = 128
HELD_ROWS = 250_000
_HELD_BYTES = 64 * 2**20


class Buckets:
    """Takes frames with an unsigned `key`, and gives them back in parts that never split a key."""

    def __init__(self, scratch: Path | None = None) -> None:
        self._scratch = scratch
        self._held: list[pl.DataFrame] = []
        self._held_rows = self._held_bytes = 0
        self._file: IO[bytes] | None = None
        self._extents: list[list[tuple[int, int]]] = [[] for _ in range(_BUCKETS)]

    def add(self, frame: pl.DataFrame) -> None:
        self._held.append(frame)
        self._held_rows += len(frame)
        self._held_bytes += int(frame.estimated_size())
        if self._held_rows >= HELD_ROWS or self._held_bytes >= _HELD_BYTES:
            self._spill()

    def _spill(self) -> None:
        # The file has no name, so it goes with the process however that ends.
        self._file = self._file or tempfile.TemporaryFile(dir=self._scratch)  # noqa: SIM115
        rows = pl.concat(self._held).with_columns(bucket=pl.col("key") % _BUCKETS)
        for (bucket,), part in rows.partition_by("bucket", as_dict=True, include_key=False).items():
            content = part.write_ipc_stream(
                None, compression="lz4", compat_level=pl.CompatLevel.oldest()
            ).getvalue()
            self._extents[bucket].append((self._file.seek(0, 2), len(content)))
            self._file.write(content)
        self._held, self._held_rows, self._held_bytes = [], 0, 0

    def parts(self) -> Iterator[pl.DataFrame]:
        if self._file is None:
            yield from [pl.concat(self._held, rechunk=True)] if self._held else []
            return
        if self._held:
            self._spill()
        gathered: list[pl.DataFrame] = []
        for extents in self._extents:
            for start, size in extents:
                self._file.seek(start)
                gathered.append(pl.read_ipc_stream(self._file.read(size)))
            if sum(map(len, gathered)) >= HELD_ROWS // 2:
                part, gathered = pl.concat(gathered, rechunk=True), []
                yield part
        if gathered:
            yield pl.concat(gathered, rechunk=True)

    def close(self) -> None:
        if self._file:
            self._file.close()
