"""The `cervero` recipe: four n-gram models and one of author features, stacked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from rhetorica.errors import InputError
from rhetorica.evaluation.authors import LabelledAuthors
from rhetorica.extractors import ngrams
from rhetorica.extractors.sets import Resources
from rhetorica.models.ensemble import Arrays, Member, predict, stacked_probabilities
from rhetorica.progress import log
from rhetorica.readers.context import ReadOptions
from rhetorica.training import learners
from rhetorica.training.author_job import Tables, authors_by_language, nested_estimate, save_author_model
from rhetorica.training.search import Found, Settings, grid, search, stratified_folds

FEATURE_SETS = ("style", "personality", "psycholinguistic", "emotion")
_CLEANINGS = ("alphanumeric", "emoticons")
_VECTORS = grid(cleaning=_CLEANINGS, lengths=[(1,), (1, 2), (2,)], min_df=range(3, 11))
_GRIDS = {
    "logistic": grid(C=[0.1, 1, 10, 100, 1000]),
    "svc": grid(C=[1, 10, 100, 1000]),
    "forest": grid(n_estimators=[100, 300, 400], min_samples_leaf=range(5, 11)),
    "xgboost": grid(
        eta=[0.01, 0.1, 0.3],
        trees=[200, 300],
        max_depth=range(3, 7),
        subsample=[0.6, 0.7, 0.8],
        colsample_bytree=[0.5, 0.6, 0.7],
    ),
}
_FEATURE_AXES: dict[str, Sequence[float]] = {
    "min_child_weight": range(2, 6),
    "gamma": [0, 1, 2, 4],
    "subsample": [0.6, 0.8, 1],
    "colsample_bytree": [0.8, 0.9, 1],
    "colsample_bynode": [0.8, 0.9, 1],
    "max_depth": range(2, 5),
    "eta": [0.1, 0.2, 0.3],
    "alpha": [0.1, 0.3, 0.7],
    "trees": [100, 150, 200],
}
_META = grid(C=[0.1, 0.5, 1, 2], l1_ratio=[0, 0.25, 0.5, 0.75, 1]) + grid(alpha=range(1, 16))
# How many settings of each grid the quick search draws.
_QUICK = {"logistic": 48, "svc": 32, "forest": 6, "xgboost": 4, "features": 4, "meta": 6}
_LEARNERS: dict[str, Callable[..., Arrays]] = {
    "logistic": learners.logistic,
    "svc": learners.support_vectors,
    "forest": learners.forest,
    "xgboost": learners.booster,
    "features": learners.booster,
    "meta": learners.meta,
}


@dataclass(frozen=True)
class _Stack:
    members: list[Member]
    arrays: dict[str, Arrays]
    searches: list[dict[str, Any]]
    ablation: list[dict[str, Any]]


class _Trainer:
    """Counts n-grams once; `fit` may then be run on any subset of the authors."""

    def __init__(
        self, authors: LabelledAuthors, features: pl.DataFrame, full: bool, folds: int, seed: int
    ) -> None:
        self._authors, self._features = authors, features
        self._full, self._folds, self._seed = full, folds, seed
        self._counts = {}
        for cleaning in _CLEANINGS:
            counts = ngrams.ngram_counts(authors.posts, cleaning)
            terms = ngrams.shared_terms(counts, 3)
            self._counts[cleaning] = terms, ngrams.count_matrix(counts, terms, len(authors.labels))

    def _search(
        self, name: str, candidates: list[Settings], rows_for: Callable[[Settings], Any], labels: np.ndarray
    ) -> Found:
        if not self._full:
            drawn = np.random.default_rng(self._seed).permutation(len(candidates))[: _QUICK[name]]
            candidates = [candidates[place] for place in sorted(drawn)]

        def trial(settings: Settings, train: np.ndarray, held: np.ndarray) -> np.ndarray:
            rows = rows_for(settings)
            return predict(
                _LEARNERS[name](rows[train], labels[train], self._seed, **settings["model"]), rows[held]
            )

        folds = stratified_folds(labels, self._folds, self._seed)
        return search(
            candidates,
            trial,
            labels,
            folds,
            not self._full,
            threaded=name in ("forest", "xgboost", "features"),
        )

    def _vectorised(
        self, authors: np.ndarray, cleaning: str, lengths: tuple[int, ...], min_df: int
    ) -> tuple[pl.Series, np.ndarray, Any]:
        terms, counts = self._counts[cleaning]
        counts = counts[authors]
        right_length = (terms.str.count_matches(" ") + 1).is_in(lengths).to_numpy()
        kept = right_length & (ngrams.document_frequencies(counts) >= min_df)
        idf = ngrams.smoothed_idf(counts[:, kept])
        return terms.filter(kept), idf, ngrams.tf_idf(counts[:, kept], idf)

    def _ngram_member(self, name: str, authors: np.ndarray) -> tuple[Member, Arrays, Found]:
        labels = self._authors.labels[authors]
        vectorised = lru_cache(maxsize=None)(partial(self._vectorised, authors))
        usable = [vector for vector in _VECTORS if len(vectorised(**vector)[0])]
        if not usable:
            raise InputError("no word is used by three authors", "Give more authors, or more posts each.")

        @lru_cache(maxsize=4)
        def compact(**vector: Any) -> tuple[np.ndarray, np.ndarray]:
            return learners.in_own_span(vectorised(**vector)[2])

        def rows_for(settings: Settings) -> Any:
            return (
                compact(**settings["vector"])[0]
                if name in ("logistic", "svc")
                else vectorised(**settings["vector"])[2]
            )

        found = self._search(name, grid(vector=usable, model=_GRIDS[name]), rows_for, labels)
        vector = found.settings["vector"]
        terms, idf, rows = vectorised(**vector)
        arrays = _LEARNERS[name](rows_for(found.settings), labels, self._seed, **found.settings["model"])
        if "weights" in arrays:
            arrays["weights"] = rows.T @ (compact(**vector)[1] @ arrays["weights"])
        log.info("%s: accuracy %.3f.", name, found.merit[0])
        return Member(name, vector["cleaning"], terms.to_list()), arrays | {"idf": idf}, found

    def fit(self, authors: np.ndarray) -> _Stack:
        labels = self._authors.labels[authors]
        fitted = {name: self._ngram_member(name, authors) for name in _GRIDS}
        opinions = [found.out_of_fold for _, _, found in fitted.values()]
        feature_grid, meta_grid = grid(model=grid(**_FEATURE_AXES)), grid(model=_META)
        tried = []
        for sets in (sets for size in range(1, 5) for sets in combinations(FEATURE_SETS, size)):
            columns = [name for name in self._features.columns if name.split("_")[0] in sets]
            rows = self._features[columns].to_numpy()[authors]
            fifth = self._search("features", feature_grid, partial(_constant, rows), labels)
            stacked = np.column_stack([*opinions, fifth.out_of_fold])
            tried.append(
                (
                    self._search("meta", meta_grid, partial(_constant, stacked), labels),
                    fifth,
                    sets,
                    columns,
                    rows,
                    stacked,
                )
            )
        tried.sort(key=lambda each: each[0].merit, reverse=True)

        meta, fifth, _, columns, rows, stacked = tried[0]
        arrays = {name: parts for name, (_, parts, _) in fitted.items()}
        arrays["features"] = learners.booster(rows, labels, self._seed, **fifth.settings["model"])
        arrays["meta"] = learners.meta(stacked, labels, self._seed, **meta.settings["model"])
        chosen = {name: found for name, (_, _, found) in fitted.items()} | {"features": fifth, "meta": meta}
        return _Stack(
            [*(member for member, _, _ in fitted.values()), Member("features", columns=columns)],
            arrays,
            [
                {"model": name, **found.summary(), "settings": _described(found.settings)}
                for name, found in chosen.items()
            ],
            [
                {
                    "feature sets": "+".join(sets),
                    **meta.summary(),
                    "features alone": fifth.merit[0],
                    "meta": "ridge" if "alpha" in meta.settings["model"] else "logistic",
                }
                for meta, fifth, sets, *_ in tried
            ],
        )

    def held_out(self, train: np.ndarray, held: np.ndarray) -> np.ndarray:
        stack, posts = self.fit(train), self._authors.posts
        theirs = posts.filter(np.isin(ngrams.author_units(posts), held))
        return stacked_probabilities(stack.members, stack.arrays, theirs, self._features[held])


def _constant(rows: np.ndarray, _: Settings) -> np.ndarray:
    return rows


def _described(settings: Settings) -> str:
    return " ".join(f"{name}={value}" for part in settings.values() for name, value in part.items())


def train_cervero(
    paths: list[Path],
    folder: Path,
    *,
    seed: int,
    text: str | None,
    author: str | None = None,
    truth: str | Path | None = None,
    search: str = "quick",
    folds: int = 10,
    nested: int = 0,
    liwc: str | Path | None = None,
    nrc: str | Path | None = None,
    vectors: str | Path | None = None,
) -> Tables:
    if search not in ("quick", "full"):
        raise InputError(f"there is no search {search!r}", "Use quick or full.")
    resources = Resources(FEATURE_SETS, liwc, nrc, vectors=vectors)
    by_language = authors_by_language(paths, truth, ReadOptions(text=text, author=author), folds, nested)
    extractors = {language: resources.extractor(language) for language in by_language}
    tables: Tables = {}
    for language, authors in by_language.items():
        log.info("Training on %d authors in %r.", len(authors.labels), language)
        features = extractors[language].features(
            authors.posts, ngrams.author_units(authors.posts), per_post=True
        )
        trainer = _Trainer(authors, features, search == "full", folds, seed)
        stack = trainer.fit(np.arange(len(authors.labels)))
        results = {
            "Chosen settings": stack.searches,
            "Ablation (best fold mean, which flatters)": stack.ablation,
        }
        if nested:
            results["Nested cross-validation"] = [
                nested_estimate(trainer.held_out, authors.labels, nested, seed)
            ]
        (folder / language).mkdir()
        extractors[language].save(folder / language)
        options = {"search": search, "folds": folds, "seed": seed}
        tables |= save_author_model(
            folder / language, "cervero", authors, stack.members, stack.arrays, options, results
        )
    return tables
