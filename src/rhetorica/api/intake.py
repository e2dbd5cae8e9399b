"""What the verbs that read posts share: their options, and the stream of posts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from datetime import date
from pathlib import Path
from typing import Any, Literal, TypedDict, TypeVar

import polars as pl

from rhetorica.errors import InputError
from rhetorica.progress import log, posts_scored, with_progress
from rhetorica.readers.context import ReadOptions
from rhetorica.readers.selection import Selection, selected
from rhetorica.readers.source import Input, Source
from rhetorica.runs.executors import RunOptions
from rhetorica.runs.locking import shard_folder_beside
from rhetorica.runs.shards import scored_shards
from rhetorica.text.pseudonyms import Pseudonyms
from rhetorica.writers.tables import writer_for

Settings = TypeVar("Settings", ReadOptions, Selection, RunOptions)
Output = str | Path | None


class Options(TypedDict, total=False):
    """The command line's options, under the same names."""

    text: str | None
    author: str | None
    time: str | None
    group: str | None
    id: str | None
    date_order: Literal["day-first", "month-first"] | None
    skip_damaged: bool
    only_groups: Sequence[str]
    since: str | date | None
    until: str | date | None
    keywords: Sequence[str]
    paragraphs: bool
    max_chars: int | None
    sample: float | None
    seed: int
    pseudonymise: bool
    key: str | Path | None
    model: str | Path
    device: str
    workers: int | None
    scheduler: str | None


def _pick(kind: type[Settings], options: Mapping[str, Any]) -> Settings:
    return kind(
        **{field.name: options[field.name] for field in fields(kind) if options.get(field.name) is not None}
    )


class Intake:
    def __init__(self, given: Input, options: Options, output: Output = None) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unexpected option {min(unknown)!r}")
        self.output = Path(output) if output else None
        self.source = Source(given, _pick(ReadOptions, options))
        self.selection, self.run = _pick(Selection, options), _pick(RunOptions, options)
        self.tally = self.source.tally
        self.statuses: Counter[str] = Counter()
        if self.output:
            writer_for(self.output)
            if self.output.resolve() in {path.resolve() for path in self.source.files}:
                raise InputError("this is also an input", "Write to another file.", self.output)
        wanted = options.get("pseudonymise") or options.get("key")
        self.pseudonyms = Pseudonyms(options.get("key")) if wanted else None

    def posts(self, name_unnamed: bool = True) -> Iterator[pl.DataFrame]:
        for posts in selected(self.source.posts(name_unnamed), self.selection, self.tally):
            yield self.pseudonyms.applied(posts, self.tally.private_groups) if self.pseudonyms else posts
        # Anything skipped is said aloud in Python too, where only warnings show by default.
        (log.warning if self.tally.skipped else log.info)("%s", self.tally.summary())

    def shard_folder(self) -> AbstractContextManager[Path | None]:
        return shard_folder_beside(self.output) if self.output else nullcontext()

    def scored(self, shard_folder: Path | None) -> Iterator[pl.DataFrame]:
        for posts in with_progress(scored_shards(self.posts(), self.run, shard_folder), "Scoring"):
            self.statuses.update(posts["status"].to_list())
            posts_scored.get()(self.statuses.total())
            yield posts
        others = "".join(f"; {count:,} {status}" for status, count in self.unscored().items())
        log.info("Scored %s posts%s.", f"{self.statuses['ok']:,}", others)

    def unscored(self) -> dict[str, int]:
        return {status: count for status, count in sorted(self.statuses.items()) if status != "ok"}
