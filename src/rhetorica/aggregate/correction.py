"""Prediction-powered estimates: the model's mean probability, corrected by its errors on coded posts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rhetorica.aggregate.intervals import t_quantile

# With fewer coded posts than this, a cell borrows the errors of the larger cell that holds it.
FEWEST_OWN_ROWS = 20
# Least allowance for a cell's errors differing from those it borrows, as a standard deviation.
_LEAST_DRIFT = 0.02
# Errors too rare to have been sampled still exist: this many imagined ones stand in for them.
_UNSEEN_ERRORS = 0.5


@dataclass(frozen=True)
class Coded:
    """Coded posts for one label."""

    probabilities: np.ndarray
    answers: np.ndarray
    weights: np.ndarray
    authors: np.ndarray

    def __len__(self) -> int:
        return len(self.answers)

    def where(self, rows: np.ndarray) -> "Coded":
        return Coded(self.probabilities[rows], self.answers[rows], self.weights[rows], self.authors[rows])

    def by_author(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(np.unique(self.authors, return_inverse=True)[1], values)


class Estimate(NamedTuple):
    share: float
    low: float
    high: float
    variance: float
    degrees: float


def prediction_powered(mean: float, variance: float, coded: Coded, drift: float | None = None) -> Estimate:
    """`mean` and `variance` describe the model's probabilities over the whole cell.

    With `drift`, the coded posts come from a larger cell. Their errors are then read off a line
    through the probabilities, and `drift` is the allowance for this cell being different.
    """
    shares = coded.weights / coded.weights.sum()
    errors = coded.answers - coded.probabilities
    residuals = errors - shares @ errors
    if drift is not None:
        centred = coded.probabilities - shares @ coded.probabilities
        tilt = centred / (shares @ centred**2 + 1e-3)
        residuals = residuals - centred * (shares @ (tilt * errors))
        shares = shares * (1 + tilt * (mean - coded.weights @ coded.probabilities / coded.weights.sum()))
    estimate = float(np.clip(mean + shares @ errors, 0, 1))

    totals = coded.by_author(shares * residuals)
    like_authors = 1 / max(float((coded.by_author(shares) ** 2).sum()), 1e-12)
    step = float(shares @ shares)
    side = 1 - 2 * estimate
    sampling = totals @ totals * like_authors / max(like_authors - 1, 0.1) + _UNSEEN_ERRORS * step**2
    total = float(variance + sampling + (drift or 0) ** 2)
    # A score interval, as Wilson's is: the third moment says how the variance moves with the truth.
    slope = float(((totals**3).sum() + _UNSEEN_ERRORS * step**3 * side) / total)
    degrees = (like_authors + len(totals)) / 2 - 1
    t = float(t_quantile(degrees))
    centre, spread = estimate + t**2 * slope / 2, t * np.sqrt(total + (t * slope) ** 2 / 4)
    return Estimate(estimate, max(float(centre - spread), 0), min(float(centre + spread), 1), total, degrees)


def drift_between(coded: Coded, cells: np.ndarray) -> float:
    """How far the model's mean error varies from cell to cell, beyond what sampling explains."""
    errors = coded.answers - coded.probabilities
    if np.ptp(coded.probabilities) > 0:
        errors = errors - np.polyval(np.polyfit(coded.probabilities, errors, 1), coded.probabilities)
    cell_of = np.unique(cells, return_inverse=True)[1]
    sizes = np.bincount(cell_of)
    pairs = (sizes * (sizes - 1)).sum()
    shared = ((np.bincount(cell_of, errors) ** 2).sum() - errors @ errors) / max(pairs, 1)
    return float(np.sqrt(max(shared, 0) + _LEAST_DRIFT**2))
