"""Existing models as teachers."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from rhetorica.bundle.manifest import Manifest, find_model, read_manifest
from rhetorica.cores import map_slices
from rhetorica.models.calibration import calibrated
from rhetorica.models.loading import load_post_model
from rhetorica.schema import LABELS
from rhetorica.text.language import detect_languages


class Teacher:
    """The mean opinion of one or more models, each on the languages it knows."""

    def __init__(self, names: Sequence[str | Path]) -> None:
        folders = [folder for name in names for folder in find_model(name)]
        self._models = [load_post_model(folder, read_manifest(folder)) for folder in folders]

    def passed_on(self, student: Manifest) -> Manifest:
        """The student with its teachers' labels, thresholds and credit for training data."""
        manifests = [student, *(model.manifest for model in self._models)]
        return msgspec.structs.replace(
            student,
            labels=[label for label in LABELS if any(label in each.labels for each in manifests)],
            calibration={},
            thresholds={label: at for each in manifests[::-1] for label, at in each.thresholds.items()},
            training_data=[source for each in manifests for source in each.training_data],
        )

    def __call__(self, texts: pl.Series) -> np.ndarray:
        languages = detect_languages(texts)
        opinions = np.full((len(self._models), len(texts), len(LABELS)), np.nan)
        for opinion, model in zip(opinions, self._models, strict=True):
            rows = languages.is_in(model.manifest.languages).fill_null(False).arg_true().to_numpy()
            if len(rows):
                logits = np.concatenate(map_slices(model.logits, texts.gather(rows)))
                opinion[rows] = calibrated(model.manifest, logits)
        return np.asarray(np.ma.masked_invalid(opinions).mean(0).filled(np.nan))
