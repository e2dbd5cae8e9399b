"""Intervals for shares, where posts by one author are not independent."""

import numpy as np
import polars as pl
from scipy.special import stdtr, stdtrit

Z = 1.959964
_USUAL_CORRELATION = 0.1
_FEWEST_TO_MEASURE = 5


def wilson(share: pl.Expr, size: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    centre = share * size + Z**2 / 2
    spread = Z * (share * (1 - share) * size + Z**2 / 4).sqrt()
    low, high = (centre - spread) / (size + Z**2), (centre + spread) / (size + Z**2)
    return pl.min_horizontal(low.clip(0), share), pl.max_horizontal(high.clip(None, 1), share)


def t_quantile(degrees: np.ndarray | float) -> np.ndarray:
    return np.asarray(stdtrit(np.maximum(degrees, 1), 0.975))


def p_values(t: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    return np.asarray(2 * stdtr(np.maximum(degrees, 1), -np.abs(t)))


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p, kind="stable")
    scaled = p[order] * len(p) / np.arange(1, len(p) + 1)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted


def with_shares(cells: pl.DataFrame) -> pl.DataFrame:
    """Add `share`, `variance`, `degrees`, `low` and `high` to sums over authors (see `moments`).

    The variance is the ratio estimator's; the interval is Wilson's at Korn and Graubard's effective size.
    """
    posts, clusters, share = pl.col("posts"), pl.col("clusters"), pl.col("share")
    spread = pl.col("yy") - 2 * share * pl.col("yn") + share**2 * pl.col("nn")
    # What the authors amount to when some post far more than others.
    like_authors = posts.cast(pl.Float64) ** 2 / pl.col("nn")
    cells = cells.with_columns(share=pl.col("y") / posts, degrees=(like_authors + clusters) / 2 - 1)
    cells = cells.with_columns(
        variance=(spread.clip(0) / posts.cast(pl.Float64) ** 2)
        * like_authors
        / (like_authors - 1).clip(1e-9),
        t=pl.Series(t_quantile(cells["degrees"].to_numpy())),
    )
    measured = (share * (1 - share) / pl.col("variance")).fill_nan(None)
    # A handful of posts on one side cannot show how they cluster, so a usual correlation is assumed.
    usual = posts / (1 + _USUAL_CORRELATION * (pl.col("nn") / posts - 1))
    is_rare = pl.min_horizontal(pl.col("y"), posts - pl.col("y")) < _FEWEST_TO_MEASURE
    size = pl.min_horizontal(measured, pl.when(is_rare).then(usual).otherwise(posts))
    size = pl.when(clusters > 1).then(size * (Z / pl.col("t")) ** 2).otherwise(0.0)
    low, high = wilson(share, size)
    return cells.with_columns(low=low, high=high).drop("t")
