"""Each group against all other posts."""

import polars as pl

from rhetorica.aggregate.intervals import benjamini_hochberg, p_values, t_quantile


def against_the_rest(groups: pl.DataFrame, rest: pl.DataFrame) -> pl.DataFrame:
    """Differences with Cohen's h, and q-values that hold the false discovery rate over the whole table."""
    own, other = pl.col("share"), pl.col("share_rest")
    pairs = groups.join(rest, on=["group", "label"], suffix="_rest", maintain_order="left")
    pairs = pairs.filter(pl.col("clusters") > 1, pl.col("clusters_rest") > 1)
    pooled = (own * pl.col("posts") + other * pl.col("posts_rest")) / (pl.col("posts") + pl.col("posts_rest"))
    # A share of nought has no spread of its own, yet is never surer than independent posts allow.
    least = pooled * (1 - pooled) * (1 / pl.col("posts") + 1 / pl.col("posts_rest"))
    variance = pl.col("variance") + pl.col("variance_rest") - 2 * pl.col("covariance")
    pairs = pairs.with_columns(
        difference=own - other,
        error=pl.max_horizontal(variance, least, 1e-12).sqrt(),
        degrees=pl.min_horizontal("degrees", "degrees_rest"),
    )
    degrees = pairs["degrees"].to_numpy()
    p = p_values((pairs["difference"] / pairs["error"]).to_numpy(), degrees)
    margin = pairs["error"] * t_quantile(degrees)
    return pairs.select(
        "group",
        "label",
        "share",
        other.alias("rest_share"),
        "difference",
        low=(pl.col("difference") - margin).clip(-1),
        high=(pl.col("difference") + margin).clip(None, 1),
        cohens_h=2 * (own.sqrt().arcsin() - other.sqrt().arcsin()),
        p_value=pl.Series(p),
        q_value=pl.Series(benjamini_hochberg(p)),
        corrected=pl.col("corrected"),
        safe=pl.col("safe") & pl.col("safe_rest"),
    )
