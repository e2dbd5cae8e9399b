"""Metrics of weighted rows. `weights` has a row for each resample, so one call serves a bootstrap."""

from collections.abc import Callable, Iterator
from typing import TypedDict

import numpy as np

Scores = dict[str, np.ndarray]
_CALIBRATION_BINS = 10
_WEIGHTS_AT_ONCE = 2_000_000


class Figure(TypedDict):
    value: float | None
    low: float | None
    high: float | None


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.asarray(np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom > 0))


def mean_of_defined(scores: list[np.ndarray]) -> np.ndarray:
    stacked = np.stack(scores)
    return ratio(np.nansum(stacked, 0), (~np.isnan(stacked)).sum(0))


def auc(gold: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a positive row outranks a negative one; ties count half."""
    order = np.argsort(probabilities[~gold])
    ranked = probabilities[~gold][order]
    below = np.pad(weights[:, np.flatnonzero(~gold)[order]].cumsum(1), ((0, 0), (1, 0)))
    left, right = (np.searchsorted(ranked, probabilities[gold], side) for side in ("left", "right"))
    positives = weights[:, gold]
    return ratio((positives * (below[:, left] + below[:, right])).sum(1) / 2, positives.sum(1) * below[:, -1])


def calibration_bins(probabilities: np.ndarray) -> np.ndarray:
    return np.asarray(np.minimum((probabilities * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1))


def binary_scores(
    gold: np.ndarray, flags: np.ndarray, probabilities: np.ndarray, weights: np.ndarray
) -> Scores:
    cells = np.stack([gold & flags, ~gold & flags, gold & ~flags, ~gold & ~flags], 1)
    hits, false_alarms, misses, rejections = (weights @ cells).T
    total, errors = weights.sum(1), false_alarms + misses
    gaps = np.eye(_CALIBRATION_BINS)[calibration_bins(probabilities)] * (probabilities - gold)[:, None]
    f1, negative_f1 = ratio(2 * hits, 2 * hits + errors), ratio(2 * rejections, 2 * rejections + errors)
    return {
        "accuracy": ratio(hits + rejections, total),
        "precision": ratio(hits, hits + false_alarms),
        "recall": ratio(hits, hits + misses),
        "false_alarm_rate": ratio(false_alarms, false_alarms + rejections),
        "f1": f1,
        "macro_f1": mean_of_defined([f1, negative_f1]),
        "auc": auc(gold, probabilities, weights),
        "calibration_error": ratio(np.abs(weights @ gaps).sum(1), total),
        "majority_baseline": ratio(np.maximum(hits + misses, false_alarms + rejections), total),
    }


def class_scores(gold: np.ndarray, predicted: np.ndarray, classes: int, weights: np.ndarray) -> Scores:
    """For one label a row. Macro F1 is over the classes that occur in gold or predictions."""
    is_gold, is_predicted = np.eye(classes)[gold], np.eye(classes)[predicted]
    support, hits = weights @ is_gold, weights @ (is_gold * is_predicted)
    f1 = ratio(2 * hits, support + weights @ is_predicted)
    total = weights.sum(1)
    return {
        "accuracy": ratio(hits.sum(1), total),
        "weighted_f1": ratio(np.nansum(f1 * support, 1), total),
        "macro_f1": mean_of_defined(list(f1.T)),
        "majority_baseline": ratio(support.max(1), total),
    }


def _resamples(clusters: np.ndarray, count: int, seed: int) -> Iterator[np.ndarray]:
    cluster_of = np.unique(clusters, return_inverse=True)[1]
    size = cluster_of.max() + 1
    random = np.random.default_rng(seed)
    yield np.ones((1, len(clusters)))
    step = max(1, _WEIGHTS_AT_ONCE // len(clusters))
    for done in range(0, count, step):
        draws = [
            np.bincount(random.integers(size, size=size), minlength=size)
            for _ in range(min(step, count - done))
        ]
        yield np.array(draws, float)[:, cluster_of]


def bootstrap(score: Callable[[np.ndarray], Scores], clusters: np.ndarray, count: int, seed: int) -> Scores:
    """Each metric's value, followed by its values on `count` resamples of whole clusters."""
    runs = [score(weights) for weights in _resamples(clusters, count, seed)]
    return {name: np.concatenate([run[name] for run in runs]) for name in runs[0]}


def figure(values: np.ndarray) -> Figure:
    resampled = values[1:][~np.isnan(values[1:])]
    if np.isnan(values[0]):
        return Figure(value=None, low=None, high=None)
    low, high = np.quantile(resampled, [0.025, 0.975]).round(4).tolist() if len(resampled) else (None, None)
    value = round(float(values[0]), 4)
    if low is None or high is None:
        return Figure(value=value, low=None, high=None)
    # Resampling inflates calibration error, which could otherwise fall outside its own interval.
    return Figure(value=value, low=min(low, value), high=max(high, value))


def two_sided_p(differences: np.ndarray) -> float:
    resampled = differences[1:][~np.isnan(differences[1:])]
    rarer = min((resampled <= 0).sum(), (resampled >= 0).sum())
    return round(min(1.0, float(2 * (rarer + 1) / (len(resampled) + 1))), 4)
