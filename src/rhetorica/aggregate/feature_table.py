"""The table of features, by author or by post."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain

import numpy as np
import polars as pl

from rhetorica.aggregate.buckets import Buckets
from rhetorica.errors import InputError
from rhetorica.extractors.sets import LANGUAGES, Resources
from rhetorica.progress import log
from rhetorica.text.language import detect_languages, main_languages


def _features(units: pl.DataFrame, posts: pl.DataFrame, key: str, resources: Resources) -> pl.DataFrame:
    """`units` with their features, each in its own `lang`. Other languages get nulls."""
    present = [language for language in LANGUAGES if (units["lang"] == language).any()]
    if not present:
        columns = resources.extractor("en").features(posts.head(1), np.zeros(1, int)).clear()
        return pl.concat([units, columns], how="diagonal")
    tables = []
    for language in present:
        chosen = units.filter(lang=language).select(key).with_row_index("unit")
        theirs = posts.join(chosen, on=key, maintain_order="left")
        found = resources.extractor(language).features(theirs, theirs["unit"].to_numpy())
        tables.append(chosen.select(key).hstack(found.select(pl.all().round(6))))
    return units.join(pl.concat(tables), on=key, how="left", maintain_order="left")


def _by_author(batches: Iterator[pl.DataFrame], resources: Resources) -> pl.DataFrame:
    with closing(Buckets()) as buckets:
        unnamed = 0
        for posts in batches:
            unnamed += posts["author"].null_count()
            buckets.add(
                posts.drop_nulls("author").select(
                    "author", "text", "repost", "lang", key=pl.col("author").hash()
                )
            )
        tables = [
            _features(
                posts.group_by("author")
                .len("posts")
                .join(main_languages(posts), on="author", how="left")
                .select("author", "lang", "posts"),
                posts,
                "author",
                resources,
            )
            for posts in buckets.parts()
            if len(posts)
        ]
    if not tables:
        raise InputError("no post has an author", "Name the column with --author, or use --by post.")
    if unnamed:
        log.warning("%s posts have no author, and are in no row.", f"{unnamed:,}")
    return pl.concat(tables).sort("author")


def feature_frames(
    batches: Iterator[pl.DataFrame], resources: Resources, by: str | None, language: str | None
) -> Iterator[pl.DataFrame]:
    if by not in (None, "author", "post"):
        raise InputError(f"features cannot be by {by!r}", "Use author or post.")
    if language:
        resources.extractor(language)

    stream = (
        posts.with_columns(lang=pl.lit(language) if language else detect_languages(posts["text"]))
        for posts in filter(len, batches)
    )
    first = next(stream, None)
    if first is None:
        raise InputError("there are no posts", "Check the file and any filters.")
    if by == "author" or (by is None and first["author"].count()):
        yield _by_author(chain([first], stream), resources)
        return
    for posts in chain([first], stream):
        numbered = posts.with_row_index()
        yield _features(numbered.select("index", "id", "author", "lang"), numbered, "index", resources).drop(
            "index"
        )
