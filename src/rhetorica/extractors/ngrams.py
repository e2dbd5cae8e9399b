"""TF-IDF of word n-grams, an author being one document."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from rhetorica.text.cleaning import RECIPES


def author_units(posts: pl.DataFrame) -> np.ndarray:
    """Each post's author as a number, counted by first appearance."""
    order = pl.Enum(posts["author"].unique(maintain_order=True))
    return posts["author"].cast(order).to_physical().to_numpy().astype(np.int64)


def ngram_counts(posts: pl.DataFrame, cleaning: str) -> pl.DataFrame:
    """How often (`len`) each author (`unit`) uses each word and pair (`term`)."""
    term, unit = pl.col("term"), pl.col("unit")
    words = pl.DataFrame(
        {"unit": author_units(posts), "term": RECIPES[cleaning](posts["text"]).str.split(" ")}
    )
    words = words.with_row_index("post").explode("term").filter(term != "")
    # Pairs stay within a post, so the order of a timeline changes nothing.
    pairs = words.select(
        unit, pl.when(pl.col("post") == pl.col("post").shift(-1)).then(term + " " + term.shift(-1))
    )
    return pl.concat([words.drop("post"), pairs.drop_nulls()]).group_by("unit", "term").len()


def shared_terms(counts: pl.DataFrame, fewest_authors: int) -> pl.Series:
    return counts.group_by("term").len().filter(pl.col("len") >= fewest_authors)["term"].sort()


def count_matrix(counts: pl.DataFrame, terms: pl.Series, authors: int) -> Any:
    cells = counts.join(terms.to_frame("term").with_row_index("column"), on="term").sort("unit", "column")
    places = cells["unit"].to_numpy().astype(np.int32), cells["column"].to_numpy().astype(np.int32)
    return sparse.csr_matrix((cells["len"].to_numpy().astype(np.float64), places), (authors, len(terms)))


def document_frequencies(counts: Any) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def smoothed_idf(counts: Any) -> np.ndarray:
    return np.asarray(np.log((1 + counts.shape[0]) / (1 + document_frequencies(counts))) + 1)


def tf_idf(counts: Any, idf: np.ndarray) -> Any:
    """Sublinear term frequency, with rows of unit length."""
    weighted = counts.copy()
    weighted.data = (1 + np.log(weighted.data)) * idf[weighted.indices]
    lengths = np.sqrt(np.asarray(weighted.multiply(weighted).sum(1)).ravel())
    weighted.data /= np.repeat(lengths.clip(1e-12), np.diff(weighted.indptr))
    return weighted
