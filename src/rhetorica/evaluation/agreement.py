"""Agreement between coders."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np


def _kappa(observed: float, expected: float) -> float | None:
    return None if expected > 1 - 1e-12 else float((observed - expected) / (1 - expected))


def _cohen(first: np.ndarray, second: np.ndarray, categories: int) -> float | None:
    both = (first >= 0) & (second >= 0)
    if not both.any():
        return None
    shares = [np.bincount(codes[both], minlength=categories) / both.sum() for codes in (first, second)]
    return _kappa((first == second)[both].mean(), shares[0] @ shares[1])


def agreement_of(ratings: Sequence[Sequence[Any]]) -> dict[str, Any]:
    """`ratings` has a row an item and a column a coder, with None where a coder gave no answer.

    With more than two coders, Cohen's kappa is the mean over pairs. A figure is None where every
    answer is the same, since chance agreement is then total.
    """
    names = sorted({str(answer) for item in ratings for answer in item if answer is not None})
    place = {name: at for at, name in enumerate(names)}
    rated = [item for item in ratings if sum(answer is not None for answer in item) > 1]
    if not rated:
        return {"items": 0}
    codes = np.array([[-1 if answer is None else place[str(answer)] for answer in item] for item in rated])
    counts = np.stack([(codes == category).sum(1) for category in range(len(names))], 1)
    coders = counts.sum(1)
    matches = (counts * (counts - 1)).sum(1) / (coders - 1)
    observed = float((matches / coders).mean())
    totals, total = counts.sum(0), coders.sum()
    pairs = [_cohen(codes[:, a], codes[:, b], len(names)) for a, b in combinations(range(codes.shape[1]), 2)]
    defined = [kappa for kappa in pairs if kappa is not None]
    return {
        "items": len(rated),
        "coders": int((codes >= 0).any(0).sum()),
        "agreement": observed,
        "fleiss_kappa": _kappa(observed, float(((counts / coders[:, None]).mean(0) ** 2).sum())),
        "cohen_kappa": float(np.mean(defined)) if defined else None,
        "pabak": _kappa(observed, 1 / max(len(names), 2)),
        "krippendorff_alpha": _kappa(matches.sum() / total, totals @ (totals - 1) / (total * (total - 1))),
    }
