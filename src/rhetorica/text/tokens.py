"""Words as dictionaries and statistics count them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from rhetorica.text.cleaning import EMOJI, LINK, MENTION

_WORD = r"[\p{L}\p{M}\p{N}]+(?:'\p{L}+)*"
_EMOTICON = r"[:;]-?[)(]|\(-?[:;]|<3"


def split_words(texts: pl.Series, wildcards: bool = False) -> pl.Series:
    """Lists of lower-case words, emoticons and emoji. Links and mentions are not words."""
    texts = texts.str.to_lowercase().str.normalize("NFC").str.replace_all("’", "'", literal=True)
    texts = texts.str.replace_all(f"{LINK}|{MENTION}|#(?:url|user|hashtag)#", " ")
    return texts.str.extract_all(rf"{_WORD}{'[*]?' if wildcards else ''}|{_EMOTICON}|{EMOJI}")


@lru_cache(maxsize=1 << 17)
def lemma(word: str, language: str) -> str:
    import simplemma

    return simplemma.lemmatize(word, language).lower() if len(word) < 40 else word


@dataclass(frozen=True)
class Tokens:
    """Many texts' words in one array: token i is `words[codes[i]]`, in text `owners[i]`."""

    words: list[str]
    codes: np.ndarray
    owners: np.ndarray
    texts: int

    @classmethod
    def of(cls, texts: pl.Series) -> "Tokens":
        # Splitting at spaces is cheap, so the slow patterns need only see each distinct chunk once.
        chunks, chunk_codes, chunk_counts = _encoded(texts.str.split(" "))
        words, word_codes, word_counts = _encoded(split_words(chunks))
        starts = np.cumsum(word_counts, dtype=np.int32) - word_counts
        sizes = word_counts[chunk_codes]
        ends = np.zeros(len(sizes) + 1, np.int32)
        np.cumsum(sizes, out=ends[1:])
        places = np.repeat(starts[chunk_codes] - ends[:-1], sizes)
        places += np.arange(len(places), dtype=np.int32)
        lengths = np.diff(ends[np.cumsum(chunk_counts)], prepend=0)
        owners = np.repeat(np.arange(len(texts), dtype=np.int32), lengths)
        return cls(words.to_list(), word_codes[places], owners, len(texts))


def _encoded(lists: pl.Series) -> tuple[pl.Series, np.ndarray, np.ndarray]:
    """The distinct items, every item's place among them, and each list's length."""
    lengths = lists.list.len().to_numpy().astype(np.int32)
    distinct = pl.Categories.random()
    items = lists.filter(lengths > 0).explode().drop_nulls().cast(pl.Categorical(distinct))
    return distinct.to_series().fill_null(""), items.to_physical().to_numpy(), lengths
