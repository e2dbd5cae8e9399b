"""Times as people and platforms write them, read to whole seconds in UTC."""

from datetime import UTC, datetime
from functools import lru_cache

import polars as pl

from rhetorica.schema import TIME

_NO_TIME = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n"]
_NUMERIC_DATE = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})\b,?"
_FORMATS = (
    "%Y-%m-%dT%H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M:%S%.f",
    "%a %b %d %H:%M:%S %z %Y",
    "%Y-%m-%dT%H:%M:%S%.f",
    "%Y-%m-%d %H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M",
    "%Y-%m-%d",
    "%Y-%m-%d %I:%M:%S %p",
    "%Y-%m-%d %I:%M %p",
)
_SPANISH_MONTHS = {
    "ene(?:ro)?": "Jan",
    "febrero": "Feb",
    "marzo": "Mar",
    "abr(?:il)?": "Apr",
    "mayo": "May",
    "junio": "Jun",
    "julio": "Jul",
    "ago(?:sto)?": "Aug",
    "sep?tiembre": "Sep",
    "octubre": "Oct",
    "noviembre": "Nov",
    "dic(?:iembre)?": "Dec",
    "del?|a las?|lunes|martes|mi[eé]rcoles|jueves|viernes|s[aá]bado|domingo": "",
}
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}
_SPREADSHEET_EPOCH_DAYS = 25569


def order_evidence(times: pl.Series) -> dict[str, int]:
    """The first row that proves `day-first`, that proves `month-first`, and that is `ambiguous`."""
    parts = times.str.strip_chars().str.extract_groups(_NUMERIC_DATE).struct
    first, second = parts.field("1").cast(pl.Int8), parts.field("2").cast(pl.Int8)
    rows = {
        "day-first": ((first > 12) & (second <= 12)).arg_true(),
        "month-first": ((second > 12) & (first <= 12)).arg_true(),
        "ambiguous": ((first <= 12) & (second <= 12) & (first != second)).arg_true(),
    }
    return {finding: found[0] for finding, found in rows.items() if len(found)}


def parse_times(times: pl.Series, order: str | None) -> tuple[pl.Series, pl.Series]:
    """The times, and which of the values could not be understood."""
    text = times.str.strip_chars()
    numbers = text.str.replace(r"^(\d+),(\d+)$", "${1}.${2}").cast(pl.Float64, strict=False)
    parsed = _from_numbers(numbers)
    pending = text.is_not_null() & numbers.is_null() & ~text.str.to_lowercase().is_in(_NO_TIME)
    if pending.any():
        text = _year_first(text, order)
    for layout in _FORMATS:
        if not (pending & parsed.is_null()).any():
            break
        attempt = text.str.to_datetime(layout, time_unit="us", time_zone="UTC", strict=False)
        parsed = parsed.fill_null(attempt)
    rows = (pending & parsed.is_null()).arg_true()
    if len(rows):
        english = text.gather(rows).str.replace(r"(?i)\b([ap])\.\s?m\.?", "${1}m")
        for spanish, month in _SPANISH_MONTHS.items():
            english = english.str.replace_all(rf"(?i)\b(?:{spanish})\b\.?", month)
        parsed = parsed.scatter(rows, pl.Series([_spelled_out(value) for value in english], dtype=TIME))
    unreadable = (pending | (numbers.abs() >= 1e8).fill_null(False) & numbers.is_not_nan()) & parsed.is_null()
    return parsed.dt.truncate("1s"), unreadable


def _year_first(text: pl.Series, order: str | None) -> pl.Series:
    text = text.str.replace(r"^(\d{1,2}[-/.]\d{1,2}[-/.])([7-9]\d)\b", "${1}19${2}")
    text = text.str.replace(r"^(\d{1,2}[-/.]\d{1,2}[-/.])(\d\d)\b", "${1}20${2}")
    text = text.str.replace(_NUMERIC_DATE, "${3}-${1}-${2}" if order == "month-first" else "${3}-${2}-${1}")
    return text.str.replace(r"^(\d{4})[/.](\d{1,2})[/.]", "${1}-${2}-")


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """Epoch numbers of any unit, 20240314, and spreadsheet serials. Smaller numbers are turns."""
    value = pl.col("value")
    digits = value.cast(pl.Int64, strict=False).cast(pl.String)
    seconds = pl.when(value.is_between(25_000, 75_000)).then(
        ((value - _SPREADSHEET_EPOCH_DAYS) * 86400).round()
    )
    for per_second in (1, 1e3, 1e6, 1e9):
        seconds = seconds.when(value.is_between(1e8 * per_second, 5e9 * per_second)).then(value // per_second)  # type: ignore[assignment]
    times = [(seconds.cast(pl.Int64, strict=False) * 10**6).cast(TIME)]
    for low, high, layout in ((1.9e7, 2.1e7, "%Y%m%d"), (1.9e13, 2.1e13, "%Y%m%d%H%M%S")):
        compact = pl.when(value.is_between(low, high)).then(digits)
        times.append(compact.str.to_datetime(layout, time_unit="us", time_zone="UTC", strict=False))
    return numbers.to_frame("value").select(pl.coalesce(times)).to_series()


def _zone(name: str | None, offset: int | None) -> int:
    return offset if offset is not None else _ZONE_HOURS[name or "UTC"] * 3600


@lru_cache(maxsize=4096)
def _spelled_out(value: str) -> datetime | None:
    from dateutil.parser import parse

    # dateutil reads "GMT+1" the POSIX way, as an hour behind.
    value = value[:100].replace("GMT+", "+").replace("GMT-", "-").replace("UTC+", "+").replace("UTC-", "-")
    try:
        # Two defaults expose a value that leaves out its year or month.
        one, other = (parse(value, default=datetime(2000 + n, n, 1), tzinfos=_zone) for n in (1, 2))
        swapped = value[:4].isdigit() and value[4:5] == "-" and int(value[5:7].strip("-")) > 12
        return one.astimezone(UTC) if one == other and not swapped else None
    except (ValueError, OverflowError, KeyError):
        return None
