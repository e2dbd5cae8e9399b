"""report.html. Only rows that `aggregate` marks safe ever reach the template."""

import math
from typing import Any

import polars as pl

from rhetorica.aggregate.ledger import NO_GROUP
from rhetorica.aggregate.summary import FEWEST_ANONYMOUS_POSTS, FEWEST_AUTHORS, Summary
from rhetorica.report.pages import render
from rhetorica.schema import FOUNDATIONS, POLES

_PROFILED_GROUPS, _TRENDED_GROUPS, _LISTED_GROUPS = 12, 6, 1000
_FINDINGS = 5
_FALSE_DISCOVERY_RATE = 0.05
Cells = dict[str, dict[str, Any]]


def _by_label(table: pl.DataFrame) -> Cells:
    return {row["label"]: row for row in table.iter_rows(named=True)}


def _by_group(table: pl.DataFrame) -> dict[Any, Cells]:
    return {group: _by_label(rows) for (group,), rows in table.partition_by("group", as_dict=True).items()}


def _axis_end(*columns: pl.Series) -> float:
    greatest = max((value for column in columns for value in column), default=0)
    return min(1.0, max(0.1, math.ceil(greatest * 10) / 10))


def _series(table: pl.DataFrame, labels: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Each label's points; none where fewer than two periods can be shown."""
    series = {label: table.filter(label=label).sort("period").to_dicts() for label in labels}
    return series if all(len(points) > 1 for points in series.values()) else {}


def _trends(summary: Summary, groups: list[dict[str, Any]], labels: list[str]) -> dict[str, Any]:
    grouped = [group for group in groups[:_TRENDED_GROUPS] if len(groups) > 1]
    tables = [("All posts", summary.overall_trends.filter("safe"))]
    tables += [(group["name"], summary.trends.filter("safe", group=group["key"])) for group in grouped]
    rows = [(name, series) for name, table in tables if (series := _series(table, labels))]
    if not rows:
        return {}
    dates = [point["period"] for _, series in rows for point in series[labels[0]]]
    ends = {label: _axis_end(*(table.filter(label=label)["high"] for _, table in tables)) for label in labels}
    return {"rows": rows, "first": min(dates), "last": max(dates), "ends": ends, "period": summary.period}


def study_report(summary: Summary, run: dict[str, Any]) -> str:
    shown = summary.groups.filter("safe")
    labels = [label for label in (*FOUNDATIONS, "hate") if label in run["model"]["labels"]]
    visible = set(shown["group"])
    names = {group: name for group, name in summary.public_names.items() if group in visible}
    if list(summary.public_names) == [NO_GROUP]:
        names = dict.fromkeys(names, "All posts")
    listed = pl.col("group").is_in(list(names)[:_LISTED_GROUPS])
    differences = summary.differences.filter("safe", listed).with_columns(
        clear=pl.col("q_value") < _FALSE_DISCOVERY_RATE
    )
    hateful = summary.among_hateful.filter("safe", pl.col("label") != "hate")
    cells, rests, hateful_cells = _by_group(shown.filter(listed)), _by_group(differences), _by_group(hateful)
    groups: list[dict[str, Any]] = [
        {
            "key": key,
            "name": name,
            "cells": cells[key],
            "rest": rests.get(key, {}),
            "hateful": hateful_cells.get(key, {}),
        }
        for key, name in list(names.items())[:_LISTED_GROUPS]
    ]
    profiled = shown.filter(pl.col("group").is_in(list(names)[:_PROFILED_GROUPS]))
    overall = summary.overall.filter("safe")
    findings = differences.filter("clear", pl.col("difference") > 0, pl.col("label").is_in(labels))
    findings = findings.sort("cohens_h", "group", descending=[True, False]).head(_FINDINGS)
    return render(
        "report.html",
        run=run,
        audit=run.get("audit"),
        labels=labels,
        names=names,
        groups=groups,
        profiled=groups[:_PROFILED_GROUPS] if len(groups) > 1 else [],
        grouped=list(summary.public_names) not in ([], [NO_GROUP]),
        hidden_groups=len(summary.public_names) - len(names),
        overall=_by_label(overall),
        leading=overall.filter(pl.col("label").is_in(FOUNDATIONS))
        .sort("share", descending=True, maintain_order=True)
        .to_dicts(),
        findings=findings.to_dicts(),
        hateful=hateful_cells.get(None, {}),
        notices=summary.notices.filter("safe").to_dicts(),
        trends=_trends(summary, groups, labels),
        axis_end=_axis_end(
            *(table.filter(pl.col("label").is_in(labels))["high"] for table in (profiled, overall))
        ),
        pole_end=_axis_end(
            *(table.filter(pl.col("label").is_in(POLES))["share"] for table in (profiled, overall))
        ),
        anonymous=summary.anonymous,
        fewest=f"{FEWEST_ANONYMOUS_POSTS} posts" if summary.anonymous else f"{FEWEST_AUTHORS} authors",
        fewest_authors=FEWEST_AUTHORS,
    )
