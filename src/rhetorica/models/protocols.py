"""What the rest of the package needs from a model."""

from typing import Protocol

import numpy as np
import polars as pl

from rhetorica.bundle.manifest import Manifest


class PostModel(Protocol):
    manifest: Manifest

    def logits(self, texts: pl.Series) -> np.ndarray:
        """A row a text and a column for each of `schema.LABELS`, before calibration.

        A text's row never depends on the other texts.
        """


class AuthorModel(Protocol):
    manifest: Manifest

    def probabilities(self, posts: pl.DataFrame) -> np.ndarray:
        """The chance that each author spreads hate, in order of first appearance in scored posts."""
