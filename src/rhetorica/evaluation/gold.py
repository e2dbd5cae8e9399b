"""Turning the label columns of a corpus into one column for each of our labels."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from rhetorica.schema import FOUNDATIONS, POLES, POLES_OF

# "soft" keeps the share of votes, for training.
Rule = Literal["majority", "any", "soft"]

_SYNONYMS = {
    "nm": "non_moral",
    "nh": "non_moral",
    "nonmoral": "non_moral",
    "none": "non_moral",
    "sanctity": "purity",
    "sanctity_degradation": "purity_degradation",
}
# MFRC names whole foundations by their virtue, and splits fairness in two.
_MFRC_ONLY = {"equality", "proportionality", "thin_morality"}
_KNOWN = {*POLES, *FOUNDATIONS, *_MFRC_ONLY, "non_moral"}
_VOTES_FOR = {
    **{foundation: (foundation, *poles) for foundation, poles in POLES_OF.items()},
    "fairness_cheating": ("fairness_cheating", "fairness", "cheating", "equality", "proportionality"),
}
YES = {"1", "1.0", "true", "yes", "y", "x", "sí", "si", "verdadero", "hate", "hateful", "hatespeech"}
NO = {"0", "0.0", "false", "no", "n", "falso", "nothate", "nohate", "non-hateful", "not hateful"}


def canonical(name: str) -> str:
    name = "_".join(name.lower().replace("-", " ").replace("/", " ").split())
    return _SYNONYMS.get(name, name)


def label_names(cell: Any) -> list[str]:
    """The labels in a list, or in text that parts them with `|`, `,` or `;`."""
    if isinstance(cell, str):
        cell = (
            json.loads(cell) if cell.startswith('["') else cell.replace("|", ",").replace(";", ",").split(",")
        )
    names = [canonical(str(name)) for name in cell if str(name).strip(" []")]
    for name in names:
        if name not in _KNOWN:
            raise ValueError(name)
    return names


def yes_or_no(cell: Any) -> float | None:
    """1, 0, or None for a blank. Anything else is a ValueError."""
    word = "" if cell is None else str(cell).strip().lower()
    if word and word not in YES | NO:
        raise ValueError(cell)
    return float(word in YES) if word else None


def count_votes(annotations: Iterable[Any]) -> Counter[str]:
    return Counter(name for cell in annotations for name in set(label_names(cell)))


def has_poles(names: Iterable[str]) -> bool:
    """False for a corpus of whole foundations: one that names them, or has MFRC's labels."""
    seen = set(names)
    return not seen & {*_MFRC_ONLY, *FOUNDATIONS} and bool(seen & set(POLES))


def moral_gold(votes: Mapping[str, int], coders: int, rule: Rule, poles: bool) -> dict[str, float]:
    """One row's moral labels. With several coders, a majority is half of them, and at least two."""

    def decide(count: int) -> float:
        if rule == "soft":
            return min(count / coders, 1.0)
        return float(count >= (1 if rule == "any" else max(min(2, coders), coders / 2)))

    gold = {
        foundation: decide(max(votes.get(name, 0) for name in names))
        for foundation, names in _VOTES_FOR.items()
    }
    gold["non_moral"] = decide(votes.get("non_moral", 0)) if votes else 1.0
    if poles:
        gold |= {pole: decide(votes.get(pole, 0)) for pole in POLES}
        if rule == "majority" and not any(gold.values()):
            gold["non_moral"] = 1.0  # MFTC's convention for a tweet with no majority
    return gold
