"""The posts and phrases that show what a group's appeals sound like."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from rhetorica.aggregate.ledger import NO_GROUP
from rhetorica.memory import detached
from rhetorica.schema import FOUNDATIONS
from rhetorica.text.cleaning import words
from rhetorica.text.stop_words import STOP_WORDS

_TYPICAL_POSTS = 2
_PHRASES = 6
_PHRASE_SAMPLE = 20_000
_TYPICAL_LENGTH = 30, 600
_SHOWN = ("row", "id", "author", "time", "group", "text", "repost", "lang", "hate", "labels")


@dataclass(frozen=True)
class Exemplars:
    typical: pl.DataFrame
    phrases: pl.DataFrame
    evidence: pl.DataFrame


def find_exemplars(
    batches: Iterable[pl.DataFrame], group_sizes: dict[str, int], evidence_rows: Sequence[int]
) -> Exemplars:
    """One pass over scored posts that carry `row`, for the given groups and evidence."""
    quota = _PHRASE_SAMPLE / max(len(group_sizes), 1)
    rates = {group: quota / size for group, size in group_sizes.items()}
    typical: list[pl.DataFrame] = []
    samples, evidence = [], []
    for posts in batches:
        posts = posts.with_columns(pl.col("group").fill_null(NO_GROUP))
        evidence.append(detached(posts.filter(pl.col("row").is_in(list(evidence_rows))).select(_SHOWN)))
        rate = pl.col("group").replace_strict(rates, default=0.0, return_dtype=pl.Float64)
        posts = posts.filter(rate > 0, status="ok")
        drawn = posts.filter(pl.col("row").hash() % 2**20 < rate * 2**20)
        opening = pl.col("text").str.head(_TYPICAL_LENGTH[1])
        samples.append(detached(drawn.select("row", "group", opening, "labels")))
        readable = posts.filter(pl.col("text").str.len_bytes().is_between(*_TYPICAL_LENGTH))
        candidates = [
            readable.filter(pl.col("labels").list.contains(name)).select(
                *_SHOWN, label=pl.lit(name), strength=name
            )
            for name in FOUNDATIONS
        ]
        ranked = pl.concat([*typical, *candidates]).sort("strength", "row", descending=[True, False])
        distinct = ranked.unique(["group", "label", "text"], keep="first", maintain_order=True)
        typical = [detached(distinct.filter(pl.int_range(pl.len()).over("group", "label") < _TYPICAL_POSTS))]
    return Exemplars(typical[0], _distinctive_phrases(pl.concat(samples)), pl.concat(evidence))


def _distinctive_phrases(sample: pl.DataFrame) -> pl.DataFrame:
    """Words and pairs by their log-odds against all other sampled posts, as in Monroe et al. (2008)."""
    sample = sample.unique(["group", "text"], keep="first", maintain_order=True)
    word = pl.col("phrase")
    tokens = sample.select("row", phrase=words(sample["text"]).str.split(" ")).explode("phrase")
    tokens = tokens.with_columns(pl.when((word.str.len_chars() > 2) & ~word.is_in(STOP_WORDS)).then(word))
    pairs = tokens.select(
        "row", phrase=pl.when(pl.col("row") == pl.col("row").shift(-1)).then(word + " " + word.shift(-1))
    )
    uses = pl.concat([tokens, pairs]).drop_nulls().unique().with_columns(everywhere=pl.len().over("phrase"))
    cells = (
        sample.select("row", "group", label="labels")
        .explode("label")
        .filter(pl.col("label").is_in(FOUNDATIONS))
    )
    counts = (
        cells.with_columns(size=pl.len().over("group", "label"))
        .join(uses.filter(pl.col("everywhere") > 1), on="row")
        .group_by("group", "label", "phrase")
        .agg(pl.col("size", "everywhere").first().cast(pl.Float64), inside=pl.len())
    )
    inside, outside = pl.col("inside") + 0.5, pl.col("everywhere") - pl.col("inside") + 0.5
    odds = (inside / (pl.col("size") + 1 - inside)).log() - (
        outside / (len(sample) - pl.col("size") + 1 - outside)
    ).log()
    scored = counts.with_columns(z=odds / (1 / inside + 1 / outside).sqrt()).filter(
        pl.col("inside") > 1, pl.col("z") > 1.5
    )
    return (
        scored.sort("z", "phrase", descending=[True, False])
        .group_by("group", "label")
        .agg(word.head(_PHRASES))
    )
