"""The author table, and the verdict that needs no training."""

from collections.abc import Callable, Iterable

import polars as pl

from rhetorica.aggregate.intervals import wilson
from rhetorica.aggregate.ledger import flagged
from rhetorica.memory import detached
from rhetorica.schema import AUTHOR, FOUNDATIONS
from rhetorica.text.language import main_languages

FEWEST_POSTS = 10
FEWEST_HATEFUL_POSTS = 3
EVIDENCE_POSTS = 5
# Fitted on timelines drawn from the dev rows of six corpora. A harmless account's mean score is
# about 0.39 times the root of its median, and varies with its length and, a little, beyond that.
_MEAN_PER_ROOT_MEDIAN = 0.39
_HARMLESS_MEDIANS = 0.005, 0.07
_VARIANCE_PER_MEAN = 0.16
_SPREAD_BETWEEN_ACCOUNTS = 0.004
_STANDARD_ERRORS_TO_REVIEW = 2

# From the ledger's rows to a frame of `author` and `spreader`.
Judge = Callable[[pl.DataFrame], pl.DataFrame]


def spreader_probabilities(rows: pl.DataFrame) -> pl.DataFrame:
    """How far an account's mean `hate` exceeds what false alarms would give it.

    Swearing, dialect and topic lift all of an account's scores, while hateful posts hardly move
    its median. So the median says how many false alarms to expect of this very account.
    """
    hate, weight = pl.col("hate"), pl.col("weight")
    # Copies are not independent evidence: n of them count as the root of n.
    texts = (
        rows.drop_nulls("hate")
        .group_by("author", "wording")
        .agg(hate.max().cast(pl.Float64), weight=pl.len().sqrt())
    )
    authors = texts.group_by("author").agg(
        mean=hate.dot(weight) / weight.sum(), median=hate.median(), size=weight.sum()
    )
    expected = _MEAN_PER_ROOT_MEDIAN * pl.col("median").clip(*_HARMLESS_MEDIANS).sqrt()
    error = (_VARIANCE_PER_MEAN * expected / pl.col("size") + _SPREAD_BETWEEN_ACCOUNTS**2).sqrt()
    excess = (pl.col("mean") - expected) / error - _STANDARD_ERRORS_TO_REVIEW
    return authors.select("author", spreader=1 / (1 + (-excess).exp()))


def _authors_of(rows: pl.DataFrame, judge: Judge | None) -> pl.DataFrame:
    rows = rows.filter(pl.col("author").is_not_null()).with_columns(hateful=flagged("hate"))
    scored, hateful, repost = pl.col("scored_posts"), pl.col("hateful"), pl.col("repost")
    evidence = (
        rows.filter(hateful)
        .sort("repost", "hate", "row", descending=[False, True, False])
        .unique(["author", "wording"], keep="first", maintain_order=True)
        .group_by("author")
        .agg(evidence=pl.col("id").head(EVIDENCE_POSTS), evidence_rows=pl.col("row").head(EVIDENCE_POSTS))
    )
    rate = pl.when(pl.col("judged") > 0).then(pl.col("hateful_posts") / pl.col("judged"))
    low, high = wilson(rate, pl.col("judged"))
    # A trained model may rest on more than flagged posts; the untrained verdict must show some.
    shown = pl.lit(True) if judge else pl.col("hateful_posts") >= FEWEST_HATEFUL_POSTS
    return (
        rows.with_columns(
            **{
                f"{name} flag": pl.when(pl.col(name).is_not_null()).then(flagged(name))
                for name in FOUNDATIONS
            }
        )
        .group_by("author")
        .agg(
            *(pl.col(f"{name} flag").mean().alias(name) for name in FOUNDATIONS),
            posts=pl.len(),
            reposts=repost.sum(),
            scored_posts=pl.col("ok").sum(),
            judged=pl.col("hate").count(),
            hateful_posts=hateful.sum(),
            hateful_reposts=(hateful & repost).sum(),
        )
        .join(main_languages(rows), on="author", how="left")
        .join(evidence, on="author", how="left")
        .join((judge or spreader_probabilities)(rows), on="author", how="left")
        .with_columns(
            pl.col("evidence", "evidence_rows").fill_null([]),
            hate_rate=rate,
            hate_rate_low=low,
            hate_rate_high=high,
            verdict=pl.when((scored < FEWEST_POSTS) | pl.col("spreader").is_null())
            .then(pl.lit("too_few_posts"))
            .when((pl.col("spreader") >= 0.5) & shown)
            .then(pl.lit("review"))
            .otherwise(pl.lit("no_sign")),
        )
        .with_columns(pl.col(pl.Float64).round(4))
        .select(*(pl.col(name).cast(kind) for name, kind in AUTHOR.items()), "evidence_rows")
    )


def author_table(parts: Iterable[pl.DataFrame], judge: Judge | None = None) -> pl.DataFrame:
    """Those to review come first, the likeliest at the top. `evidence_rows` are places in the input."""
    empty = pl.DataFrame(schema={**AUTHOR, "evidence_rows": pl.List(pl.Int64)})
    table = pl.concat([empty, *(detached(_authors_of(rows, judge)) for rows in parts)])
    order = [pl.col("verdict") == "review", "spreader", "hate_rate_low", "author"]
    return table.sort(order, descending=[True, True, True, False], nulls_last=True)
