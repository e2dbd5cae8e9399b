"""What an audit says of the coders and of the model."""

from typing import Any

import numpy as np
import polars as pl

from rhetorica.aggregate.validated import answer_of
from rhetorica.evaluation.agreement import agreement_of
from rhetorica.evaluation.metrics import Scores, binary_scores, bootstrap, figure
from rhetorica.schema import AUDITED

_RESAMPLES = 500
_REPORTED = ("accuracy", "precision", "recall", "f1", "auc")


def _accuracy(coded: pl.DataFrame, label: str) -> dict[str, Any]:
    # Each post counts as a yes and as a no, in the shares that its coders gave.
    yes, weight = coded[answer_of(label)].to_numpy(), coded["weight"].to_numpy()
    gold = np.repeat([True, False], len(coded))
    flags = np.tile(coded["labels"].list.contains(label).to_numpy(), 2)
    probabilities = np.tile(coded[label].to_numpy(), 2)

    def score(resamples: np.ndarray) -> Scores:
        weights = np.hstack([resamples * weight * yes, resamples * weight * (1 - yes)])
        return binary_scores(gold, flags, probabilities, weights)

    draws = bootstrap(score, coded["key"].to_numpy(), _RESAMPLES, seed=0)
    return {"coded": len(coded), **{name: figure(draws[name]) for name in _REPORTED}}


def audit_results(coded: pl.DataFrame, answers: dict[str, dict[str, dict[str, int]]]) -> dict[str, Any]:
    rows = [str(row) for row in coded["row"]]
    labels = {}
    for label in AUDITED:
        if len(answered := coded.drop_nulls([answer_of(label), label])):
            ratings = [[given.get(row, {}).get(label) for given in answers.values()] for row in rows]
            labels[label] = {**_accuracy(answered, label), "agreement": agreement_of(ratings)}
    return {
        "coded_posts": len(coded),
        "authors": coded["key"].n_unique(),
        "coders": len(answers),
        "labels": labels,
    }
