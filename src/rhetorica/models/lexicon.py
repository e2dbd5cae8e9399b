"""The word-count baseline."""

from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from rhetorica.bundle.manifest import Manifest
from rhetorica.extractors.dictionary import Dictionary
from rhetorica.extractors.matcher import Matcher
from rhetorica.models.classes import label_logits
from rhetorica.text.tokens import Tokens

DICTIONARY = "dictionary.json"


def load_matcher(folder: Path) -> Matcher:
    return Matcher(msgspec.json.decode((folder / DICTIONARY).read_bytes(), type=Dictionary))


def class_scores(counts: np.ndarray, sharpness: float, bar: float) -> np.ndarray:
    """The pole with most matches wins if it clears the bar; otherwise non-moral does."""
    return np.asarray(sharpness * np.log1p(np.column_stack([counts, np.full(len(counts), bar)])))


class WordCount:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.manifest = manifest
        self._matcher = load_matcher(folder)

    def logits(self, texts: pl.Series) -> np.ndarray:
        counts = self._matcher.count(Tokens.of(texts)).toarray()
        return label_logits(
            class_scores(counts, self.manifest.options["sharpness"], self.manifest.options["bar"])
        )
