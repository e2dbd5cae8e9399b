"""Validating a study on its own posts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from rhetorica.aggregate.correction import FEWEST_OWN_ROWS
from rhetorica.aggregate.ledger import Ledger
from rhetorica.aggregate.sampling import draw_sample
from rhetorica.api.analysis import publish
from rhetorica.api.evaluation import Files, as_paths
from rhetorica.bundle.seen import seen_texts
from rhetorica.errors import InputError
from rhetorica.evaluation.sheets import SHEET_CHARACTERS, read_sheet
from rhetorica.files import write_text
from rhetorica.progress import log
from rhetorica.report.pages import render
from rhetorica.runs.coding import Coding
from rhetorica.runs.study import Study
from rhetorica.schema import AUDITED
from rhetorica.text.fingerprints import is_among
from rhetorica.writers.tables import write_table, writer_for


def sample(
    study: str | Path, size: int = 300, output: str | Path | None = None, *, seed: int = 0
) -> pl.DataFrame:
    """Draw posts to code, and return the blind sheet. With `output`, write it and a coding guide."""
    if size < 1 or seed < 0:
        raise InputError("the size must be 1 or more, and the seed 0 or more", "300 posts suit most studies.")
    if output:
        writer_for(Path(output))
        if Path(output).exists():
            raise InputError(
                "this file exists, and may hold someone's coding", "Choose another name.", output
            )
    folder = Study(study)
    with folder.editing():
        drawn = draw_sample(lambda: _candidates(folder), size, seed)
        if drawn.is_empty():
            raise InputError(
                "the model was trained on every post of this study", "Analyse other posts.", study
            )
        drawn = Coding(folder).add_sample(drawn)
    blanks = dict.fromkeys(AUDITED, pl.lit(None, pl.Int8))
    sheet = drawn.select("id", pl.col("text").str.head(SHEET_CHARACTERS), **blanks)
    if output:
        guide = Path(output).with_suffix(".guide.txt")
        write_table([sheet], Path(output))
        write_text(guide, render("coding-guide.txt") + "\n")
        log.info("Wrote %d posts to %s, and the coding guide to %s.", len(sheet), output, guide)
    return sheet


def _candidates(study: Study) -> Iterator[pl.DataFrame]:
    seen = seen_texts([study.private])
    for posts in study.posts(["id", "group", "text", "status", *AUDITED]):
        posts = posts.filter(status="ok")
        yield posts.filter(~is_among(posts["text"], seen))


def apply(study: str | Path, sheets: Files = ()) -> dict[str, Any]:
    """Add a sheet a coder to the answers already kept, and correct the study by them all.

    A coder is known by the sheet's file name. Returns the coders' agreement and the model's accuracy.
    """
    paths = as_paths(sheets)
    folder = Study(study)
    with folder.editing():
        coding, run = Coding(folder), folder.run()
        samples = coding.samples()
        if not samples:
            raise InputError(
                "this study has no audit sample", "Draw one with `rhetorica audit sample`.", study
            )
        sampled = pl.concat(samples).unique("row", maintain_order=True)
        coders = [path.stem for path in paths]
        if len(set(coders)) < len(coders):
            coders = [f"{path.resolve().parent.name}/{path.name}" for path in paths]
        # Every sheet is checked before any is kept.
        answers = {coder: read_sheet(path, sampled) for coder, path in zip(coders, paths, strict=True)}
        for path in paths:
            coding.archive(path)
        coding.record(answers)
        with folder.staging() as stage, Ledger(folder.private) as ledger:
            for posts in folder.posts():
                ledger.add(posts)
            publish(stage, folder.folder, ledger, coding, run, folder.notes()["private_groups"])
            if run["audit"] is None:
                raise InputError(
                    "no coded post can validate the model",
                    "Code a sheet from `audit sample`, and name it here.",
                    study,
                )
    if thin := [label for label, found in run["audit"]["labels"].items() if found["coded"] < FEWEST_OWN_ROWS]:
        log.warning("Not corrected, having fewer than %d coded posts: %s.", FEWEST_OWN_ROWS, ", ".join(thin))
    return dict(run["audit"])
