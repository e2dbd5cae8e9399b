"""Measuring models and coders."""

import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from rhetorica.errors import InputError
from rhetorica.evaluation.agreement import agreement_of
from rhetorica.evaluation.authors import evaluate_authors, holds_authors
from rhetorica.evaluation.coders import read_answers
from rhetorica.evaluation.corpus import read_corpus
from rhetorica.evaluation.posts import evaluate_posts
from rhetorica.files import write_text
from rhetorica.report.pages import render
from rhetorica.report.terminal import result_tables
from rhetorica.scoring.scorer import load_scorer

Files = str | Path | Sequence[str | Path]


def as_paths(files: Files) -> list[Path]:
    return [Path(files)] if isinstance(files, str | PathLike) else [Path(file) for file in files]


def evaluate(
    test: Files,
    output: str | Path | None = None,
    *,
    model: str | Path = "default",
    compare: str | Path | None = None,
    gold: Literal["majority", "any"] = "majority",
    by: str | None = None,
    text: str | None = None,
    label: str | None = None,
    resamples: int = 500,
    seed: int = 0,
) -> dict[str, Any]:
    """Metrics with intervals for each test set: labelled posts, or labelled authors.

    `output` is an .html page or a .json file.
    """
    if gold not in ("majority", "any") or resamples < 0:
        raise InputError("gold must be majority or any, and resamples 0 or more")
    if output and Path(output).suffix.lower() not in (".html", ".json"):
        raise InputError("the name does not say which format to write", "End it in .html or .json.", output)
    paths = as_paths(test)
    if all(holds_authors(path) for path in paths):
        sets = evaluate_authors(paths, model, compare, resamples, seed)
    else:
        scorer, rival = load_scorer(model), load_scorer(compare) if compare else None
        sets = evaluate_posts(
            [read_corpus(path, gold, text, label) for path in paths], scorer, rival, by, resamples, seed
        )
    evaluation = {
        "model": str(model),
        "compared_with": compare and str(compare),
        "gold": gold,
        "resamples": resamples,
        "sets": sets,
    }
    if output:
        is_page = Path(output).suffix.lower() == ".html"
        content = (
            render("evaluation.html", evaluation=evaluation, tables=result_tables)
            if is_page
            else json.dumps(evaluation, indent=2)
        )
        write_text(Path(output), content)
    return evaluation


def agreement(files: Files) -> dict[str, dict[str, Any]]:
    """Fleiss' and Cohen's kappa, PABAK and Krippendorff's alpha, for each coded variable."""
    return {variable: agreement_of(table) for variable, table in read_answers(as_paths(files)).items()}
