"""One model's scores on one test set, as metrics that can be resampled."""

from typing import Any

import numpy as np
import polars as pl

from rhetorica.evaluation.metrics import (
    Scores,
    binary_scores,
    calibration_bins,
    class_scores,
    mean_of_defined,
)
from rhetorica.schema import CLASS_COLUMNS, CLASS_NAMES, FOUNDATIONS, POLES, POLES_OF

_FOLDED_CLASSES = (*FOUNDATIONS, "non_moral")
_FOLD = {pole: foundation for foundation, poles in POLES_OF.items() for pole in poles} | {
    "non-moral": "non_moral"
}


class Outcome:
    """`gold` and `scores` have the same rows. Metric names are dotted paths, such as `labels.hate.auc`."""

    def __init__(self, gold: pl.DataFrame, scores: pl.DataFrame, labels: list[str]) -> None:
        self.labels = [label for label in labels if gold[label].is_not_null().any()]
        self._binary = {}
        for label in self.labels:
            rows = (gold[label].is_not_null() & scores[label].is_not_null()).arg_true().to_numpy()
            flags = scores["labels"].list.contains(label).to_numpy()[rows].astype(bool)
            self._binary[label] = (
                rows,
                gold[label].to_numpy()[rows] >= 0.5,
                flags,
                scores[label].to_numpy()[rows],
            )
        self.classes: tuple[str, ...] = ()
        # A corpus of foundations only is scored six ways, with each predicted pole folded.
        columns = CLASS_COLUMNS if set(self.labels) & set(POLES) else _FOLDED_CLASSES
        if "non_moral" in self.labels and scores["moral_label"].is_not_null().any():
            present = gold.select(pl.col(columns).fill_null(0) >= 0.5).to_numpy()
            single = np.flatnonzero((present.sum(1) == 1) & scores["moral_label"].is_not_null().to_numpy())
            self.classes = CLASS_NAMES if columns is CLASS_COLUMNS else (*FOUNDATIONS, "non-moral")
            place = {
                name: columns.index(_FOLD[name]) if columns is _FOLDED_CLASSES else at
                for at, name in enumerate(CLASS_NAMES)
            }
            predicted = np.array([place[name] for name in scores["moral_label"].gather(single)], int)
            self._single = single, present[single].argmax(1), predicted

    def scores(self, weights: np.ndarray) -> Scores:
        found: Scores = {}
        if self.classes:
            rows, gold, predicted = self._single
            named = class_scores(gold, predicted, len(self.classes), weights[:, rows])
            found |= {f"single_label.{name}": values for name, values in named.items()}
        by_label = {
            label: binary_scores(gold, flags, probabilities, weights[:, rows])
            for label, (rows, gold, flags, probabilities) in self._binary.items()
        }
        for family, members in (("foundations", FOUNDATIONS), ("poles", POLES)):
            for name, source in (
                ("macro_f1", "f1"),
                ("macro_auc", "auc"),
                ("calibration_error", "calibration_error"),
            ):
                if each := [by_label[label][source] for label in members if label in by_label]:
                    found[f"{family}.{name}"] = mean_of_defined(each)
        for label, named in by_label.items():
            found |= {f"labels.{label}.{name}": values for name, values in named.items()}
        return found

    def counts(self) -> dict[str, Any]:
        """What needs no interval, by the same dotted paths."""
        found: dict[str, Any] = {}
        if self.classes:
            rows, gold, predicted = self._single
            size = len(self.classes)
            matrix = np.bincount(gold * size + predicted, minlength=size**2).reshape(size, size)
            found["single_label.rows"] = len(rows)
            found["single_label.confusion"] = {
                "classes": list(self.classes),
                "gold_by_predicted": matrix.tolist(),
            }
        for label, (rows, gold, flags, probabilities) in self._binary.items():
            bins = calibration_bins(probabilities)
            found[f"labels.{label}.rows"] = len(rows)
            found[f"labels.{label}.positives"] = int(gold.sum())
            found[f"labels.{label}.confusion"] = (
                np.bincount(2 * gold + flags, minlength=4).reshape(2, 2).tolist()
            )
            found[f"labels.{label}.reliability"] = [
                [round(float(values[bins == at].mean()), 4) for values in (probabilities, gold)]
                + [int((bins == at).sum())]
                for at in np.unique(bins)
            ]
        return found
