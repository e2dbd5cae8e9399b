"""Writing a stream of frames as CSV, JSON Lines, Parquet or xlsx."""

import gzip
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import polars as pl

from rhetorica.errors import InputError
from rhetorica.files import whole_file
from rhetorica.text.formulas import guard

Frames = Iterator[pl.DataFrame]
_ISO = "%Y-%m-%dT%H:%M:%SZ"
_SHEET_ROWS, _CELL_CHARACTERS = 2**20 - 1, 32767
_ROW_GROUP = 32768


def iso_times(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.selectors.datetime().dt.strftime(_ISO))


def _lists_joined(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.col(pl.List(pl.String)).list.join("|"))


def _csv(frames: Frames, file: IO[bytes], separator: str = ",") -> None:
    for place, frame in enumerate(frames):
        frame = _lists_joined(frame).with_columns(guard(pl.col(pl.String)))
        frame.columns = pl.select(guard(pl.lit(pl.Series(frame.columns)))).to_series().to_list()
        text = frame.write_csv(include_header=place == 0, separator=separator, datetime_format=_ISO)
        file.write(text.encode())


def _json_lines(frames: Frames, file: IO[bytes]) -> None:
    for frame in frames:
        file.write(iso_times(frame).write_ndjson().encode())


def _parquet(frames: Frames, file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    first = next(frames)
    schema = first.head(0).to_arrow().schema
    held: list[pl.DataFrame] = []
    repeating = [name for name in first.columns if name not in ("id", "text")]
    with pq.ParquetWriter(file, schema, compression="zstd", use_dictionary=repeating) as writer:
        for frame in chain([first], frames, [None]):
            held += [] if frame is None else [frame]
            if held and (
                frame is None or sum(map(len, held)) >= _ROW_GROUP or frame.estimated_size() > 2**22
            ):
                writer.write_table(pl.concat(held, rechunk=True).to_arrow())
                held = []


def _xlsx(frames: Frames, file: IO[bytes]) -> None:
    import xlsxwriter

    instead = "Write .csv, .jsonl or .parquet instead."
    settings = {
        "constant_memory": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    with xlsxwriter.Workbook(file, settings) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        # The text format keeps a cell text even after someone edits it.
        as_text = book.add_format({"num_format": "@"})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        written = 0
        for frame in frames:
            if written == 0:
                for column, name in enumerate(frame.columns):
                    sheet.set_column(column, column, 80 if name == "text" else 21)
                    sheet.write_string(0, column, name)
            if written + len(frame) > _SHEET_ROWS:
                raise InputError(f"a worksheet holds at most {_SHEET_ROWS:,} rows", instead)
            styles = [wrapped if name == "text" else as_text for name in frame.columns]
            for written, row in enumerate(_lists_joined(frame).iter_rows(), written + 1):  # noqa: B020
                for column, value in enumerate(row):
                    if isinstance(value, str):
                        if len(value) > _CELL_CHARACTERS:
                            cause = f"row {written:,} has a cell of over {_CELL_CHARACTERS:,} characters"
                            raise InputError(cause, instead)
                        _write_text(sheet, written, column, value, styles[column])
                    elif value is not None:
                        sheet.write(written, column, value)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would pass this through as its own rich-text XML.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


_WRITERS: dict[str, Callable[[Frames, IO[bytes]], None]] = {
    ".csv": _csv,
    ".tsv": lambda frames, file: _csv(frames, file, "\t"),
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".parquet": _parquet,
    ".xlsx": _xlsx,
}


def writer_for(path: Path) -> Callable[[Frames, IO[bytes]], None]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _WRITERS:
        raise InputError(
            "the name does not say which format to write", "End it in .csv, .jsonl, .parquet or .xlsx.", path
        )
    return _WRITERS[suffix]


def write_table(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """`frames` must hold at least one frame, if only an empty one."""
    write = writer_for(path)
    with whole_file(path) as temporary, temporary.open("wb") as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 4, file, mtime=0) as packed:
                write(iter(frames), packed)  # type: ignore[arg-type]
        else:
            write(iter(frames), file)
