"""Applying an audit to a table of shares."""

import numpy as np
import polars as pl

from rhetorica.aggregate.correction import FEWEST_OWN_ROWS, Coded, Estimate, drift_between, prediction_powered
from rhetorica.schema import AUDITED

_CELL_KEYS = ("all", "group", "period")


def mean_of(label: str) -> str:
    """The name under which a label's mean probability travels through the sums."""
    return f"mean:{label}"


def answer_of(label: str) -> str:
    return f"coded_{label}"


def corrected(table: pl.DataFrame, coded: pl.DataFrame, is_rest: bool) -> pl.DataFrame:
    """Replace the audited labels' shares, and drop the rows of mean probabilities."""
    keys = [key for key in _CELL_KEYS if key in table]
    replacements = [
        _label_estimates(table.filter(label=mean_of(label)), keys, answered, label, is_rest)
        for label in AUDITED
        if len(answered := coded.drop_nulls([answer_of(label), label])) >= FEWEST_OWN_ROWS
    ]
    table = table.filter(~pl.col("label").str.starts_with(mean_of("")))
    for replacement in replacements:
        table = table.update(replacement.cast({"coded": table.schema["coded"]}), on=[*keys, "label"])
    return table


def _label_estimates(
    cells: pl.DataFrame, keys: list[str], answered: pl.DataFrame, label: str, is_rest: bool
) -> pl.DataFrame:
    columns = (label, answer_of(label), "weight", "key")
    everything = Coded(*(answered[name].to_numpy() for name in columns))
    places = answered.with_row_index().group_by(keys).agg("index")
    rows_of = {cell[:-1]: np.array(cell[-1]) for cell in places.iter_rows()}
    parents = answered.with_row_index().group_by(keys[0]).agg("index")
    parent_rows = {parent: np.array(rows) for parent, rows in parents.iter_rows()}
    drift = drift_between(everything, answered.select(pl.struct(keys).hash()).to_series().to_numpy())
    nothing = np.array([], int)

    estimates, counts = [], []
    for *cell, mean, variance in cells.select(*keys, "share", "variance").iter_rows():
        rows = rows_of.get(tuple(cell), nothing)
        if is_rest:
            rows = np.setdiff1d(np.flatnonzero(answered["all"].to_numpy()), rows)
        counts.append(len(rows))
        if len(rows) >= FEWEST_OWN_ROWS:
            estimates.append(prediction_powered(mean, variance, everything.where(rows)))
        else:
            wider = nothing if is_rest else parent_rows.get(cell[0], nothing)
            lender = everything.where(wider) if len(wider) >= FEWEST_OWN_ROWS else everything
            estimates.append(prediction_powered(mean, variance, lender, drift))
    figures = pl.DataFrame(estimates, dict.fromkeys(Estimate._fields, pl.Float64), orient="row")
    carried = cells.select(
        *keys,
        pl.col("^covariance$"),
        label=pl.lit(label),
        corrected=True,
        coded=pl.Series(counts, dtype=pl.Int64),
    )
    # One author says nothing of how authors vary, however many posts are coded.
    alone = cells["clusters"] == 1
    return carried.hstack(
        figures.with_columns(figures["low"].set(alone, 0.0), figures["high"].set(alone, 1.0))
    )
