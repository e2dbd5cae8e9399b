"""Drawing the posts for people to code."""

from collections.abc import Callable, Iterable

import numpy as np
import polars as pl

from rhetorica.memory import detached
from rhetorica.schema import AUDITED

# Keeps a chance for posts that the model is sure of: it may be sure and wrong.
_LEAST_DOUBT = 0.03


def draw_sample(batches: Callable[[], Iterable[pl.DataFrame]], size: int, seed: int) -> pl.DataFrame:
    """A priority sample of posts that carry `row`, in random order, each with its `weight`.

    A post's chance grows with the model's doubt (Neyman's rule), and small groups get more than
    their share. With one seed, a larger sample holds every smaller one.
    """
    sizes = pl.concat(posts["group"].value_counts() for posts in batches()).group_by("group").sum()
    doubt = pl.mean_horizontal(pl.col(AUDITED) * (1 - pl.col(AUDITED))).fill_null(0)
    # Groups too small ever to get an estimate of their own are not favoured further.
    favour = pl.col("count").clip(sizes["count"].sum() / 20) ** -0.5
    random = np.random.default_rng(seed)
    best: list[pl.DataFrame] = []
    for posts in batches():
        posts = posts.join(sizes, on="group", nulls_equal=True, maintain_order="left")
        posts = posts.with_columns(chance=(doubt + _LEAST_DOUBT).sqrt() * favour)
        posts = posts.with_columns(priority=pl.Series(random.random(len(posts))) / pl.col("chance"))
        best = [detached(pl.concat([*best, posts]).bottom_k(size + 1, by="priority"))]
    ranked = best[0].sort("priority")
    cutoff = ranked["priority"][size] if len(ranked) > size else np.inf
    sample = ranked.head(size).with_columns(weight=1 / (pl.col("chance") * cutoff).clip(None, 1))
    return sample[random.permutation(len(sample))].drop("count", "chance", "priority")
