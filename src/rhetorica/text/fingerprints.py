"""Recognising a text again without keeping it."""

from hashlib import blake2b

import numpy as np
import polars as pl

from rhetorica.text.cleaning import words


def text_fingerprints(texts: pl.Series) -> np.ndarray:
    """64 bits a text, the same for copies that differ only in case, links or punctuation."""
    squeezed = words(texts.fill_null("")).str.replace_all("[ #]", "")
    digests = (blake2b(text.encode(), digest_size=8).digest() for text in squeezed)
    return np.frombuffer(b"".join(digests), "<u8")


def is_among(texts: pl.Series, fingerprints: np.ndarray) -> np.ndarray:
    """Which texts have one of these fingerprints. With none to match, nothing is hashed."""
    if not len(fingerprints):
        return np.zeros(len(texts), bool)
    return np.isin(text_fingerprints(texts), fingerprints)
