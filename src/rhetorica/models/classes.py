"""From a choice among eleven classes to the logits of every label."""

import numpy as np

from rhetorica.models.calibration import logit
from rhetorica.schema import CLASS_COLUMNS, LABELS, POLES_OF

_MEMBERS = np.array(
    [[name in POLES_OF.get(label, (label,)) for label in LABELS] for name in CLASS_COLUMNS], float
)


def softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(raised / raised.sum(1, keepdims=True))


def label_logits(class_scores: np.ndarray) -> np.ndarray:
    """A foundation's probability is the sum of its poles'."""
    return logit(softmax(class_scores.astype(float)) @ _MEMBERS)
