"""The author table, and the verdict that needs no training."""

from collections.abc import Callable, Iterable

import numpy as np
import polars as pl

from rhetorica.aggregate.intervals import wilson
from rhetorica.aggregate.ledger import flagged
from rhetorica.models.calibration import logit, sigmoid
from rhetorica.schema import AUTHOR, FOUNDATIONS, REFERENCE_HATE_RATE
from rhetorica.text.language import main_languages

FEWEST_POSTS = 10
FEWEST_HATEFUL_POSTS = 3
EVIDENCE_POSTS = 5
# The true shares of hateful posts that are weighed. An ordinary account's is not just nought,
# because some topics and dialects raise the classifier's false alarms.
_ORDINARY_RATES = np.array([0.0, 0.005, 0.01, 0.02, 0.03])
_SPREADER_RATES = np.array([0.08, 0.12, 0.2, 0.35, 0.6])
_SPREADER_PRIOR = 0.1
# No one post is allowed to prove much, either way.
_MOST_EVIDENCE = 4.0

# From the ledger's rows to a frame of `author` and `spreader`.
Judge = Callable[[pl.DataFrame], pl.DataFrame]


def spreader_probabilities(rows: pl.DataFrame) -> pl.DataFrame:
    """Weighs "a steady share of these posts is hateful" against "they are false alarms".

    A calibrated probability gives each post's likelihood ratio, so a long harmless timeline
    counts for its author however many false alarms it holds.
    """
    # Copies are not independent evidence: n of them count as the root of n.
    texts = (
        rows.filter(pl.col("hate").is_not_null())
        .group_by("author", "wording")
        .agg(pl.col("hate").max(), weight=pl.len().sqrt())
        .sort("author", "wording")
    )
    starts = texts["author"].is_first_distinct().arg_true().to_numpy()
    evidence = logit(texts["hate"].to_numpy().astype(float)) - logit(np.array(REFERENCE_HATE_RATE))
    ratios, weights = np.exp(evidence.clip(-_MOST_EVIDENCE, _MOST_EVIDENCE)), texts["weight"].to_numpy()

    def log_likelihood(rates: np.ndarray) -> np.ndarray:
        each = [np.add.reduceat(weights * np.log1p(rate * (ratios - 1)), starts) for rate in rates]
        return np.asarray(np.logaddexp.reduce(each) - np.log(len(rates)))

    odds = (
        log_likelihood(_SPREADER_RATES) - log_likelihood(_ORDINARY_RATES) + logit(np.array(_SPREADER_PRIOR))
    )
    return pl.DataFrame({"author": texts["author"].gather(starts), "spreader": sigmoid(odds)})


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
    table = pl.concat([empty, *(_authors_of(rows, judge) for rows in parts)])
    order = [pl.col("verdict") == "review", "spreader", "hate_rate_low", "author"]
    return table.sort(order, descending=[True, True, True, False], nulls_last=True)
