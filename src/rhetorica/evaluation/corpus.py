"""Reading labelled posts."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from rhetorica.errors import InputError
from rhetorica.evaluation import gold
from rhetorica.readers.labelled import read_records
from rhetorica.schema import CLASS_NAMES, LABELS

_LABEL_COLUMNS = ("labels", "label", "moral_label", "label_gold", "annotation", "class")
# MFRC's makers count two votes as a majority, however many coders saw the post.
_MFRC_CODERS = 3


@dataclass(frozen=True)
class Corpus:
    """`rows` has `text`, a column for each label (null if unknown), and the file's other columns."""

    name: str
    path: Path
    rows: pl.DataFrame

    @property
    def labels(self) -> list[str]:
        return [label for label in LABELS if self.rows[label].is_not_null().any()]


def read_corpus(
    path: str | Path, rule: gold.Rule = "majority", text: str | None = None, label: str | None = None
) -> Corpus:
    path = Path(path)
    records = _merge_coders(read_records(path, text))
    records = [{_own_name(name): value for name, value in record.items()} for record in records]
    columns = list(dict.fromkeys(name for record in records for name in record))
    if label and label.lower() not in columns:
        raise InputError(f"no column is named {label!r}", f"The columns are: {', '.join(columns)}.", path)
    label = label.lower() if label else _label_column(columns)
    if label and _holds_yes_or_no(records, label):
        records = [{**record, "hate": record.get(label)} for record in records]
        label = None

    parsed = []
    for number, record in enumerate(records, 1):
        try:
            parsed.append((_votes(record, label), _named_labels(record, rule)))
        except (ValueError, TypeError) as error:
            raise InputError(
                f"row {number} has the label {str(error)!r}, which is outside the set",
                f"Use {', '.join(CLASS_NAMES)} or a foundation; yes or no in a label's own column.",
                path,
            ) from None
    poles = gold.has_poles(name for votes, _ in parsed if votes for name in votes[0])
    targets = [(gold.moral_gold(*votes, rule, poles) if votes else {}) | named for votes, named in parsed]
    table = pl.DataFrame(targets, schema=dict.fromkeys(LABELS, pl.Float32))
    others = [
        pl.Series(name, [_as_text(record.get(name)) for record in records], pl.String)
        for name in columns
        if name not in LABELS
    ]
    generic = path.name.split(".")[0] in ("train", "dev", "test")
    name = "/".join(path.resolve().parts[-3:]) if generic else path.name
    return Corpus(name.split(".")[0], path, table.hstack(others).with_columns(pl.col("text").fill_null("")))


def _own_name(header: str) -> str:
    return gold.canonical(header) if gold.canonical(header) in LABELS else header


def _as_text(value: Any) -> str | None:
    return None if value is None or isinstance(value, list | dict) else str(value)


def _label_column(columns: list[str]) -> str | None:
    # Beside columns of our own, a lone `label` is the makers' original, in their words.
    candidates = ("labels",) if set(columns) & set(LABELS) else _LABEL_COLUMNS
    return next((name for name in candidates if name in columns), None)


def _holds_yes_or_no(records: list[dict[str, Any]], column: str) -> bool:
    first = next((record[column] for record in records if record.get(column) not in (None, "")), "")
    return str(first).strip().lower() in gold.YES | gold.NO


def _merge_coders(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The official MFTC file lists a tweet's coders, and MFRC's has a row for each coder of each post."""
    listed = records[0].get("annotations")
    if isinstance(listed, list) and listed and isinstance(listed[0], dict):
        return [
            {**record, "coders": [each["annotation"] for each in record["annotations"]]} for record in records
        ]
    if not {"annotator", "annotation"} <= records[0].keys():
        return records
    posts: dict[str, dict[str, Any]] = {}
    for record in records:
        posts.setdefault(record["text"], {**record, "coders": []})["coders"].append(record["annotation"])
    return list(posts.values())


def _votes(record: dict[str, Any], label: str | None) -> tuple[Counter[str], int] | None:
    if "coders" in record:
        is_mfrc = "annotator" in record
        return gold.count_votes(record["coders"]), _MFRC_CODERS if is_mfrc else len(record["coders"])
    if label is None or record.get(label) in (None, ""):
        return None
    if isinstance(record.get("votes"), dict):
        votes = Counter({gold.label_names([name])[0]: count for name, count in record["votes"].items()})
        return votes, _MFRC_CODERS
    return gold.count_votes([record[label]]), 1


def _named_labels(record: dict[str, Any], rule: gold.Rule) -> dict[str, float]:
    answers = {label: gold.yes_or_no(record[label]) for label in LABELS if label in record}
    votes = record.get("votes")
    if rule == "soft" and isinstance(votes, dict) and "hate_speech" in votes:
        answers["hate"] = votes["hate_speech"] / sum(votes.values())
    return {label: answer for label, answer in answers.items() if answer is not None}
