"""Neuman and Cohen's Big Five similarities. They are inputs to a model, and no measure of a person."""

import numpy as np
import polars as pl
from scipy import sparse

from rhetorica.errors import InputError
from rhetorica.extractors.dictionary_files import WORD_LISTS, built_in_lists
from rhetorica.text.tokens import Tokens


def similarity_table(words: list[str], vectors: np.ndarray, language: str) -> pl.DataFrame:
    """Each `word`'s mean cosine similarity to each pole's adjectives, which is all that scoring needs."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    place = {word: row for row, word in enumerate(words)}
    columns = {}
    for pole, adjectives in built_in_lists("personality", language).items():
        rows = [place[adjective] for adjective in adjectives if adjective in place]
        if not rows:
            raise InputError(
                f"the vectors have none of the {language!r} adjectives for {pole}",
                "Give vectors in the posts' language.",
            )
        columns[pole] = (units @ units[rows].mean(0)).astype(np.float32)
    return pl.DataFrame({"word": words, **columns})


def built_in_similarities(language: str) -> pl.DataFrame:
    return pl.read_parquet(WORD_LISTS / f"personality_{language}.parquet", glob=False)


def personality(tokens: Tokens, units: np.ndarray, size: int, table: pl.DataFrame) -> pl.DataFrame:
    """The mean over each unit's words, by count. `units` gives each text's row in the result."""
    known = (
        pl.DataFrame({"word": tokens.words}, {"word": pl.String})
        .join(table, on="word", how="left", maintain_order="left")
        .drop("word")
    )
    counts = sparse.csr_array(
        (np.ones(len(tokens.codes)), (units[tokens.owners], tokens.codes)), (size, len(known))
    )
    words = counts @ known.to_series().is_not_null().to_numpy()
    means = (counts @ known.fill_null(0).to_numpy()) / np.where(words > 0, words, np.nan)[:, None]
    return pl.DataFrame(means, known.columns, orient="row").fill_nan(None)
