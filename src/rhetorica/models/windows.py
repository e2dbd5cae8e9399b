"""Joining the scores of a long post's windows."""

import numpy as np

from rhetorica.schema import LABELS

# A soft maximum of the log-odds. Like a mean, it is unmoved by more of the same; like a maximum,
# it loses only log(n) / 3 when one window in n stands out. A post is non-moral only if all of it is.
_SHARPNESS = np.array([-3.0 if label == "non_moral" else 3.0 for label in LABELS])


def join_windows(logits: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`logits` has a row a window; `counts` says how many belong to each post."""
    starts = np.cumsum(counts) - counts
    joined = logits[starts]
    for post in np.flatnonzero(counts > 1):
        windows = logits[starts[post] : starts[post] + counts[post]] * _SHARPNESS
        top = windows.max(0)
        joined[post] = (top + np.log(np.exp(windows - top).mean(0))) / _SHARPNESS
    return np.asarray(joined)
