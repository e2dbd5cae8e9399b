"""The `spreader` model: a logistic regression on an author's mean hate score and their words."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from rhetorica.bundle.manifest import Manifest
from rhetorica.extractors.ngrams import count_matrix, ngram_counts, tf_idf
from rhetorica.models.ensemble import load_members, predict

_LEAST_MEAN = 0.002


def hate_levels(posts: pl.DataFrame) -> np.ndarray:
    """The log of each author's mean `hate`, in order of first appearance."""
    means = posts.group_by("author", maintain_order=True).agg(pl.col("hate").cast(pl.Float64).mean())
    return means["hate"].fill_null(_LEAST_MEAN).clip(_LEAST_MEAN).log().to_numpy()


def spreader_rows(counts: Any, idf: np.ndarray, levels: np.ndarray) -> Any:
    return sparse.hstack([tf_idf(counts, idf), levels[:, None]], "csr")


class Spreader:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.manifest = manifest
        (self._member,), arrays = load_members(folder)
        self._arrays = arrays[self._member.name]

    def probabilities(self, posts: pl.DataFrame) -> np.ndarray:
        levels, terms = hate_levels(posts), pl.Series(self._member.terms, dtype=pl.String)
        counts = count_matrix(ngram_counts(posts, self.manifest.cleaning), terms, len(levels))
        return predict(self._arrays, spreader_rows(counts, self._arrays["idf"], levels))
