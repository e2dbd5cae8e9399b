"""Whole small tables with every column: labelled corpora, coders' sheets and glossaries."""

from pathlib import Path

from rhetorica.errors import InputError
from rhetorica.readers.columns import choose_columns
from rhetorica.readers.context import Reading, ReadOptions, Tally
from rhetorica.readers.formats import tables_in
from rhetorica.readers.records import Record


def read_table(path: Path, text: str | None = None) -> tuple[list[int], list[Record]]:
    """Each record's line (see `Records`), and the records under lower-case headers."""
    reading = Reading(path, str(path), ReadOptions(text=text), Tally())
    numbered = [pair for _, records in tables_in(reading, any_header=True) for pair in records]
    if not numbered:
        raise InputError("the file has no rows", "Give a table with a header and at least one row.", path)
    records = [{name.lower(): value for name, value in record.items()} for _, record in numbered]
    return [line for line, _ in numbered], records


def read_records(path: Path, text: str | None = None) -> list[Record]:
    """Records with their text under `text`, and their author, if any, under `author`."""
    _, records = read_table(path, text)
    headers = list(dict.fromkeys(name for record in records for name in record))
    reading = Reading(path, str(path), ReadOptions(text=text), Tally())
    chosen = choose_columns(headers, lambda name: [record.get(name) for record in records[:200]], reading)
    roles = {role: name for role in ("text", "author") if (name := chosen[role])}
    return [record | {role: record.get(name) for role, name in roles.items()} for record in records]
