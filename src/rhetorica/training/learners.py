"""The ensemble's learners. Each returns the arrays that `models.ensemble.predict` reads."""

import warnings
from typing import Any

import numpy as np
import xgboost
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

from rhetorica.models.ensemble import Arrays


def _linear(model: Any, slope: float = 1.0) -> Arrays:
    return {"weights": slope * np.ravel(model.coef_), "bias": slope * np.ravel(model.intercept_)}


def _slope(margins: np.ndarray, labels: np.ndarray) -> float:
    """Turns margins into log-odds. It is positive and has no intercept, so no decision changes."""
    return max(float(LogisticRegression(fit_intercept=False).fit(margins[:, None], labels).coef_[0, 0]), 0.1)


def in_own_span(rows: Any) -> tuple[np.ndarray, np.ndarray]:
    """The rows in as many dimensions as there are rows, where an L2-penalised line is the same but quick.

    Weights `w` found there are `rows.T @ (back @ w)` in the original; `back` is the second result.
    """
    products = rows @ rows.T
    values, axes = np.linalg.eigh(products.toarray() if sparse.issparse(products) else products)
    kept = values >= min(1e-9, values.max())
    roots = np.sqrt(values[kept].clip(1e-9))
    return axes[:, kept] * roots, axes[:, kept] / roots


def logistic(rows: Any, labels: np.ndarray, seed: int, C: float) -> Arrays:
    return _linear(
        LogisticRegression(C=C, solver="liblinear", intercept_scaling=10, random_state=seed).fit(rows, labels)
    )


def support_vectors(rows: Any, labels: np.ndarray, seed: int, C: float) -> Arrays:
    kernel = rows @ rows.T
    machine = SVC(C=C, kernel="precomputed")
    folds = StratifiedKFold(min(3, np.bincount(labels).min()), shuffle=True, random_state=seed)
    slope = _slope(cross_val_predict(machine, kernel, labels, cv=folds, method="decision_function"), labels)
    machine.fit(kernel, labels)
    return {
        "weights": slope * machine.dual_coef_[0] @ rows[machine.support_],
        "bias": slope * machine.intercept_,
    }


def forest(rows: Any, labels: np.ndarray, seed: int, **settings: int) -> Arrays:
    trees = [
        each.tree_
        for each in RandomForestClassifier(random_state=seed, **settings).fit(rows, labels).estimators_
    ]
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])

    def children(side: str) -> np.ndarray:
        own = (
            np.where(getattr(tree, side) < 0, np.arange(tree.node_count), getattr(tree, side))
            for tree in trees
        )
        return np.concatenate([nodes + root for nodes, root in zip(own, roots, strict=True)])

    return {
        "roots": roots,
        "left": children("children_left"),
        "right": children("children_right"),
        "feature": np.concatenate([tree.feature.clip(0) for tree in trees]),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "value": np.concatenate([tree.value[:, 0, 1] for tree in trees]),
    }


def booster(rows: Any, labels: np.ndarray, seed: int, trees: int, **settings: float) -> Arrays:
    # With few authors and many terms, exact splits are far quicker than histograms.
    method = "exact" if sparse.issparse(rows) else "hist"
    fixed = {"objective": "binary:logistic", "tree_method": method, "max_bin": 32, "nthread": 1, "seed": seed}
    model = xgboost.train(fixed | settings, xgboost.DMatrix(rows, labels, nthread=1), trees)
    return {"booster": np.frombuffer(model.save_raw("ubj"), np.uint8)}


def meta(
    rows: np.ndarray, labels: np.ndarray, seed: int, alpha: float | None = None, **elastic_net: float
) -> Arrays:
    """Ridge if `alpha` is given, and otherwise elastic-net logistic regression."""
    centre = rows.mean(0)
    if alpha:
        model = RidgeClassifier(alpha).fit(rows - centre, labels)
        arrays = _linear(model, _slope(model.decision_function(rows - centre), labels))
    else:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LogisticRegression(solver="saga", tol=1e-3, random_state=seed, **elastic_net)
            arrays = _linear(model.fit(rows - centre, labels))
    return arrays | {"bias": arrays["bias"] - centre @ arrays["weights"]}
