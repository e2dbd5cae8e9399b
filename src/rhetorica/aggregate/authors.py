"""The author table, and the verdict that needs no training."""

from collections.abc import Callable, Iterable, Sequence

import polars as pl

from rhetorica.aggregate.intervals import wilson
from rhetorica.aggregate.ledger import flagged
from rhetorica.bundle.manifest import Baseline, Manifest
from rhetorica.memory import detached
from rhetorica.schema import AUTHOR, FOUNDATIONS
from rhetorica.text.language import main_languages

FEWEST_POSTS = 10
FEWEST_HATEFUL_POSTS = 3
EVIDENCE_POSTS = 5
# False alarms are mostly unsure, so scores are cubed to let the sure ones count.
_POWER = 3
_HARMLESS_MEDIANS = 0.015, 0.15
# For a model that has measured none of its own.
_USUAL_BASELINE = Baseline(level=0.28, variance_per_mean=0.35)
# Chosen on timelines drawn from dev rows.
_MEDIAN_POWER = 0.8
_SPREAD_BETWEEN_ACCOUNTS = 0.1
_STANDARD_ERRORS_TO_REVIEW = 2.8

# From the ledger's rows to a frame of `author` and `spreader`.
Judge = Callable[[pl.DataFrame], pl.DataFrame]


def harmless_baseline(scores: pl.Series) -> Baseline:
    """From a model's `hate` scores for posts that are known to be harmless."""
    hate = pl.first()
    cubed = hate**_POWER
    figures = scores.to_frame().select(
        mean=cubed.mean() / _lift(hate.median()), variance=cubed.var() / cubed.mean()
    )
    return Baseline(*(round(figure, 4) for figure in figures.row(0)))


def _lift(median: pl.Expr) -> pl.Expr:
    """How false alarms grow with an account's median score."""
    return median.clip(*_HARMLESS_MEDIANS) ** _MEDIAN_POWER


def spreader_probabilities(rows: pl.DataFrame, models: Sequence[Manifest]) -> pl.DataFrame:
    """How far an account's `hate` scores exceed what the false alarms of `models` would give it.

    Swearing, dialect and topic lift all of an account's scores, while hateful posts hardly move
    its median. So the median says how many false alarms to expect of this very account.
    """
    hate, weight = pl.col("hate"), pl.col("weight")
    baselines = {language: each for model in models for language, each in (model.baselines or {}).items()}

    def of_baseline(name: str) -> pl.Expr:
        known = {language: getattr(each, name) for language, each in baselines.items()}
        usual = getattr(_USUAL_BASELINE, name)
        return pl.col("lang").replace_strict(known, default=usual, return_dtype=pl.Float64).mean()

    # Copies are not independent evidence: n of them count as the root of n.
    texts = (
        rows.drop_nulls("hate")
        .group_by("author", "wording")
        .agg(hate.max().cast(pl.Float64), pl.col("lang").min(), weight=pl.len().sqrt())
    )
    authors = texts.group_by("author").agg(
        plain_mean=hate.dot(weight) / weight.sum(),
        mean=(hate**_POWER).dot(weight) / weight.sum(),
        expected=of_baseline("level") * _lift(hate.median()),
        variance=of_baseline("variance_per_mean") / weight.sum(),
    )
    expected = pl.col("expected")
    error = (pl.col("variance") * expected + (_SPREAD_BETWEEN_ACCOUNTS * expected) ** 2).sqrt()
    excess = (pl.col("mean") - expected) / error - _STANDARD_ERRORS_TO_REVIEW
    # Short of that, the plain mean ranks real accounts much better than the shortfall does.
    ranked = (
        pl.when(excess >= 0).then(1 / (1 + (-excess).exp())).otherwise(pl.col("plain_mean").clip(0, 0.49))
    )
    return authors.select("author", spreader=ranked)


def _authors_of(rows: pl.DataFrame, models: Sequence[Manifest], judge: Judge | None) -> pl.DataFrame:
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
        .join(judge(rows) if judge else spreader_probabilities(rows, models), on="author", how="left")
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


def author_table(
    parts: Iterable[pl.DataFrame], models: Sequence[Manifest], judge: Judge | None = None
) -> pl.DataFrame:
    """Those to review come first, the likeliest at the top. `evidence_rows` are places in the input."""
    empty = pl.DataFrame(schema={**AUTHOR, "evidence_rows": pl.List(pl.Int64)})
    table = pl.concat([empty, *(detached(_authors_of(rows, models, judge)) for rows in parts)])
    order = [pl.col("verdict") == "review", "spreader", "hate_rate_low", "author"]
    return table.sort(order, descending=[True, True, True, False], nulls_last=True)
