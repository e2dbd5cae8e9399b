"""The frozen token vectors that the LSTMs read: from a table of words, or from BERT."""

from pathlib import Path

import numpy as np
import polars as pl
from safetensors.numpy import load_file

from rhetorica.bundle.manifest import Manifest
from rhetorica.models.encoder import load_reader
from rhetorica.models.runtime import open_session

WORD_VECTORS, BERT = "vectors.safetensors", "embedder.onnx"
UNKNOWN_WORD = 0


class Embedder:
    def __init__(self, folder: Path, manifest: Manifest, device: str = "cpu") -> None:
        self.reader = load_reader(folder, manifest)
        self._table = (
            load_file(folder / WORD_VECTORS)["vectors"] if manifest.recipe == "word2vec-lstm" else None
        )
        self._session = open_session(folder / BERT, device) if self._table is None else None

    def vectors(self, ids: list[int]) -> np.ndarray:
        """A row a token, in half precision. Words without a vector are ignored, as in the paper."""
        if self._table is not None:
            return np.asarray(self._table[[each for each in ids if each != UNKNOWN_WORD] or [UNKNOWN_WORD]])
        assert self._session is not None
        return np.asarray(self._session.run(["output"], {"ids": np.array([ids], np.int64)})[0][0], np.float16)

    def openings(self, texts: pl.Series) -> list[np.ndarray]:
        """The vectors of each text's first window's worth of tokens."""
        return [self.vectors(self.reader.marked(ids)) for ids in self.reader.ids(texts)]
