"""The verbs that give one table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Literal, Unpack

import polars as pl

from rhetorica.api.intake import Intake, Options, Output
from rhetorica.progress import with_progress
from rhetorica.readers.source import Input
from rhetorica.schema import POST, SCORED_POST
from rhetorica.writers.tables import write_table


def _deliver(frames: Iterable[pl.DataFrame], schema: pl.Schema, output: Path | None) -> pl.DataFrame | None:
    frames = chain([schema.to_frame()], frames)
    if output is None:
        return pl.concat(frames, rechunk=True)
    write_table(frames, output)
    return None


def convert(posts: Input, output: Output = None, **options: Unpack[Options]) -> pl.DataFrame | None:
    """The posts as they were read. With `output` they are streamed to that file, and nothing is returned."""
    intake = Intake(posts, options, output)
    return _deliver(with_progress(intake.posts(name_unnamed=False), "Reading"), POST, intake.output)


def score(posts: Input, output: Output = None, **options: Unpack[Options]) -> pl.DataFrame | None:
    """A row a post, in input order. With `output` they are streamed to that file, and nothing is returned."""
    intake = Intake(posts, options, output)
    with intake.shard_folder() as shards:
        return _deliver(intake.scored(shards), SCORED_POST, intake.output)


def profile(
    posts: Input, output: Output = None, *, pan_output: Output = None, **options: Unpack[Options]
) -> pl.DataFrame:
    """A row an author, those to review first. `model` may be a post model or an author model."""
    from rhetorica.aggregate.profiling import Profiler
    from rhetorica.writers.pan import write_pan

    intake = Intake(posts, options, output)
    profiler = Profiler(intake.run.model)
    intake.run = replace(intake.run, model=profiler.post_model)
    with intake.shard_folder() as shards:
        authors = profiler.authors(intake.scored(shards), shards)
        if pan_output:
            write_pan(authors, Path(pan_output))
        if intake.output:
            write_table([authors], intake.output)
    return authors


def features(
    posts: Input,
    output: Output = None,
    *,
    set: str | Sequence[str] = ("style", "emotion", "psycholinguistic", "personality", "moral"),
    by: Literal["author", "post"] | None = None,
    liwc: Output = None,
    nrc: Output = None,
    moral_dictionary: Output = None,
    vectors: Output = None,
    language: str | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame | None:
    """Features an author, or a post where `by` says so or nobody is named."""
    from rhetorica.aggregate.feature_table import feature_frames
    from rhetorica.extractors.sets import Resources

    intake = Intake(posts, options, output)
    resources = Resources(set, liwc, nrc, moral_dictionary, vectors)
    frames = feature_frames(with_progress(intake.posts(), "Reading"), resources, by, language)
    first = next(frames)
    return _deliver(chain([first], frames), first.schema, intake.output)
