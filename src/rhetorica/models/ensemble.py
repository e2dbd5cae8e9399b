"""Cervero's stacked ensemble, read from plain arrays and XGBoost's own files."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl
from safetensors.numpy import load_file, save_file

from rhetorica.bundle.manifest import Manifest
from rhetorica.extractors.ngrams import author_units, count_matrix, ngram_counts, tf_idf
from rhetorica.extractors.sets import Extractor
from rhetorica.models.calibration import sigmoid

Arrays = dict[str, np.ndarray]
_LAYOUT, _ARRAYS = "members.json", "members.safetensors"


class Member(msgspec.Struct):
    """One model of the stack. It reads `terms` under a `cleaning`, or else the feature `columns`."""

    name: str
    cleaning: str | None = None
    terms: list[str] = []
    columns: list[str] = []


def _forest(arrays: Arrays, rows: Any) -> np.ndarray:
    """All trees are in one set of arrays; a leaf is its own child."""
    used, column = np.unique(arrays["feature"], return_inverse=True)
    values = rows[:, used].toarray().astype(np.float32)
    nodes = np.tile(arrays["roots"], (len(values), 1))
    while True:
        goes_left = np.take_along_axis(values, column[nodes], 1) <= arrays["threshold"][nodes]
        following = np.where(goes_left, arrays["left"][nodes], arrays["right"][nodes])
        if (following == nodes).all():
            return np.asarray(arrays["value"][nodes].mean(1))
        nodes = following


def predict(arrays: Arrays, rows: Any) -> np.ndarray:
    """The probabilities of a linear model, a forest or a booster, whichever the arrays hold."""
    if "weights" in arrays:
        return sigmoid(rows @ arrays["weights"] + arrays["bias"])
    if "roots" in arrays:
        return _forest(arrays, rows)
    import xgboost

    return np.asarray(xgboost.Booster(model_file=bytearray(arrays["booster"])).inplace_predict(rows))


def stacked_probabilities(
    members: list[Member], arrays: dict[str, Arrays], posts: pl.DataFrame, features: pl.DataFrame
) -> np.ndarray:
    counts = {
        cleaning: ngram_counts(posts, cleaning)
        for cleaning in {member.cleaning for member in members}
        if cleaning
    }
    opinions = []
    for member in members:
        if member.cleaning:
            matrix = count_matrix(
                counts[member.cleaning], pl.Series(member.terms), posts["author"].n_unique()
            )
            rows = tf_idf(matrix, arrays[member.name]["idf"])
        else:
            rows = features.select(pl.col(name) for name in member.columns).to_numpy()
        opinions.append(predict(arrays[member.name], rows))
    return predict(arrays["meta"], np.column_stack(opinions))


def save_members(folder: Path, members: list[Member], arrays: dict[str, Arrays]) -> None:
    (folder / _LAYOUT).write_bytes(msgspec.json.encode(members))
    flat = {
        f"{name}.{part}": np.ascontiguousarray(values)
        for name, parts in arrays.items()
        for part, values in parts.items()
    }
    save_file(flat, folder / _ARRAYS)


def load_members(folder: Path) -> tuple[list[Member], dict[str, Arrays]]:
    arrays: dict[str, Arrays] = {}
    for key, values in load_file(folder / _ARRAYS).items():
        name, part = key.split(".")
        arrays.setdefault(name, {})[part] = values
    return msgspec.json.decode((folder / _LAYOUT).read_bytes(), type=list[Member]), arrays


class Ensemble:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.manifest = manifest
        self._members, self._arrays = load_members(folder)
        self._extractor = Extractor.load(folder)

    def probabilities(self, posts: pl.DataFrame) -> np.ndarray:
        features = self._extractor.features(posts, author_units(posts), per_post=True)
        return stacked_probabilities(self._members, self._arrays, posts, features)
