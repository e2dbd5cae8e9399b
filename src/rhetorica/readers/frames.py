"""Parquet files, and the lists and frames that Python callers give."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from rhetorica.readers.context import BATCH_ROWS, Reading
from rhetorica.readers.records import Record, Records


def _rows(frame: pl.DataFrame) -> Iterator[Record]:
    zoned = pl.selectors.datetime(time_zone="*")
    frame = frame.with_columns(zoned.dt.convert_time_zone("UTC").dt.replace_time_zone(None))
    return frame.with_columns(pl.selectors.temporal().cast(pl.String)).iter_rows(named=True)


def read_frame(frame: Any) -> Records:
    """A Polars or pandas frame, in the caller's order."""
    rows = _rows(frame) if isinstance(frame, pl.DataFrame) else _pandas_rows(frame)
    return ((-number, row) for number, row in enumerate(rows, 1))


def _pandas_rows(frame: Any) -> Iterator[Record]:
    # Cell by cell, because a column of mixed types has no Arrow type.
    names = [str(name) for name in frame.columns]
    for start in range(0, len(frame), BATCH_ROWS):
        part = frame.iloc[start : start + BATCH_ROWS].astype(object)
        for cells in part.where(part.notna(), None).itertuples(index=False):
            yield dict(zip(names, cells, strict=True))


def read_parquet(reading: Reading) -> Records:
    import pyarrow as pa
    import pyarrow.parquet as pq

    count = 0
    try:
        with pq.ParquetFile(reading.path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
                for record in _rows(pl.DataFrame(batch)):
                    count += 1
                    yield -count, record
    except (pa.ArrowException, OSError) as error:
        cause = f"the Parquet file is truncated or corrupt after row {count:,} ({str(error)[:80]})"
        raise reading.error(cause, "Copy or export it again.") from None
