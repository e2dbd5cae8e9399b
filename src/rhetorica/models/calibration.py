"""From a post model's logits to its probabilities."""

import numpy as np

from rhetorica.bundle.manifest import Manifest
from rhetorica.schema import LABELS, POLES_OF


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def logit(probabilities: np.ndarray, margin: float = 1e-6) -> np.ndarray:
    clipped = np.clip(probabilities, margin, 1 - margin)
    return np.asarray(np.log(clipped / (1 - clipped)))


def calibrated(manifest: Manifest, logits: np.ndarray) -> np.ndarray:
    """NaN stands for a label that the model was not trained on."""
    slopes, intercepts = np.array([manifest.calibration.get(label, (1, 0)) for label in LABELS]).T
    probabilities = sigmoid(logits * slopes + intercepts)
    probabilities[:, [label not in manifest.labels for label in LABELS]] = np.nan
    for foundation, poles in POLES_OF.items():
        # A pole implies its foundation, so it cannot be the likelier of the two.
        ceiling = probabilities[:, LABELS.index(foundation)]
        for pole in (probabilities[:, LABELS.index(name)] for name in poles):
            np.copyto(pole, ceiling, where=pole > ceiling)
    return probabilities.round(4)
