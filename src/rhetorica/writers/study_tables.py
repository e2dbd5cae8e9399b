"""The CSV tables of a study folder."""

from pathlib import Path

import polars as pl

from rhetorica.aggregate.summary import Summary
from rhetorica.writers.tables import write_table

_SHARES = ("label", "posts", "authors", "share", "low", "high", "corrected")


def write_study_tables(summary: Summary, folder: Path) -> None:
    by_author = {"share": "author_share", "low": "author_low", "high": "author_high"}
    tables = {
        "groups.csv": summary.groups.select("group", *_SHARES),
        "trends.csv": summary.trends.select("group", "period", *_SHARES),
        "author_shares.csv": summary.groups.select("group", "label", "authors", **by_author),
        "differences.csv": summary.differences.drop("safe"),
    }
    for name, table in tables.items():
        rounded = pl.selectors.float() - pl.selectors.ends_with("_value")
        tests = pl.selectors.ends_with("_value").round_sig_figs(3)
        # Adding nought turns -0.0, which depends on the order of sums, into 0.0.
        write_table([table.with_columns(rounded.as_expr().round(4) + 0.0, tests)], folder / name)
