"""Sums over authors from which shares and their clustered variances follow.

For one author in one cell, `n` is the posts and `y` those with the label; `N` and `Y` are the same
over all cells. `yn` is the sum of y times n over the cell's authors, and so on.
"""

from collections.abc import Sequence

import polars as pl

# An author counts as making an appeal if at least this share of their posts do.
HABIT_SHARE = 0.2
TOP_AUTHORS = 3


class Moments:
    """Adds up parts of a table, no author being in two parts."""

    def __init__(self, keys: Sequence[str], values: dict[str, pl.Expr], detailed: bool = False) -> None:
        self._keys, self._values, self._detailed = list(keys), values, detailed
        self._sums: pl.DataFrame | None = None

    def add(self, rows: pl.DataFrame) -> None:
        labels = list(self._values)
        authors = (
            rows.lazy()
            .with_columns(**{label: value.cast(pl.Float64) for label, value in self._values.items()})
            .group_by(*self._keys, "key")
            .agg(
                pl.col(labels).sum(),
                n=pl.len().cast(pl.Float64),
                known=pl.col("author").first().is_not_null(),
            )
        )
        n = pl.col("n")
        terms = {"posts": n.cast(pl.Int64), "clusters": (n > 0).cast(pl.Int64), "nn": n * n}
        terms["authors"] = pl.col("known").cast(pl.Int64)
        for label in labels:
            y = pl.col(label)
            terms |= {f"{label} y": y, f"{label} yy": y * y, f"{label} yn": y * n}
        tops = []
        if self._detailed:
            totals = authors.group_by("key").agg(pl.col(*labels, "n").sum().name.suffix(" total"))
            authors = authors.join(totals, on="key")
            everywhere = pl.col("n total")
            terms["nN"] = n * everywhere
            for label in labels:
                y, total = pl.col(label), pl.col(f"{label} total")
                terms |= {f"{label} yY": y * total, f"{label} yN": y * everywhere, f"{label} nY": n * total}
                terms[f"{label} habitual"] = (pl.col("known") & (y >= HABIT_SHARE * n)).cast(pl.Int64)
                tops.append(pl.col(f"{label} y").top_k(TOP_AUTHORS).alias(f"{label} top"))
        sums = (
            authors.select(*self._keys, **terms)
            .group_by(self._keys)
            .agg(pl.col(list(terms)).sum(), *tops)
            .collect()
        )
        if self._sums is not None:
            merged_tops = pl.col("^.* top$").explode().top_k(TOP_AUTHORS)
            sums = (
                pl.concat([self._sums, sums]).group_by(self._keys).agg(pl.col(list(terms)).sum(), merged_tops)
            )
        self._sums = sums

    def table(self) -> pl.DataFrame:
        """A row for each cell and label."""
        assert self._sums is not None
        sums = self._sums.with_columns(pl.col("^.* top$").list.sum())
        shared = [name for name in sums.columns if " " not in name]
        each_label = [
            sums.select(
                *shared, pl.col(f"^{label} .*$").name.map(lambda name: name.split()[1]), label=pl.lit(label)
            )
            for label in self._values
        ]
        return pl.concat(each_label).sort(self._keys, maintain_order=True)


def of_the_rest(groups: pl.DataFrame, overall: pl.DataFrame) -> pl.DataFrame:
    """For each group and label, the sums over all other posts, and what their covariance needs."""
    joined = groups.join(overall, on="label", suffix="_all", maintain_order="left")
    column = pl.col
    posts = column("posts_all") - column("posts")
    own, other = column("y") / column("posts"), (column("y_all") - column("y")) / posts
    crossed = (
        (column("yY") - column("yy"))
        - other * (column("yN") - column("yn"))
        - own * (column("nY") - column("yn"))
        + own * other * (column("nN") - column("nn"))
    )
    return joined.filter(posts > 0).select(
        "group",
        "label",
        posts=posts,
        # At least this many: some of the group's authors may post elsewhere too.
        clusters=pl.max_horizontal(column("clusters_all") - column("clusters"), _largest_other("clusters")),
        authors=pl.max_horizontal(column("authors_all") - column("authors"), _largest_other("authors")),
        y=column("y_all") - column("y"),
        nn=column("nn_all") - 2 * column("nN") + column("nn"),
        yy=column("yy_all") - 2 * column("yY") + column("yy"),
        yn=column("yn_all") - column("yN") - column("nY") + column("yn"),
        covariance=crossed / column("posts") / posts,
    )


def _largest_other(name: str) -> pl.Expr:
    count = pl.col(name)
    largest, second = count.max().over("label"), count.top_k(2).min().over("label")
    return pl.when(pl.len().over("label") == 1).then(0).when(count == largest).then(second).otherwise(largest)
