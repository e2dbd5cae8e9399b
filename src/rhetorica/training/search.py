"""Choosing settings by cross-validated accuracy, dropping the worse half of them as folds go by."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold

from rhetorica.cores import allowed_cores

Settings = dict[str, Any]
Folds = list[tuple[np.ndarray, np.ndarray]]
# From settings, training rows and held-out rows to the held-out probabilities.
Trial = Callable[[Settings, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Found:
    settings: Settings
    out_of_fold: np.ndarray
    accuracies: np.ndarray

    @property
    def merit(self) -> tuple[float, float]:
        """Best mean, then least variance."""
        return round(float(self.accuracies.mean()), 9), -float(self.accuracies.var())

    def summary(self) -> dict[str, float]:
        return {"accuracy": self.merit[0], "sd": float(self.accuracies.std())}


def grid(**axes: Sequence[Any]) -> list[Settings]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def stratified_folds(labels: np.ndarray, count: int, seed: int) -> Folds:
    return list(StratifiedKFold(count, shuffle=True, random_state=seed).split(labels, labels))


def search(
    candidates: list[Settings],
    trial: Trial,
    labels: np.ndarray,
    folds: Folds,
    halve: bool,
    threaded: bool = False,
) -> Found:
    """`threaded` suits trials that free the interpreter while they work."""
    predictions = np.zeros((len(candidates), len(labels)))
    alive, done = list(range(len(candidates))), 0

    def run(job: tuple[int, int]) -> None:
        train, held = folds[job[1]]
        predictions[job[0], held] = trial(candidates[job[0]], train, held)

    def found(candidate: int) -> Found:
        right = (predictions[candidate] >= 0.5) == labels
        return Found(
            candidates[candidate],
            predictions[candidate],
            np.array([right[held].mean() for _, held in folds[:done]]),
        )

    with ThreadPoolExecutor(allowed_cores() if threaded else 1) as pool:
        while done < len(folds):
            upto = min(max(2, 2 * done), len(folds)) if halve else len(folds)
            list(pool.map(run, product(alive, range(done, upto))))
            done = upto
            alive = sorted(alive, key=lambda candidate: found(candidate).merit, reverse=True)[
                : -(-len(alive) // 2)
            ]
    return found(alive[0])
