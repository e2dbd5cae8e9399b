"""Calibration and thresholds, from dev rows."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression

from rhetorica.bundle.manifest import Manifest
from rhetorica.evaluation.corpus import Corpus
from rhetorica.models.calibration import calibrated, sigmoid
from rhetorica.schema import HATE, LABELS, REFERENCE_HATE_RATE

# With fewer dev rows than this on either side, a label keeps the settings it has.
_FEWEST_ROWS = 5
_THRESHOLDS = np.arange(5, 96) / 100


def _weights(corpus: Corpus) -> np.ndarray:
    """Each row's weight for each label. An over-sampled `hate` is weighed down to its usual rate."""
    gold = corpus.rows.select(LABELS).to_numpy()
    weights = (~np.isnan(gold)).astype(float)
    rate = (gold[:, HATE] >= 0.5).sum() / max(weights[:, HATE].sum(), 1)
    if REFERENCE_HATE_RATE < rate < 1:
        shares = REFERENCE_HATE_RATE / rate, (1 - REFERENCE_HATE_RATE) / (1 - rate)
        weights[:, HATE] *= np.where(gold[:, HATE] >= 0.5, *shares)
    return np.asarray(weights)


def _platt(logits: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    # Ten rows' worth of the model's own opinion keep a small dev set from turning it upside down.
    anchors = np.linspace(-4, 4, 10)
    inputs = np.concatenate([logits, anchors, anchors])[:, None]
    answers = np.concatenate([gold, np.ones(10), np.zeros(10)])
    weights = np.concatenate([weights, sigmoid(anchors), sigmoid(-anchors)])
    line = LogisticRegression(C=1e4).fit(inputs, answers, weights)
    return round(max(float(line.coef_[0, 0]), 0.05), 4), round(float(line.intercept_[0]), 4)


def _best_threshold(probabilities: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> float:
    flags = probabilities >= _THRESHOLDS[:, None]
    f1 = 2 * (flags @ (weights * gold)) / (flags @ weights + weights @ gold)
    # Smoothed, since the very peak of a jagged curve is mostly luck.
    smooth = np.convolve(np.pad(f1, 5, "edge"), np.ones(11), "valid")
    return float(np.median(_THRESHOLDS[smooth >= smooth.max() - 1e-9]))


def tuned(manifest: Manifest, dev: Sequence[Corpus], logits: np.ndarray, calibrate: bool) -> Manifest:
    gold = np.concatenate([corpus.rows.select(LABELS).to_numpy() for corpus in dev]) >= 0.5
    weights = np.concatenate([_weights(corpus) for corpus in dev])
    columns = {
        label: column
        for column, label in enumerate(LABELS)
        if label in manifest.labels
        and min(((weights > 0) & side)[:, column].sum() for side in (gold, ~gold)) >= _FEWEST_ROWS
    }

    def each(fit: Callable[..., Any], scores: np.ndarray) -> dict[str, Any]:
        return {label: fit(scores[:, at], gold[:, at], weights[:, at]) for label, at in columns.items()}

    if calibrate:
        manifest = msgspec.structs.replace(manifest, calibration=manifest.calibration | each(_platt, logits))
    thresholds = dict.fromkeys(manifest.labels, 0.5) | manifest.thresholds
    thresholds |= each(_best_threshold, calibrated(manifest, logits))
    return msgspec.structs.replace(manifest, thresholds=thresholds)
