"""The `spreader` recipe. With a few hundred authors, one well-regularised line beats any stack."""

import shutil
from pathlib import Path

import numpy as np

from rhetorica.bundle.manifest import POST_MODEL
from rhetorica.errors import InputError
from rhetorica.evaluation.authors import LabelledAuthors
from rhetorica.extractors import ngrams
from rhetorica.models.ensemble import Arrays, Member, predict
from rhetorica.models.spreader import hate_levels, spreader_rows
from rhetorica.progress import log
from rhetorica.readers.context import ReadOptions
from rhetorica.scoring.scorer import load_scorer
from rhetorica.training import learners
from rhetorica.training.author_job import Tables, authors_by_language, nested_estimate, save_author_model
from rhetorica.training.search import Found, Settings, grid, search, stratified_folds

_CLEANING = "emoticons"
_FEWEST_AUTHORS = 3
# `hate_variance` is the hate score's weight, where all the words together have 1.
_GRID = grid(C=[3, 10], hate_variance=[0.1, 0.3])


class _Trainer:
    def __init__(self, authors: LabelledAuthors, levels: np.ndarray, folds: int, seed: int) -> None:
        self._labels, self._levels, self._folds, self._seed = authors.labels, levels, folds, seed
        counts = ngrams.ngram_counts(authors.posts, _CLEANING)
        terms = ngrams.shared_terms(counts, _FEWEST_AUTHORS)
        self.terms = terms.filter(~terms.str.contains(" "))
        self._counts = ngrams.count_matrix(counts, self.terms, len(levels))

    def fit(self, authors: np.ndarray) -> tuple[Arrays, Found]:
        labels, counts = self._labels[authors], self._counts[authors]
        idf = ngrams.smoothed_idf(counts) * (ngrams.document_frequencies(counts) >= _FEWEST_AUTHORS)
        rows = spreader_rows(counts, idf, self._levels[authors]).toarray()
        centre, variances = rows.mean(0), rows.var(0)
        scales, spans = {}, {}
        for weight in {settings["hate_variance"] for settings in _GRID}:
            spreads = np.append(np.full(len(idf), variances[:-1].sum()), variances[-1] / weight)
            scales[weight] = 1 / np.sqrt(spreads + 1e-9)
            spans[weight] = learners.in_own_span((rows - centre) * scales[weight])

        def trial(settings: Settings, train: np.ndarray, held: np.ndarray) -> np.ndarray:
            points = spans[settings["hate_variance"]][0]
            return predict(
                learners.logistic(points[train], labels[train], self._seed, settings["C"]), points[held]
            )

        found = search(_GRID, trial, labels, stratified_folds(labels, self._folds, self._seed), halve=False)
        scale, (points, back) = (
            scales[found.settings["hate_variance"]],
            spans[found.settings["hate_variance"]],
        )
        line = learners.logistic(points, labels, self._seed, found.settings["C"])
        weights = scale**2 * ((rows - centre).T @ (back @ line["weights"]))
        return {"weights": weights, "bias": line["bias"] - centre @ weights, "idf": idf}, found

    def held_out(self, train: np.ndarray, held: np.ndarray) -> np.ndarray:
        arrays, _ = self.fit(train)
        return predict(arrays, spreader_rows(self._counts[held], arrays["idf"], self._levels[held]))


def train_spreader(
    paths: list[Path],
    folder: Path,
    *,
    seed: int,
    text: str | None,
    author: str | None = None,
    truth: str | Path | None = None,
    model: str | Path = "default",
    folds: int = 10,
    nested: int = 0,
) -> Tables:
    scorer = load_scorer(model)
    if "hate" not in scorer.labels:
        raise InputError(f"the model {model} does not score hate", "Leave out --model.")
    tables: Tables = {}
    for language, authors in authors_by_language(
        paths, truth, ReadOptions(text=text, author=author), folds, nested
    ).items():
        if language not in scorer.languages:
            raise InputError(f"the model {model} does not read {language!r}", "Give --model one that does.")
        log.info("Scoring %d posts by %d authors in %r.", len(authors.posts), len(authors.labels), language)
        levels = hate_levels(authors.posts.hstack(scorer.scores(authors.posts["text"])))
        trainer = _Trainer(authors, levels, folds, seed)
        arrays, found = trainer.fit(np.arange(len(levels)))
        results: Tables = {"Chosen settings": [found.summary() | found.settings]}
        if nested:
            results["Nested cross-validation"] = [
                nested_estimate(trainer.held_out, authors.labels, nested, seed)
            ]
        members, options = (
            [Member("line", _CLEANING, trainer.terms.to_list())],
            {"folds": folds, "seed": seed},
        )
        tables |= save_author_model(
            folder / language, "spreader", authors, members, {"line": arrays}, options, results
        )
    # Its own copy, so that a later `default` cannot shift the scores that it learned from.
    for source, manifest in zip(scorer.folders, scorer.manifests, strict=True):
        shutil.copytree(
            source, folder / POST_MODEL / (manifest.languages[0] if len(scorer.folders) > 1 else "")
        )
    return tables
