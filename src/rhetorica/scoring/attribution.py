"""Which words drove a post's hate score."""

import re

import polars as pl

from rhetorica.models.calibration import logit
from rhetorica.scoring.scorer import Scorer

_MOST_SPANS = 24
_MOST_MARKS = 5
_SHOWN_CHARACTERS = 4000
_LEAST_DROP = 0.15


def _spans(text: str) -> list[tuple[int, int]]:
    words = [match.span() for match in re.finditer(r"\S+", text)]
    size = max(1, -(-len(words) // _MOST_SPANS))
    return [(words[first][0], words[first : first + size][-1][1]) for first in range(0, len(words), size)]


def marked_words(scorer: Scorer, text: str, language: str) -> list[tuple[str, bool]]:
    """The text in pieces; those are marked whose removal lowers the score most."""
    spans = _spans(text)
    variants = pl.Series([text, *(text[:start] + text[end:] for start, end in spans)])
    logits = logit(scorer.scores(variants, language=language)["hate"].to_numpy())
    drops = logits[0] - logits[1:]
    least = max(drops.max() / 3, min(_LEAST_DROP, drops.max()), 1e-9)
    strongest = sorted(place for place in drops.argsort()[-_MOST_MARKS:] if drops[place] >= least)
    pieces, done = [], 0
    for start, end in (spans[place] for place in strongest):
        pieces += [(_shortened(text[done:start]), False), (text[start:end], True)]
        done = end
    return [*pieces, (_shortened(text[done:]), False)]


def _shortened(text: str) -> str:
    half = _SHOWN_CHARACTERS // 2
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:half]} […] {text[-half:]}"
