"""The `fast` model: one convolution over token embeddings."""

from itertools import groupby

import numpy as np

from rhetorica.models.encoder import Encoder
from rhetorica.schema import LABELS

# Keeps a call's working set within the core's own cache.
_TOKENS_A_CALL = 768


class Convolution(Encoder):
    def _window_logits(self, windows: list[list[int]]) -> np.ndarray:
        order = np.argsort([len(window) for window in windows], kind="stable")
        outputs = []
        # Windows of one length share a call: nothing is padded, and in floats none affects another.
        for length, alike in groupby(map(windows.__getitem__, order.tolist()), len):
            ids, step = np.array(list(alike), np.int64), _TOKENS_A_CALL // max(length, 1)
            outputs += [self._run(ids[at : at + step]) for at in range(0, len(ids), step)]
        logits = np.empty((len(windows), len(LABELS)))
        logits[order] = np.concatenate(outputs)
        return logits
