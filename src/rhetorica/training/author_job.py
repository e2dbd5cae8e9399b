"""What the author recipes share: checked authors by language, and nested cross-validation."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from rhetorica.bundle.manifest import Manifest, write_manifest
from rhetorica.errors import InputError
from rhetorica.evaluation.authors import LabelledAuthors, author_scores, read_authors
from rhetorica.evaluation.metrics import figure
from rhetorica.models.ensemble import Arrays, Member, save_members
from rhetorica.progress import log
from rhetorica.readers.context import ReadOptions
from rhetorica.text.language import detect_languages, main_languages
from rhetorica.training.search import stratified_folds

Tables = dict[str, list[dict[str, Any]]]
OUTER_FOLDS = 5
_RESAMPLES = 1000
# Authors in a language this rare are strays, and join the commonest language.
_STRAY_SHARE = 0.1


def authors_by_language(
    paths: Sequence[Path], truth: str | Path | None, options: ReadOptions, folds: int, nested: int
) -> dict[str, LabelledAuthors]:
    if folds < 2 or nested < 0:
        raise InputError("--folds must be 2 or more, and --nested 0 or more")
    authors = read_authors(paths, Path(truth) if truth else None, options)
    found = main_languages(authors.posts.with_columns(detect_languages(authors.posts["text"])))
    names = authors.posts.select("author").unique(maintain_order=True)
    table = names.join(found, on="author", how="left", maintain_order="left")
    usual = pl.col("lang").is_not_null() & (pl.len().over("lang") >= _STRAY_SHARE * pl.len())
    table = table.with_columns(
        pl.when(usual).then("lang").otherwise(pl.col("lang").drop_nulls().mode().min()).fill_null("en")
    )
    needed = max(folds, 4) if not nested else -(-max(folds, 4) * OUTER_FOLDS // (OUTER_FOLDS - 1)) + 1
    parts = {}
    for language in table["lang"].unique().sort():
        chosen = table["lang"] == language
        labels = authors.labels[chosen.to_numpy()]
        fewest = int(np.bincount(labels, minlength=2).min())
        if fewest == 0:
            raise InputError(
                f"the {language!r} authors are all of one class",
                "Give both spreaders (1) and others (0).",
                paths[0],
            )
        if fewest < needed:
            cause = f"too few authors for {folds} folds: one {language!r} class has {fewest} of {needed}"
            raise InputError(cause, "Give more authors, or fewer --folds.", paths[0])
        posts = authors.posts.filter(pl.col("author").is_in(table["author"].filter(chosen).implode()))
        parts[language] = LabelledAuthors(authors.name, posts, labels)
    return parts


def nested_estimate(
    predict: Callable[[np.ndarray, np.ndarray], np.ndarray], labels: np.ndarray, repeats: int, seed: int
) -> dict[str, Any]:
    """`predict` makes every choice afresh from the authors it is given, and then scores the held-out ones."""
    draws = []
    for repeat in range(repeats):
        probabilities = np.zeros(len(labels))
        for train, held in stratified_folds(labels, OUTER_FOLDS, seed + 1 + repeat):
            probabilities[held] = predict(train, held)
        draws.append(author_scores(labels, probabilities, probabilities >= 0.5, _RESAMPLES, seed))
        log.info(
            "Nested repeat %d of %d: accuracy %.3f.", repeat + 1, repeats, draws[-1]["spreader.accuracy"][0]
        )
    row: dict[str, Any] = {"repeats": repeats}
    for name in ("accuracy", "auc"):
        mean = figure(np.mean([each[f"spreader.{name}"] for each in draws], 0))
        row |= {name: mean["value"], f"{name} low": mean["low"], f"{name} high": mean["high"]}
    return row


def save_author_model(
    folder: Path,
    recipe: str,
    authors: LabelledAuthors,
    members: list[Member],
    arrays: dict[str, Arrays],
    options: dict[str, Any],
    results: Tables,
) -> Tables:
    """`folder` is named after its language. Returns the results under titles that say which."""
    folder.mkdir(exist_ok=True)
    save_members(folder, members, arrays)
    manifest = Manifest(
        recipe=recipe,
        languages=[folder.name],
        labels=["spreader"],
        cleaning="+".join(sorted({member.cleaning for member in members if member.cleaning})),
        thresholds={"spreader": 0.5},
        options=options,
        training_data=[authors.source()],
        metrics=results,
    )
    write_manifest(folder, manifest)
    return {f"{title}: {folder.name}": rows for title, rows in results.items()}
