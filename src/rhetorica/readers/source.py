"""Everything a caller may give as input, as one stream of posts."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from rhetorica.errors import InputError
from rhetorica.readers.context import Reading, ReadOptions, Tally
from rhetorica.readers.folders import DATA_SUFFIXES, files_in
from rhetorica.readers.formats import tables_in, with_platform
from rhetorica.readers.frames import read_frame
from rhetorica.readers.mapping import batches
from rhetorica.readers.records import Platform, Records
from rhetorica.readers.times import order_evidence, parse_times
from rhetorica.schema import POST

# A path, a list of `Path`s, a list of posts' texts, or a Polars or pandas frame or series.
Input = Any
Tables = Callable[[Reading], Iterator[tuple[Platform | None, Records]]]
_ROUNDED_NUMBER = r"^\d[.,]\d+[eE]\+\d\d$"


class Source:
    def __init__(self, given: Input, options: ReadOptions) -> None:
        self.options, self.tally = options, Tally()
        self.files: list[Path] = []
        self._frame: Any = None
        if isinstance(given, str | os.PathLike):
            given = [Path(given)]
        elif isinstance(given, Iterator):
            given = list(given)
        if hasattr(given, "columns"):
            self._frame = given.collect() if isinstance(given, pl.LazyFrame) else given
        elif hasattr(given, "to_frame"):
            self._frame = given.to_frame("text")
        elif isinstance(given, dict | bytes) or not hasattr(given, "__len__"):
            raise InputError(
                f"cannot read a {type(given).__name__}", "Give a path, a list of texts or a frame."
            )
        elif len(given) and all(isinstance(item, os.PathLike) for item in given):
            self._add_paths([Path(item) for item in given])
        elif len(given) and all(map(_names_a_file, given)):
            # Never guess: a stranger's post must not open a file, nor a file's name be scored.
            cause = "these strings name files, but strings in a list are read as posts"
            raise InputError(cause, "Give files as pathlib.Path objects, or such posts in a frame.")
        else:
            self._frame = given

    def _add_paths(self, paths: list[Path]) -> None:
        for path in paths:
            if not path.exists():
                remedy = "Check the name. To score a text, give it in a list or on standard input."
                raise InputError("there is no such file or folder", remedy, path)
            found, passed_over = files_in(path) if path.is_dir() else ([path], [])
            if not found:
                raise InputError("this folder holds no file of posts", "See docs/formats.md.", path)
            self.files += found
            self.tally.ignored_files += passed_over
        self.files = list({path.resolve(): path for path in self.files}.values())

    def posts(self, name_unnamed: bool = True) -> Iterator[pl.DataFrame]:
        """Batches of posts, in order. A post without an id may be named by its file and row."""
        if self._frame is not None:
            reading = Reading(Path(), "input", self.options, self.tally)
            yield from _read(reading, self._frame_tables, "row" if name_unnamed else None)
        shared = os.path.commonpath([path.absolute().parent for path in self.files]) if self.files else ""
        for path in self.files:
            name = path.absolute().relative_to(shared).as_posix() if name_unnamed else None
            yield from _read(Reading(path, str(path), self.options, self.tally), tables_in, name)

    def _frame_tables(self, _: Reading) -> Iterator[tuple[Platform | None, Records]]:
        if hasattr(self._frame, "columns"):
            yield with_platform(read_frame(self._frame))
        else:
            items = enumerate(self._frame, 1)
            yield with_platform((-row, item if type(item) is dict else {"text": item}) for row, item in items)


def _names_a_file(item: Any) -> bool:
    suffix = os.path.splitext(item)[1].lower() if isinstance(item, str | os.PathLike) else ""
    return suffix in DATA_SUFFIXES - {""} and os.path.isfile(item)


def _raw_batches(reading: Reading, tables: Tables) -> Iterator[pl.DataFrame]:
    for platform, records in tables(reading):
        yield from batches(platform, records, reading)


def _read(reading: Reading, tables: Tables, name: str | None) -> Iterator[pl.DataFrame]:
    order: str | None = reading.options.date_order
    rows = 0
    for batch in _raw_batches(reading, tables):
        if name and batch["id"].null_count():
            numbers = pl.int_range(rows + 1, rows + len(batch) + 1).cast(pl.String)
            batch = batch.with_columns(pl.col("id").fill_null(pl.lit(f"{name}:") + numbers))
        rows += len(batch)
        _refuse_rounded_authors(batch, reading)
        if batch["time"].null_count() == len(batch):
            batch = batch.replace_column(batch.get_column_index("time"), batch["time"].cast(POST["time"]))
        else:
            if order is None and order_evidence(batch["time"]):
                order = _date_order(reading, tables)
            times, unreadable = parse_times(batch["time"], order)
            for value, line in batch.filter(unreadable).select("time", "line").iter_rows():
                reading_as = f" as {order}" if order else ""
                reading.damaged(
                    f"{value[:60]!r} is not a time{reading_as}", line, "Mend it, pass --time none"
                )
            batch = batch.with_columns(time=times).filter(~unreadable)
        reading.tally.kept += len(batch)
        if len(batch):
            yield batch.drop("line")


def _refuse_rounded_authors(batch: pl.DataFrame, reading: Reading) -> None:
    authors = batch["author"]
    if authors.count() and len(rows := authors.str.contains(_ROUNDED_NUMBER).arg_true()):
        cause = f"the author {authors[rows[0]]} is a long id that was rounded, which merges accounts"
        remedy = "Export again with that column as text, or name another with --author."
        raise reading.error(cause, remedy, batch["line"][rows[0]])


def _date_order(reading: Reading, tables: Tables) -> str:
    """Read ahead for a date that settles it. Any that contradicts it then fails as unreadable."""
    doubt = ("", 0)
    for batch in _raw_batches(replace(reading, tally=Tally()), tables):
        evidence = order_evidence(batch["time"])
        if proofs := {order: row for order, row in evidence.items() if order != "ambiguous"}:
            return min(proofs, key=proofs.__getitem__)
        if evidence and not doubt[0]:
            doubt = batch.select("time", "line").row(evidence["ambiguous"])
    cause = f"{doubt[0]!r} could be day-first or month-first, and no date in the file settles it"
    raise reading.error(cause, "Pass --date-order day-first or --date-order month-first.", doubt[1])
