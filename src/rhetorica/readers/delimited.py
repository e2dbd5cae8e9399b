"""CSV, TSV and plain text."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from rhetorica.readers import streams
from rhetorica.readers.columns import recognised, usual_column
from rhetorica.readers.context import MAX_RECORD_BYTES, Reading
from rhetorica.readers.grid import HEADER_ROWS, Rows, records_under_header
from rhetorica.readers.records import Records

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"
_SEP_LINE = re.compile(r'(?i)"?sep=(.)"?[,;\t]*[\r\n]+')


def read_delimited(reading: Reading, any_header: bool = False) -> Records:
    """A table if its first lines hold a header, and otherwise a post a line."""
    csv.field_size_limit(MAX_RECORD_BYTES)
    encoding = streams.encoding_of(reading, whole_file=True)
    sample = [line[: streams.HEAD_BYTES] for line in islice(streams.lines(reading, encoding), HEADER_ROWS)]
    declared = _SEP_LINE.fullmatch(sample[0]) if sample else None
    is_table = any_header or bool({".csv", ".tsv"} & {suffix.lower() for suffix in reading.path.suffixes})
    separator = (
        declared[1] if declared else _separator(sample, reading, is_table or bool(reading.options.text))
    )
    if separator is None:
        return _plain_lines(reading, encoding)
    # `id, author, text`: where the header has spaces after its separators, they are not part of any cell.
    cells = max((line.split(separator) for line in sample), key=lambda row: recognised(row, reading))
    padded = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
    rows = _rows(reading, encoding, separator, padded)
    return records_under_header(islice(rows, 1 if declared else 0, None), reading, may_be_guarded=True)


def _separator(sample: list[str], reading: Reading, is_table: bool) -> str | None:
    """The one under which some line looks most like a header."""

    def merit(separator: str) -> tuple[int, int]:
        rows = [next(csv.reader([line.rstrip("\r\n")], delimiter=separator), []) for line in sample]
        rows = [row for row in rows if any(row)]
        names = [recognised(row, reading) for row in rows]
        # Prose can hold one such word between commas, so that alone proves no table.
        sure = is_table or max(names, default=0) > 1
        first = names and names[0] and usual_column("text", rows[0]) and len(rows[0]) == len(rows[-1])
        if not rows or not (sure or first):
            return -1, 0
        return max(names), len(rows[names.index(max(names))])

    best = max((_ONE_COLUMN, *_SEPARATORS), key=merit)
    return best if merit(best)[0] >= 0 else None


def _plain_lines(reading: Reading, encoding: str) -> Records:
    for number, line in enumerate(streams.lines(reading, encoding), 1):
        if streams.undecodable(line) or "\0" in line:
            reading.damaged(
                "this line is corrupt, or in another encoding than the rest", number, "Save the file as UTF-8"
            )
        elif line.strip():
            yield number, {"text": line.rstrip("\r\n")}


def _rows(reading: Reading, encoding: str, separator: str, padded: bool) -> Rows:
    source = streams.lines(reading, encoding)
    record: list[str] = []
    again: deque[str] = deque()
    number, widest = 1, 0

    def feed() -> Iterator[str]:
        size = 0
        while line := (again.popleft() if again else next(source, "")):
            size = size + len(line) if record else len(line)
            if size > MAX_RECORD_BYTES:
                raise csv.Error("too large")
            record.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=padded):
                raw = record[0] if len(record) == 1 else "".join(record)
                if streams.undecodable(raw):
                    reading.damaged(
                        "this row is corrupt, or in another encoding than the rest",
                        number,
                        "Save the file as UTF-8",
                    )
                elif len(cells) < widest and raw[-1] not in "\r\n" and raw.strip():
                    reading.damaged("the file is truncated in the middle of this row", number)
                else:
                    yield number, cells
                widest = len(cells) or widest
                number += len(record)
                record.clear()
            return
        except csv.Error as error:
            if str(error) == "too large" and not reading.options.skip_damaged:
                raise reading.too_large(number) from None
            cause = "a quote opens in this row and is not closed where its cell ends"
            reading.damaged(cause, number, "Close the quote, and double any inside a cell")
            # Only the opening line is lost: those it swallowed are read again.
            again.extendleft(reversed(record[1:]))
            record.clear()
            number += 1
