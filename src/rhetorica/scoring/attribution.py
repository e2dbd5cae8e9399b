"""Which words drove a post's hate score."""

import re

import numpy as np
import polars as pl

from rhetorica.models.calibration import logit
from rhetorica.scoring.scorer import Scorer

_MOST_SPANS = 24
_MOST_MARKS = 5
_WHOLE_CHARACTERS = 1000
_PASSAGE = re.compile(r"(?s)\S(?:.{1,400}(?:[.!?]\s|$)|.{1,400}\s|.{0,400})")
_LEAST_DROP = 0.15


def _spans(text: str) -> list[tuple[int, int]]:
    words = [match.span() for match in re.finditer(r"\S+", text)]
    size = max(1, -(-len(words) // _MOST_SPANS))
    return [(words[first][0], words[first : first + size][-1][1]) for first in range(0, len(words), size)]


def _hate_logits(scorer: Scorer, texts: list[str], language: str) -> np.ndarray:
    return logit(scorer.scores(pl.Series(texts), language=language)["hate"].to_numpy())


def marked_words(scorer: Scorer, text: str, language: str) -> list[tuple[str, bool]]:
    """The text in pieces; those are marked whose removal lowers the score most.

    Of a long post, only the strongest passage is shown.
    """
    if len(text) > _WHOLE_CHARACTERS:
        passages = _PASSAGE.findall(text)
        strongest = passages[_hate_logits(scorer, passages, language).argmax()]
        return [("[…] ", False), *marked_words(scorer, strongest, language), (" […]", False)]
    spans = _spans(text)
    logits = _hate_logits(scorer, [text, *(text[:start] + text[end:] for start, end in spans)], language)
    drops = logits[0] - logits[1:]
    least = max(drops.max() / 4, min(_LEAST_DROP, drops.max()), 1e-9)
    marked = sorted(place for place in drops.argsort()[-_MOST_MARKS:] if drops[place] >= least)
    pieces, done = [], 0
    for start, end in (spans[place] for place in marked):
        pieces += [(text[done:start], False), (text[start:end], True)]
        done = end
    return [*pieces, (text[done:], False)]
