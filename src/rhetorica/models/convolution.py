"""The `fast` model: one convolution over token embeddings."""

from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl

from rhetorica.bundle.manifest import Manifest
from rhetorica.models.encoder import NETWORK, load_reader
from rhetorica.models.runtime import open_session
from rhetorica.models.windows import join_windows
from rhetorica.schema import LABELS

# Keeps a call's working set within the core's own cache.
_TOKENS_A_CALL = 768


class Convolution:
    def __init__(self, folder: Path, manifest: Manifest, device: str = "cpu") -> None:
        self.manifest = manifest
        self._reader = load_reader(folder, manifest)
        self._session = open_session(folder / NETWORK, device)

    def logits(self, texts: pl.Series) -> np.ndarray:
        posts = self._reader.windows(texts)
        windows = [window for post in posts for window in post]
        order = np.argsort([len(window) for window in windows], kind="stable")
        outputs = []
        # Windows of one length share a call: nothing is padded, and in floats none affects another.
        for length, alike in groupby(map(windows.__getitem__, order.tolist()), len):
            ids, step = np.array(list(alike), np.int64), _TOKENS_A_CALL // length
            outputs += [
                self._session.run(["output"], {"ids": ids[at : at + step]})[0]
                for at in range(0, len(ids), step)
            ]
        logits = np.empty((len(windows), len(LABELS)))
        logits[order] = np.concatenate(outputs)
        return join_windows(logits, np.array([len(post) for post in posts]))
