"""Keeping a few rows without keeping the batch they came from."""

import polars as pl


def detached(rows: pl.DataFrame) -> pl.DataFrame:
    """A filtered frame's strings still point into its parent's buffers; this copy's do not."""
    return pl.read_ipc_stream(rows.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getvalue())
