"""Keeping text from being run as a formula when a CSV file is opened in a spreadsheet."""

import re
from typing import Any

import polars as pl

# Quotes already there count too, so that taking one off again restores any text exactly.
_FORMULA = r"'*(?:[\t\r]|\s*[=+\-@])"
_GUARDED = re.compile(f"'{_FORMULA}")


def guard(cells: pl.Expr) -> pl.Expr:
    return cells.str.replace(f"^({_FORMULA})", "'${1}")


def unguard(cell: Any) -> Any:
    return cell[1:] if type(cell) is str and cell[:1] == "'" and _GUARDED.match(cell) else cell
