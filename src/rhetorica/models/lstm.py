"""Van Luenen's two BiLSTMs."""

from pathlib import Path

import numpy as np
import polars as pl

from rhetorica.bundle.manifest import Manifest
from rhetorica.models.classes import label_logits
from rhetorica.models.embedders import Embedder
from rhetorica.models.encoder import NETWORK
from rhetorica.models.runtime import open_session
from rhetorica.models.side_inputs import SideInputs
from rhetorica.models.windows import join_windows


class Lstm:
    def __init__(self, folder: Path, manifest: Manifest, device: str = "cpu") -> None:
        self.manifest = manifest
        self._embedder = Embedder(folder, manifest, device)
        self._side = SideInputs(folder, self._embedder)
        self._session = open_session(folder / NETWORK, device)

    def logits(self, texts: pl.Series) -> np.ndarray:
        posts = self._embedder.reader.windows(texts)
        inputs = (
            {"tokens": self._embedder.vectors(window).astype(np.float32)[None], "side": side[None]}
            for post, side in zip(posts, self._side.of(texts), strict=True)
            for window in post
        )
        scores = np.concatenate([self._session.run(["output"], each)[0] for each in inputs])
        return join_windows(label_logits(scores), np.array([len(post) for post in posts]))
