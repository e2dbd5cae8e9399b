"""Reading a coder's sheet as a spreadsheet saves it back."""

from pathlib import Path
from typing import Any

import polars as pl

from rhetorica.evaluation import gold
from rhetorica.readers.context import Reading, ReadOptions, Tally
from rhetorica.readers.labelled import read_table
from rhetorica.schema import AUDITED
from rhetorica.text.fingerprints import text_fingerprints
from rhetorica.text.formulas import unguard

SHEET_CHARACTERS = 30_000


def read_sheet(path: Path, sampled: pl.DataFrame) -> dict[str, dict[str, int]]:
    """Answers by the post's row in the study. `sampled` has each sampled post's `row`, `id` and `text`."""
    error = Reading(path, str(path), ReadOptions(), Tally()).error
    lines, records = read_table(path)
    records = [{gold.canonical(name): value for name, value in record.items()} for record in records]
    if "id" not in records[0] or not records[0].keys() & set(AUDITED):
        raise error("this is not an audit sheet", f"It needs `id`, and some of: {', '.join(AUDITED)}.")
    by_id = dict(sampled.select("id", "row").iter_rows())
    by_text: dict[int, list[int]] = {}
    for row, mark in zip(
        sampled["row"], text_fingerprints(sampled["text"].str.head(SHEET_CHARACTERS)).tolist(), strict=True
    ):
        by_text.setdefault(mark, []).append(row)
    marks = text_fingerprints(pl.Series([str(record.get("text") or "") for record in records])).tolist()

    answers: dict[str, dict[str, int]] = {}
    for line, record, mark in zip(lines, records, marks, strict=True):
        name = str(unguard(record.get("id")) or "").strip()
        same_text = by_text.get(mark, []) if record.get("text") else []
        # A spreadsheet rounds long ids and drops leading zeros; the text then finds the post.
        unused = [row for row in same_text if str(row) not in answers]
        row = by_id.get(name, unused[0] if unused else None)
        if row is None:
            raise error(
                f"the id {name!r} is not in this study's sample",
                "Use a sheet made by `audit sample` for it.",
                line,
            )
        if same_text and row not in same_text:
            raise error(
                f"the id {name!r} stands beside another post's text", "Sort whole rows, not one column.", line
            )
        given: dict[str, int] = {}
        for label in AUDITED:
            try:
                answer = gold.yes_or_no(record.get(label))
            except ValueError:
                raise error(
                    f"{_shown(record[label])} under {label} is not an answer",
                    "Use 1 or 0, yes or no, or a blank.",
                    line,
                ) from None
            given |= {} if answer is None else {label: int(answer)}
        if answers.setdefault(str(row), given) != given:
            raise error(
                f"the id {name!r} is coded twice, differently",
                "Keep one row a post, and one sheet a coder.",
                line,
            )
    if not any(answers.values()):
        raise error("no cell is coded", "Fill in 1 or 0, save the sheet, and apply it again.")
    return {row: given for row, given in answers.items() if given}


def _shown(cell: Any) -> str:
    return repr(str(cell)[:40])
