"""Lining up coders' answers from the files that people keep them in."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rhetorica.errors import InputError
from rhetorica.evaluation import gold
from rhetorica.readers.labelled import read_table
from rhetorica.schema import LABELS

# variable -> item -> coder -> answer
Answers = dict[str, dict[str, dict[str, Any]]]
_ITEM_COLUMNS = ("id", "tweet_id", "item", "unit", "text", "tweet_text")
_CODER_COLUMNS = ("annotator", "coder", "rater")
_ANSWER_COLUMNS = ("annotation", "label", "labels", "moral_label", "code", "answer")
_ABOUT_THE_POST = {*_ITEM_COLUMNS, "author", "time", "group", "domain", "lang", "notes", "note", "comment"}


def _answer(cell: Any) -> str | None:
    try:
        answer = gold.yes_or_no(cell)
        return None if answer is None else str(int(answer))
    except ValueError:
        return gold.canonical(
            str(cell[0] if isinstance(cell, list) and cell else cell).split(",")[0].split("|")[0]
        )


def _first(names: Sequence[str], record: dict[str, Any]) -> str | None:
    return next((name for name in names if name in record), None)


def read_answers(paths: Sequence[Path]) -> dict[str, list[list[Any]]]:
    """For each coded variable, a row an item and a column a coder. Of several labels, the first counts."""
    answers: Answers = {}
    for number, path in enumerate(paths):
        _, records = read_table(path)
        item_column = _first(_ITEM_COLUMNS, records[0])
        for row, record in enumerate(records):
            record = {gold.canonical(name): value for name, value in record.items()}
            item = str(record.get(item_column) if item_column else row)
            for variable, coder, cell in _cells(record, f"file {number}" if len(paths) > 1 else None):
                answers.setdefault(variable, {}).setdefault(item, {})[coder] = _answer(cell)
    tables = {}
    for variable, items in answers.items():
        coders = sorted({coder for item in items.values() for coder in item})
        table = [[item.get(coder) for coder in coders] for item in items.values()]
        if any(sum(answer is not None for answer in item) > 1 for item in table):
            tables[variable] = table
    if not tables:
        raise InputError(
            "no item was coded by two coders",
            "Give a file a coder with the same ids, or one file with a column a coder.",
            paths[0],
        )
    return tables


def _cells(record: dict[str, Any], coder: str | None) -> list[tuple[str, str, Any]]:
    """The variable, coder and answer of each cell that holds one."""
    if isinstance(record.get("annotations"), list):
        return [
            ("label", str(each["annotator"]), each["annotation"])
            if isinstance(each, dict)
            else ("label", str(place), each)
            for place, each in enumerate(record["annotations"])
        ]
    if coder_column := _first(_CODER_COLUMNS, record):
        coder = str(record[coder_column])
    others = [name for name in record if name not in _ABOUT_THE_POST]
    if coder is None:
        return [("label", name, record[name]) for name in others]
    variables = [name for name in record if name in (*LABELS, *_ANSWER_COLUMNS)]
    return [(name, coder, record[name]) for name in variables or others if name != coder_column]
