"""Labelled authors: reading them, and evaluating a profile against them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from rhetorica.aggregate.profiling import Profiler
from rhetorica.bundle.manifest import DataSource
from rhetorica.errors import InputError
from rhetorica.evaluation import gold
from rhetorica.evaluation.metrics import Scores, binary_scores, bootstrap, figure
from rhetorica.evaluation.posts import comparison
from rhetorica.readers.context import ReadOptions
from rhetorica.readers.labelled import read_table
from rhetorica.readers.source import Source
from rhetorica.schema import POST
from rhetorica.scoring.scorer import load_scorer
from rhetorica.text.encodings import read_text

TRUTH = "truth.txt"


@dataclass(frozen=True)
class LabelledAuthors:
    """`posts` are in author order, and `labels` has one 0 or 1 for each author in that order."""

    name: str
    posts: pl.DataFrame
    labels: np.ndarray

    def source(self) -> DataSource:
        content = self.posts.write_ndjson().encode() + self.labels.tobytes()
        return DataSource(self.name, len(self.labels), hashlib.sha256(content).hexdigest())


def holds_authors(path: Path) -> bool:
    return path.is_dir() and any(path.rglob(TRUTH))


def _label_pairs(path: Path) -> list[tuple[str, Any]]:
    filled = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    if filled and ":::" in filled[0]:
        return [(line.partition(":::")[0], line.partition(":::")[2]) for line in filled]
    _, records = read_table(path)
    column = next((name for name in ("spreader", "label", "class") if name in records[0]), None)
    if "author" not in records[0] or column is None:
        raise InputError(
            "these are not authors' labels",
            "Give lines of `id:::0` or `id:::1`, or columns `author` and `label`.",
            path,
        )
    return [(str(record.get("author")).strip(), record.get(column)) for record in records]


def _read_labels(paths: Sequence[Path]) -> dict[str, int]:
    labels: dict[str, int] = {}
    for path in paths:
        for author, cell in _label_pairs(path):
            try:
                answer = gold.yes_or_no(cell)
            except ValueError:
                raise InputError(f"{author!r} has the label {cell!r}", "Use 0 or 1.", path) from None
            if answer is not None and labels.setdefault(author, int(answer)) != answer:
                raise InputError(f"{author!r} is labelled both 0 and 1", "Keep one label an author.", path)
    return labels


def read_authors(
    paths: Sequence[Path], truth: Path | None = None, options: ReadOptions | None = None
) -> LabelledAuthors:
    """Posts in any format, with labels from `truth` or from the truth.txt files among them."""
    posts = pl.concat([POST.to_frame(), *Source(list(paths), options or ReadOptions()).posts()]).drop_nulls(
        "author"
    )
    label_files = [truth] if truth else [file for path in paths for file in sorted(path.rglob(TRUTH))]
    if not label_files:
        raise InputError(
            "the authors have no labels",
            "Put a truth.txt in the folder, or name a file with --truth.",
            paths[0],
        )
    labels, authors = _read_labels(label_files), set(posts["author"])
    for strays, cause in (
        (authors - labels.keys(), "authors have no label"),
        (labels.keys() - authors, "labels have no author with posts"),
    ):
        if strays:
            raise InputError(
                f"{len(strays)} {cause}, such as {min(strays)!r}",
                "Make the labels and the posts match.",
                label_files[0],
            )
    ordered = np.array([labels[author] for author in sorted(authors)])
    return LabelledAuthors(
        "/".join(paths[0].resolve().parts[-3:]), posts.sort("author", maintain_order=True), ordered
    )


def author_scores(
    labels: np.ndarray, probabilities: np.ndarray, flags: np.ndarray, resamples: int, seed: int
) -> Scores:
    def score(weights: np.ndarray) -> Scores:
        return {
            f"spreader.{name}": values
            for name, values in binary_scores(labels == 1, flags, probabilities, weights).items()
        }

    return bootstrap(score, np.arange(len(labels)), resamples, seed)


def _profiled(authors: LabelledAuthors, model: str | Path) -> pl.DataFrame:
    profiler = Profiler(model)
    scored = authors.posts.hstack(load_scorer(profiler.post_model).scores(authors.posts["text"]))
    return (
        profiler.authors([scored])
        .sort("author")
        .with_columns(pl.col("spreader").fill_null(0), flag=pl.col("verdict") == "review")
    )


def evaluate_authors(
    paths: Sequence[Path], model: str | Path, rival: str | Path | None, resamples: int, seed: int
) -> list[dict[str, Any]]:
    """A result for each folder, and for each language where it has several."""
    results = []
    for path in paths:
        authors = read_authors([path])
        tables = [_profiled(authors, each) for each in (model, rival) if each]
        languages = tables[0]["lang"].fill_null("")
        parts = [("", np.ones(len(languages), bool))]
        if languages.n_unique() > 1:
            parts += [
                (f" ({code})", (languages == code).to_numpy())
                for code in languages.unique().sort()
                if (languages == code).sum() >= 10
            ]
        for suffix, rows in parts:
            draws = [
                author_scores(
                    authors.labels[rows],
                    table["spreader"].to_numpy()[rows],
                    table["flag"].to_numpy()[rows],
                    resamples,
                    seed,
                )
                for table in tables
            ]
            result = {"name": authors.name + suffix, "resampled_by": "author", "rows": int(rows.sum())}
            result["spreader"] = {name.partition(".")[2]: figure(values) for name, values in draws[0].items()}
            if rival:
                result["comparison"] = comparison(draws[0], draws[1], ("spreader.accuracy", "spreader.auc"))
            results.append(result)
    return results
