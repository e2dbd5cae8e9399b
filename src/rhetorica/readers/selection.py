"""Choosing posts before they are scored. Each post left out is counted under its reason."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl

from rhetorica.errors import InputError
from rhetorica.memory import detached
from rhetorica.readers.context import BATCH_ROWS, Tally
from rhetorica.readers.times import parse_times


@dataclass(frozen=True)
class Selection:
    only_groups: Sequence[str] = ()
    since: str | date | None = None
    until: str | date | None = None
    keywords: Sequence[str] = ()
    paragraphs: bool = False
    max_chars: int | None = None
    sample: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.sample is not None and (self.sample <= 0 or (self.sample > 1 and self.sample % 1)):
            raise InputError(
                f"{self.sample} is not a sample size", "Give a share below 1, or a number of posts."
            )
        if self.seed < 0:
            raise InputError("the seed is negative", "Give 0 or more.")


def _listed(values: Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else [str(value).strip() for value in values]


def _moment(value: str | date) -> datetime:
    text = str(value)
    moment: datetime | None = parse_times(pl.Series([text]), None)[0][0] if text[4:5] == "-" else None
    if moment is None:
        raise InputError(f"{text!r} is not a date", "Write it as 2024-03-31 or 2024-03-31T18:00.")
    return moment


def _conditions(selection: Selection) -> list[tuple[str, pl.Expr]]:
    conditions = []
    if selection.only_groups:
        names = [name.lower() for name in _listed(selection.only_groups)]
        conditions.append(("other group", pl.col("group").str.to_lowercase().is_in(names)))
    if selection.since:
        conditions.append(("outside the dates", pl.col("time") >= _moment(selection.since)))
    if selection.until:
        rest_of_day = timedelta(seconds=86399 if len(str(selection.until)) <= 10 else 0)
        conditions.append(("outside the dates", pl.col("time") <= _moment(selection.until) + rest_of_day))
    if selection.keywords:
        terms = "|".join(pl.escape_regex(word).replace(r"\*", r"\w*") for word in _listed(selection.keywords))
        conditions.append(("no keyword", pl.col("text").str.contains(rf"(?i)(?:^|\W)(?:{terms})(?:\W|$)")))
    return conditions


def _paragraphs(posts: pl.DataFrame) -> pl.DataFrame:
    parts = pl.col("text").str.extract_all(r"\S(?:[^\r\n]*\S)?")
    number = pl.int_range(1, pl.len() + 1).over("index").cast(pl.String)
    split = posts.with_row_index().with_columns(pl.when(parts.list.len() > 0).then(parts).otherwise([""]))
    return split.explode("text").with_columns(pl.col("id") + "." + number).drop("index")


def selected(batches: Iterable[pl.DataFrame], selection: Selection, tally: Tally) -> Iterator[pl.DataFrame]:
    def keep(posts: pl.DataFrame, reason: str, condition: pl.Expr | np.ndarray) -> pl.DataFrame:
        kept = posts.filter(condition)
        if dropped := len(posts) - len(kept):
            kept = detached(kept)
            tally.kept -= dropped
            tally.skipped[reason] += dropped
        return kept

    conditions = _conditions(selection)
    random = np.random.default_rng(selection.seed)
    size = selection.sample
    reservoir: pl.DataFrame | None = None
    for posts in batches:
        for reason, condition in conditions:
            posts = keep(posts, reason, condition)
        if selection.paragraphs:
            whole, posts = len(posts), _paragraphs(posts)
            tally.kept += len(posts) - whole
        if selection.max_chars is not None:
            posts = keep(posts, "too long", pl.col("text").str.len_chars() < selection.max_chars)
        if size is None:
            yield posts
        elif size < 1:
            yield keep(posts, "not in the sample", random.random(len(posts)) < size)
        else:
            posts = posts.with_columns(draw=random.random(len(posts)))
            posts = posts if reservoir is None else pl.concat([reservoir, posts])
            reservoir = keep(
                posts, "not in the sample", pl.col("draw") <= pl.col("draw").bottom_k(int(size)).max()
            )
    if reservoir is not None:
        yield from reservoir.drop("draw").iter_slices(BATCH_ROWS)
