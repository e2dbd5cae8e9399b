"""Cleaning recipes. A model names the one it was trained with; posts keep their raw text."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import partial

import polars as pl

LINK = r"(?:https?://|www\.|pic\.twitter\.com/)\S+"
MENTION = r"\B@[\w.]*\w(?:@[\w.-]*\w)?|\b/?u/[\w-]+|<@!?\d+>"
EMOJI = r"[\p{Extended_Pictographic}--[©®™]]"
# What corpora leave where a link, name or number was.
_PLACEHOLDER = (
    r"#(?:url|user|hashtag)#|<(?:user|url|number|percent|date|money|time|censored)>"
    r"|\bat[ _]user\b|\b(?:url|https?|amp|rt)\b"
)
_CONTRACTIONS = {
    "won't": "will not",
    "wo n't": "will not",
    "can't": "can not",
    "ca n't": "can not",
    "cannot": "can not",
    "ain't": "are not",
    "ai n't": "are not",
    "let's": "let us",
    "let 's": "let us",
    "y'all": "you all",
    "n't": " not",
}
_ENDINGS = {"m": "am", "re": "are", "s": "is", "ve": "have", "ll": "will", "d": "would"}


_NAMED_EMOJI = ((0x2600, 0x27BF), (0x1F300, 0x1F3FA), (0x1F400, 0x1F9FF))
_ANY_NAMED_EMOJI = "[" + "".join(f"{chr(first)}-{chr(last)}" for first, last in _NAMED_EMOJI) + "]"
_TEXT = pl.first()
_FOLDED = _TEXT.str.normalize("NFKC").str.to_lowercase()


def _emoji_name(match: re.Match[str]) -> str:
    # In these names "black" and "white" mean filled and hollow, which a hate model would misread.
    return " " + re.sub(r"\b(?:BLACK|WHITE|HEAVY) ", "", unicodedata.name(match[0], "")).lower() + " "


def rewrite_matching(texts: pl.Series, pattern: str, rewrite: Callable[[str], str]) -> pl.Series:
    """Run slow Python on only the rows that need it."""
    rows = texts.str.contains(pattern).arg_true()
    if rows.is_empty():
        return texts
    return texts.clone().scatter(rows, [rewrite(text) for text in texts.gather(rows)])


def _unescaped(texts: pl.Series) -> pl.Series:
    # Twice, because Reddit's text is often escaped twice.
    return rewrite_matching(texts, r"&#?\w+;", lambda text: html.unescape(html.unescape(text)))


def _expanded(text: pl.Expr) -> pl.Expr:
    text = text.str.replace_all("[’‘`]", "'").str.replace_many(_CONTRACTIONS, leftmost=True)
    for ending, word in _ENDINGS.items():
        text = text.str.replace_all(rf"'{ending}\b", f" {word}")
    return text


def _squeezed(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()


def _applied(steps: pl.Expr, texts: pl.Series) -> pl.Series:
    return texts.to_frame().select(steps).to_series()


_WITHOUT_NAMES = _expanded(
    _FOLDED.str.replace_all(r"[\u200b-\u200d\u2060\ufeff\u00ad\ufe0f]", "")
    .str.replace_all(f"{LINK}|{MENTION}|{_PLACEHOLDER}", " ")
    .str.replace_all(r"\b(do|does|did|is|was|are|ca|wo|ai|could|would|should)(?:nt| not)\b", "${1}n't")
)
_ONLY_WORDS = _squeezed(
    _TEXT.str.replace_all(r"[^\p{L}\p{M}\p{N}# ]+|\b\p{N}+|\p{N}+\b|#+\B", " ")
    .str.replace_all("#", " #", literal=True)
    .str.replace_all("#(?: |$)", " ")
)


def words(texts: pl.Series) -> pl.Series:
    """Lower-case words, with emoji spelled out and `#` left on hashtags for the tokeniser to split.

    A tweet, its cleaned copy in a corpus and its tokenised copy all come out alike.
    """
    texts = _applied(_WITHOUT_NAMES, _unescaped(texts))
    texts = rewrite_matching(texts, _ANY_NAMED_EMOJI, partial(re.compile(_ANY_NAMED_EMOJI).sub, _emoji_name))
    return _applied(_ONLY_WORDS, texts)


def van_luenen(texts: pl.Series) -> pl.Series:
    """Section 4 of van Luenen: no links, names, punctuation, numbers or `#`; no contractions."""
    steps = _expanded(_FOLDED.str.replace_all(f"{LINK}|{MENTION}", " "))
    steps = _squeezed(steps.str.replace_all(r"[^\p{L}\p{M} ]+", " "))
    return _applied(steps, _unescaped(texts.str.replace_all("(?i)&(?:amp;)+", " and ")))


def pan_placeholders(texts: pl.Series) -> pl.Series:
    """Raw posts as PAN publishes them. PAN's own text passes unchanged."""
    texts = texts.str.replace_all(f"(?i){LINK}", "#URL#").str.replace_all(MENTION, "#USER#")
    texts = texts.str.replace_all(r"#(URL|USER|HASHTAG)#", "\ue000${1}\ue000")
    return texts.str.replace_all(r"\B#\w+", "#HASHTAG#").str.replace_all("\ue000", "#")


def alphanumeric(texts: pl.Series) -> pl.Series:
    """Buda and Bolonyai's first cleaning, with accented letters kept."""
    steps = _squeezed(_TEXT.str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}#@\s]", ""))
    return _applied(steps, pan_placeholders(texts))


def emoticons(texts: pl.Series) -> pl.Series:
    """Their second: each emoji and emoticon is a token, and other punctuation goes."""
    emoticon = r"[:;=][-']?(?:[)(/\\|*]|[dpo3]\b)|<3|\^_?\^|-_-"
    token = rf"{emoticon}|{EMOJI}|#\w+#|[\p{{L}}\p{{N}}]+(?:['’]\p{{L}}+)?"
    return pan_placeholders(texts).str.to_lowercase().str.extract_all(token).list.join(" ")


RECIPES: dict[str, Callable[[pl.Series], pl.Series]] = {
    "words": words,
    "van-luenen": van_luenen,
    "alphanumeric": alphanumeric,
    "emoticons": emoticons,
}
