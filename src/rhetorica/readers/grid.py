"""From a grid of cells, perhaps under a title, to records."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from rhetorica.readers.columns import folded, recognised, usual_column
from rhetorica.readers.context import Reading
from rhetorica.readers.records import Records
from rhetorica.schema import POST
from rhetorica.text.formulas import unguard

HEADER_ROWS = 30
Rows = Iterator[tuple[int, Sequence[Any]]]


def _filled(cells: Sequence[Any]) -> int:
    return sum(cell is not None and str(cell).strip() != "" for cell in cells)


def _header_place(top: list[Sequence[Any]], reading: Reading) -> int:
    """The first row with the most known names; failing any, the first that is about as wide as the rest."""
    names = [recognised(cells, reading) for cells in top]
    widths = [_filled(cells) for cells in top]
    first_wide = next(place for place, width in enumerate(widths) if 2 * width > max(widths))
    best = names.index(max(names))
    # One known word among the data, such as a post that says "message", is no header.
    trusted = max(names) > 1 or (max(names) == 1 and best <= first_wide)
    lone_column = max(widths) == 1 and best <= 3 and usual_column("text", [str(cell) for cell in top[best]])
    return best if trusted or lone_column else first_wide


def records_under_header(rows: Rows, reading: Reading, may_be_guarded: bool = False) -> Records:
    rows = (row for row in rows if len(row[1]) == 1 or any(row[1]) or _filled(row[1]))
    top = list(islice(rows, HEADER_ROWS))
    if not any(_filled(cells) for _, cells in top):
        return
    place = _header_place([cells for _, cells in top], reading)
    header_line, header = top[place]
    names: list[str] = []
    for column, cell in enumerate(header, 1):
        name = str(cell or "").strip() or f"column {column}"
        if name in names and usual_column("text", [name]) and not reading.options.text:
            raise reading.error(f"two columns are named {name!r}", "Rename one of them.", header_line)
        names.append(f"{name} {column}" if name in names else name)
    if (
        not recognised(header, reading)
        and any(len(name.split()) > 3 for name in names[:50])
        and len(names) < 4
    ):
        cause = "the first row looks like a post, not a header"
        raise reading.error(cause, "Add a header row that names a `text` column.", header_line)

    width = len(names)
    text = usual_column("text", names)
    needed = names.index(text[0]) + 1 if text else 1
    # Our own CSV files put a quote before cells that a spreadsheet would run.
    ours = may_be_guarded and tuple(map(folded, names[: len(POST)])) == tuple(POST)
    for line, cells in chain(top[place + 1 :], rows):
        if len(cells) != width and not _fits(cells, line, width, needed, reading):
            continue
        if cells == header and width > 1:
            reading.tally.skipped["repeated header"] += 1
            continue
        yield line, dict(zip(names, map(unguard, cells) if ours else cells, strict=False))


def _fits(cells: Sequence[Any], line: int, width: int, needed: int, reading: Reading) -> bool:
    if not _filled(cells):
        return False
    # A row that stops before its text is an empty post, unless it reads like the rest of a broken line.
    is_fragment = len(cells) < needed and len(str(cells[0]).split()) > 1
    if is_fragment or _filled(cells[width:]):
        cause = f"this row has {len(cells)} cells, and the header has {width}"
        reading.damaged(cause, line, "Put quotes round any cell that holds a separator or line break")
        return False
    return True
