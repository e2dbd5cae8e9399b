"""Excel workbooks."""

import warnings
import zipfile
import zlib
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import ParseError

from rhetorica.errors import InputError
from rhetorica.progress import log
from rhetorica.readers.columns import recognised
from rhetorica.readers.context import MAX_WORKBOOK_BYTES, Reading
from rhetorica.readers.grid import HEADER_ROWS, Rows, records_under_header
from rhetorica.readers.records import Records

_MOST_ROWS = 2**20


def read_workbook(reading: Reading) -> list[Records]:
    """The records of each sheet that has a known header, or else of the first sheet."""
    import openpyxl

    try:
        _check_archive(reading)
        with warnings.catch_warnings(action="ignore"):
            # A file object, since a name would have to end in .xlsx.
            book = openpyxl.load_workbook(
                reading.path.open("rb"), read_only=True, data_only=True, keep_links=False
            )
    except (zipfile.BadZipFile, zlib.error, ParseError, KeyError, ValueError, SyntaxError, OSError) as error:
        if isinstance(error, InputError):
            raise
        raise _damaged(reading, error) from None
    sheets = []
    for sheet in book.worksheets:
        rows = _rows(sheet, reading)
        top = list(islice(rows, HEADER_ROWS))
        if top:
            names = max(recognised(cells, reading) for _, cells in top)
            sheets.append((sheet.title, names, chain(top, rows)))
    enough = min(2, max((names for _, names, _ in sheets), default=0))
    chosen = [sheet for sheet in sheets if sheet[1] >= enough][: None if enough else 1]
    for title in (sheet[0] for sheet in sheets if sheet not in chosen):
        log.warning("%s: the sheet %r has no header of posts, and is not read.", reading.name, title)
    return [records_under_header(rows, reading) for _, _, rows in chosen]


def _check_archive(reading: Reading) -> None:
    with zipfile.ZipFile(reading.path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise reading.error("this is a zip file, not an xlsx workbook", "Unzip it, or save it as xlsx.")
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            cause = f"the workbook unpacks to over the limit of {MAX_WORKBOOK_BYTES >> 30} GiB"
            raise reading.error(cause, "Save it as CSV.")


def _damaged(reading: Reading, error: Exception, row: int | None = None) -> Exception:
    cause = f"the workbook is truncated or corrupt, or declares XML entities ({type(error).__name__})"
    return reading.error(cause, "Save it again from a spreadsheet.", row)


def _rows(sheet: Any, reading: Reading) -> Rows:
    from openpyxl.utils.escape import unescape

    # Producers misstate a sheet's size, and trusting it would drop rows.
    sheet.reset_dimensions()
    number = width = 0
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > _MOST_ROWS:
                raise ValueError
            if any(value is not None for value in values):
                cells = [unescape(value) if type(value) is str else value for value in values]
                width = max(width, len(cells))
                yield number, cells + [None] * (width - len(cells))
    except (zipfile.BadZipFile, zlib.error, ParseError, IndexError, ValueError, SyntaxError) as error:
        raise _damaged(reading, error, number + 1) from None
