"""Which language a post is in. Short posts get the benefit of the doubt."""

import re
from functools import cache
from threading import Lock
from typing import Any

import polars as pl
import pycld2

from rhetorica.text.cleaning import EMOJI, LINK, MENTION

# Languages that a second opinion may name. Slang is too easily mistaken for the smaller ones.
_COMMON = "en es de fr it pt nl pl tr id sv da no fi hu ro cs sk hr sl lt lv et ca tl vi sw".split()
_SUPPORTED = ("en", "es")
_NOT_WORDS = rf"{LINK}|{MENTION}|#(?:url|user|hashtag)#|&#?\w+;|<(?:user|url|number)>|\bat[ _]user\b|^rt\b"
_TAKEN_DOWN = r"(?i)^\s*\[\s*(?:deleted|removed)(?: by \w+)?\s*\]\s*$"
_NOT_LATIN = re.compile(r"[^\x00-\u024f\u1e00-\u1eff]")
_SAMPLE_CHARACTERS = 2000
_FEWEST_LETTERS = 12
_SURE_LENGTH = 40
_FEWEST_WORDS = 3
_MARGIN = 12.0
_SPANISH = frozenset(
    "que qué de el la los las y en un una es por con para del se lo su pero más mas muy como está esta "
    "eso hay tu te mi les sus jaja jajaja".split()
)
_ENGLISH = frozenset("the and is are of to you that it i in for this with my we they not was have".split())
_loading = Lock()


@cache
def _second_opinion() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(_COMMON)
    return identifier


def _cld2(text: str, guess: bool) -> str:
    return str(pycld2.detect(text, isPlainText=True, bestEffort=guess)[2][0][1])


def _language(text: str) -> str:
    """CLD2 is quick and settles most posts; py3langid is slow and must agree to a doubtful refusal."""
    sure = _cld2(text, guess=False)
    words = text.split()
    if sure == "en" and _SPANISH.isdisjoint(words):
        return sure
    spanish_lead = len(_SPANISH.intersection(words)) - len(_ENGLISH.intersection(words))
    guess = _cld2(text, guess=True) if sure == "un" else sure
    nearest = "es" if spanish_lead + (guess == "es") / 2 > 0 else "en"
    if guess in _SUPPORTED:
        return nearest if sure == "un" or abs(spanish_lead) > 1 else sure
    if len(_NOT_LATIN.findall(text)) * 2 > len(text):
        return "und" if guess.startswith(("un", "xx")) else guess.split("-")[0]
    if len(text) < _FEWEST_LETTERS or len(words) < _FEWEST_WORDS:
        return nearest
    if sure != "un" and len(text) >= _SURE_LENGTH and (sure in _COMMON or spanish_lead == 0):
        return sure
    with _loading:
        identifier = _second_opinion()
    scores: dict[str, float] = dict(identifier.rank(text))
    best = max(scores, key=scores.__getitem__)
    lead = scores[best] - max(scores["en"], scores["es"])
    if lead > (_MARGIN if best == guess else 3 * _MARGIN):
        return best
    return "es" if scores["es"] - scores["en"] > _MARGIN else nearest


_TEXT = pl.first()
_SAMPLE = (
    _TEXT.str.head(_SAMPLE_CHARACTERS)
    .str.normalize("NFKC")
    .str.to_lowercase()
    .str.replace_all(_NOT_WORDS, " ")
    .str.replace_all(r"[[^\p{L}\p{M}\d' ]\ufe0f]+|\b\d+\b", " ")
    .str.strip_chars(" '")
)


def detect_languages(texts: pl.Series) -> pl.Series:
    """ISO 639 codes. A post too short to tell counts as English; one with nothing to read is null."""
    facts = texts.to_frame().select(
        sample=_SAMPLE, emoji=_TEXT.str.contains(EMOJI), taken_down=_TEXT.str.contains(_TAKEN_DOWN)
    )
    languages = [
        _language(sample) if (sample or emoji) and not taken_down else None
        for sample, emoji, taken_down in zip(*(column.to_list() for column in facts), strict=True)
    ]
    return pl.Series("lang", languages, pl.String)


def main_languages(posts: pl.DataFrame) -> pl.DataFrame:
    """Each `author` with the `lang` of most of their posts."""
    counts = posts.drop_nulls(["author", "lang"]).group_by("author", "lang").len()
    ranked = counts.sort("len", "lang", descending=[True, False])
    return ranked.unique("author", keep="first").select("author", "lang")
