"""From records to batches of posts, with times still as text."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

import polars as pl

from rhetorica.errors import InputError
from rhetorica.readers.columns import choose_columns, named_columns, usual_column
from rhetorica.readers.context import BATCH_CHARACTERS, BATCH_ROWS, MAX_RECORD_BYTES, Reading
from rhetorica.readers.records import CHAT, Platform, Post, Record, Records, flattened
from rhetorica.schema import POST

_NOBODY = ["", "[deleted]", "[removed]", "redacted", "[redacted]", "deleted user", "deleted account"]
_YES = ["true", "yes", "y", "1", "sí", "si", "verdadero"]
# Small, so that records die young and the garbage collector has little to walk.
_CHUNK_ROWS = 512
Columns = dict[str, list[Any]]


def batches(platform: Platform | None, records: Records, reading: Reading) -> Iterator[pl.DataFrame]:
    """Frames with the post columns and `line`."""
    chunks = _from_platform(platform, records, reading) if platform else _from_columns(records, reading)
    batch: Columns = {}
    characters = 0
    for chunk in chunks:
        for name, values in chunk.items():
            batch.setdefault(name, []).extend(values)
        lengths = [len(text) if type(text) is str else 0 for text in chunk["text"]]
        if max(lengths) > MAX_RECORD_BYTES:
            raise reading.too_large(chunk["line"][lengths.index(max(lengths))])
        characters += sum(lengths)
        if len(batch["line"]) >= BATCH_ROWS or characters > BATCH_CHARACTERS:
            yield _frame(batch)
            batch, characters = {}, 0
    if batch:
        yield _frame(batch)


def _from_platform(platform: Platform, records: Records, reading: Reading) -> Iterator[Columns]:
    overrides: dict[str, str | None] | None = None
    posts: list[Post] = []
    lines: list[int] = []
    for line, page in records:
        try:
            for record in platform.unpack(page) if platform.unpack else (page,):
                post = platform.post(record)
                if isinstance(post, str):
                    reading.tally.skipped[post] += 1
                    continue
                if overrides is None:
                    overrides = _overrides(record, post, reading)
                if overrides:
                    fields = _fields(record)
                    named: Record = {role: fields.get(name or "") for role, name in overrides.items()}
                    post = post._replace(**named)
                if post.private_group:
                    reading.tally.private_groups.add(str(post.group).strip())
                posts.append(post)
                lines.append(line)
        except (KeyError, TypeError, AttributeError, IndexError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            fault = f"lacks {error}" if isinstance(error, KeyError) else "has a field of the wrong kind"
            reading.damaged(f"the record {fault}", line)
        if len(posts) >= _CHUNK_ROWS:
            yield _transposed(posts, lines)
            posts, lines = [], []
    if posts:
        yield _transposed(posts, lines)


def _fields(record: Record) -> Record:
    return flattened({"chat" if name == CHAT else name: value for name, value in record.items()})


def _overrides(record: Record, post: Post, reading: Reading) -> dict[str, str | None]:
    """The columns that the user named, and a usual group or time column where the producer gives none."""
    overrides = named_columns(list(_fields(record)), reading)
    plain = [name for name, value in record.items() if type(value) is str]
    for role in ("group", "time"):
        if getattr(post, role) is None and (added := usual_column(role, plain)):
            overrides.setdefault(role, added[0])
    return overrides


def _transposed(posts: list[Post], lines: list[int]) -> Columns:
    return {**dict(zip(Post._fields[:6], map(list, zip(*posts, strict=True)), strict=False)), "line": lines}


def _from_columns(records: Records, reading: Reading) -> Iterator[Columns]:
    headers: dict[str, None] = {}
    chosen: dict[str, str | None] = {}
    while chunk := list(islice(records, _CHUNK_ROWS)):
        rows = [_fields(row) if dict in map(type, row.values()) else row for _, row in chunk]
        header_count = len(headers)
        for names in dict.fromkeys(map(tuple, rows)):
            headers |= dict.fromkeys(names)
        if len(headers) > header_count or not chosen:
            # JSON may leave a field out for many records; a role once filled never changes.
            found = choose_columns(list(headers), lambda name: [row.get(name) for row in rows], reading)  # noqa: B023
            chosen = found | {role: name for role, name in chosen.items() if name or role not in POST}
        columns = {
            role: [row.get(name) for row in rows] if name else [None] * len(rows)
            for role, name in chosen.items()
            if name or role in POST
        }
        yield columns | {"line": [line for line, _ in chunk]}


def _cell_text(value: Any) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, float | Decimal) and -(2**53) < value < 2**53 and value % 1 == 0:
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).encode(errors="replace").decode()


def _text_series(name: str, values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    try:
        if len(kinds) <= 1 and kinds <= {str, int, bool}:
            return (
                pl.Series(name, values, pl.String)
                if kinds <= {str}
                else pl.Series(name, values).cast(pl.String)
            )
    except (OverflowError, TypeError, UnicodeError):
        pass
    return pl.Series(name, [_cell_text(value) for value in values], pl.String)


def _key(name: str, absent: list[str]) -> pl.Expr:
    value = pl.col(name).str.strip_chars()
    return pl.when(~value.str.to_lowercase().is_in(absent)).then(value)


_DAY = pl.col("day").str.strip_suffix(" 00:00:00")
_DAY_AND_CLOCK = (
    pl.when(pl.col("clock").str.contains(r"^\s*\d{1,2}:\d\d") & _DAY.str.contains(r"\d"))
    .then(_DAY + " " + pl.col("clock"))
    .otherwise(pl.col("time").replace("", None).fill_null(_DAY))
)
_TIDY = {
    "id": _key("id", [""]),
    "author": _key("author", _NOBODY),
    "group": _key("group", [""]),
    "text": pl.col("text").fill_null(""),
    "repost": pl.col("repost").str.strip_chars().str.to_lowercase().is_in(_YES).fill_null(False),
}


def _frame(batch: Columns) -> pl.DataFrame:
    lines = pl.Series("line", batch.pop("line"), pl.Int64)
    frame = pl.DataFrame([*(_text_series(name, values) for name, values in batch.items()), lines])
    columns = _TIDY | {"time": _DAY_AND_CLOCK if "clock" in frame else pl.col("time")}
    return frame.select(*(columns[name].alias(name) for name in POST), "line")
