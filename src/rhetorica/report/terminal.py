"""Results as tables for a terminal."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from rhetorica.report.pages import with_interval

Table = tuple[str, list[str], list[list[str]]]
_PER_LABEL = ("precision", "recall", "f1", "auc", "calibration_error")
_HEADLINES = {
    "single_label": ("accuracy", "majority_baseline", "weighted_f1", "macro_f1"),
    "foundations": ("macro_f1", "macro_auc", "calibration_error"),
    "poles": ("macro_f1", "macro_auc"),
    "labels.hate": ("accuracy", "majority_baseline", "macro_f1", "auc", "false_alarm_rate"),
    "spreader": ("accuracy", "majority_baseline", "precision", "recall", "f1", "auc"),
}
_PER_SLICE = (
    "single_label.accuracy",
    "foundations.macro_f1",
    "foundations.macro_auc",
    "labels.hate.accuracy",
    "labels.hate.false_alarm_rate",
)


def aligned(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    # Control characters in a file's values must not reach the terminal.
    lines = [[re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _at(result: dict[str, Any], path: str) -> Any:
    for name in path.split("."):
        result = result.get(name, {})
    return result


def _title(path: str) -> str:
    return (
        path.removeprefix("labels.")
        .replace("_", " ")
        .replace(".", ": ")
        .replace("auc", "AUC")
        .replace("f1", "F1")
    )


def result_tables(result: dict[str, Any]) -> Iterator[Table]:
    """One test set's tables, for the terminal and the page alike."""
    paths = [f"{part}.{name}" for part, names in _HEADLINES.items() for name in names]
    yield (
        "Headlines",
        ["measure", "value (95% interval)"],
        [[_title(path), with_interval(_at(result, path))] for path in paths if _at(result, path)],
    )
    if labels := result.get("labels"):
        rows = [
            [label, str(found["positives"]), *(with_interval(found[name]) for name in _PER_LABEL)]
            for label, found in labels.items()
        ]
        yield "By label", ["label", "positives", *map(_title, _PER_LABEL)], rows
    for column, slices in result.get("by", {}).items():
        shown = [path for path in _PER_SLICE if _at(result, path)]
        rows = [
            [value, str(part["rows"]), *(with_interval(_at(part, path)) for path in shown)]
            for value, part in slices.items()
        ]
        yield f"By {column}", [column, "rows", *map(_title, shown)], rows
    if drop := result.get("drop"):
        yield (
            "Drop from the first test set",
            ["measure", "drop"],
            [[_title(path), with_interval(by)] for path, by in drop.items()],
        )
    if compared := result.get("comparison"):
        rows = [
            [
                _title(path),
                with_interval(row["other"]),
                with_interval(row["difference"]),
                f"{row['p_value']:.3f}",
            ]
            for path, row in compared.items()
        ]
        yield (
            "Against the other model (paired bootstrap)",
            ["measure", "other model", "difference", "p"],
            rows,
        )


def evaluation_text(evaluation: dict[str, Any]) -> str:
    parts, setting = [], f"model {evaluation['model']}, {evaluation['gold']} gold"
    for result in evaluation["sets"]:
        parts.append(f"== {result['name']}: {result['rows']:,} rows, {setting} ==")
        parts += [f"{title}\n{aligned(header, rows)}" for title, header, rows in result_tables(result)]
        if confusion := _at(result, "single_label.confusion"):
            classes = confusion["classes"]
            rows = [[name, *row] for name, row in zip(classes, confusion["gold_by_predicted"], strict=True)]
            parts.append(
                "Confusion (gold down, predicted across)\n"
                + aligned(["", *(name[:5] for name in classes)], rows)
            )
    return "\n\n".join(parts)


def _number(value: Any) -> str:
    return "–" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def records_text(records: Sequence[dict[str, Any]]) -> str:
    header = list(dict.fromkeys(name for record in records for name in record))
    return aligned(header, [[_number(record.get(name)) for name in header] for record in records])


def audit_text(audit: dict[str, Any]) -> str:
    measures = ("accuracy", "precision", "recall")
    rows = [
        [label, found["coded"], *(with_interval(found[name]) for name in measures)]
        + [_number(found["agreement"].get(name)) for name in ("cohen_kappa", "krippendorff_alpha")]
        for label, found in audit["labels"].items()
    ]
    table = aligned(["label", "coded", *measures, "coders' kappa", "coders' alpha"], rows)
    return f"The model on {audit['coded_posts']:,} coded posts, weighted to the whole study:\n{table}"
