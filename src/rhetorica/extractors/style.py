"""Buda and Bolonyai's 17 statistics of style."""

import numpy as np
import polars as pl

from rhetorica.text.cleaning import EMOJI, pan_placeholders
from rhetorica.text.tokens import Tokens, lemma

_RETWEET_PREFIX = "^RT #USER#:? ?"
_COUNTED = {
    "urls": "#URL#",
    "hashtags": "#HASHTAG#",
    "mentions": "#USER#",
    "ellipses": r"\.{3,}|…",
    # A flag, a skin tone or a family joined by U+200D is one emoji.
    "emoji": rf"\p{{Regional_Indicator}}{{2}}|{EMOJI}(?:[\p{{Emoji_Modifier}}\ufe0f]*\u200d{EMOJI})*",
}
COUNTS = ("retweets", *_COUNTED)


def style(posts: pl.DataFrame, units: np.ndarray, size: int, language: str) -> pl.DataFrame:
    """`units` gives each post's row in the result. Raw posts are measured in PAN's form."""
    texts = pan_placeholders(posts["text"])
    retweet = posts["repost"] | texts.str.contains(_RETWEET_PREFIX)
    texts = texts.str.replace(_RETWEET_PREFIX, "")
    each = pl.DataFrame(
        {
            "unit": units,
            "characters": texts.str.len_chars(),
            "words": texts.str.count_matches(r"\S+"),
            "retweets": retweet,
        }
    )
    each = each.with_columns(**{name: texts.str.count_matches(pattern) for name, pattern in _COUNTED.items()})
    # A retweet names the account it repeats, though readers take that prefix off.
    each = each.cast(pl.Float64).with_columns(pl.col("mentions") + pl.col("retweets"))
    lengths = [
        statistic.alias(f"{unit}_{name}")
        for unit, length in (("characters", pl.col("characters")), ("words", pl.col("words")))
        for name, statistic in {
            "min": length.min(),
            "max": length.max(),
            "mean": length.mean(),
            "sd": length.std(ddof=0),
            "range": length.max() - length.min(),
        }.items()
    ]
    table = each.group_by("unit").agg(*lengths, pl.col(COUNTS).sum()).sort("unit").drop("unit")

    tokens = Tokens.of(texts)
    lemmas = (
        pl.Series([lemma(word, language) for word in tokens.words], dtype=pl.String).rank("dense").to_numpy()
    )
    owners, span = units[tokens.owners].astype(np.int64), len(lemmas) + 1
    types = np.bincount(np.unique(owners * span + lemmas[tokens.codes]) // span, minlength=size)
    ratio = pl.Series(types) / pl.Series(np.bincount(owners, minlength=size))
    return table.with_columns(type_token_ratio=ratio.fill_nan(None))
