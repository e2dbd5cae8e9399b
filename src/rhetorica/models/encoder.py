"""The transformer encoder."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from rhetorica.bundle.manifest import Manifest
from rhetorica.models.runtime import open_session
from rhetorica.models.windows import join_windows
from rhetorica.text.subwords import SubwordReader

NETWORK, TOKENIZER = "model.onnx", "tokenizer.json"


def load_reader(folder: Path, manifest: Manifest) -> SubwordReader:
    return SubwordReader(Tokenizer.from_file(str(folder / TOKENIZER)), manifest.cleaning)


class Encoder:
    def __init__(self, folder: Path, manifest: Manifest, device: str = "cpu") -> None:
        self.manifest = manifest
        self._reader = load_reader(folder, manifest)
        self._session = open_session(folder / NETWORK, device)

    def logits(self, texts: pl.Series) -> np.ndarray:
        posts = self._reader.windows(texts)
        windows = [window for post in posts for window in post]
        return join_windows(self._window_logits(windows), np.array([len(post) for post in posts]))

    def _window_logits(self, windows: list[list[int]]) -> np.ndarray:
        # One window a call: int8 scales are set by all that a call holds, and padding is waste.
        return np.concatenate([self._run(np.array([window], np.int64)) for window in windows])

    def _run(self, ids: np.ndarray) -> Any:
        return self._session.run(["output"], {"ids": ids})[0]
