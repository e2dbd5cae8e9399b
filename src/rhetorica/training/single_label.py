"""What the eleven-way recipes share: their rows, and a moral dictionary."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from rhetorica.errors import InputError
from rhetorica.evaluation.corpus import Corpus
from rhetorica.extractors.dictionary import Dictionary, Weights
from rhetorica.extractors.dictionary_files import built_in_dictionary, read_dictionary
from rhetorica.models.lexicon import DICTIONARY
from rhetorica.progress import log
from rhetorica.schema import CLASS_COLUMNS, FOUNDATIONS, POLES, POLES_OF

_RARE_CLASS_ROWS = 1000
_OTHER_NAMES = {"ingroup": "loyalty", "sanctity": "purity"}


def class_rows(corpora: Sequence[Corpus], role: str) -> tuple[pl.Series, np.ndarray]:
    """Texts, and each one's weight spread evenly over its classes."""
    for corpus in corpora:
        if not set(POLES) <= set(corpus.labels):
            raise InputError(
                f"these {role} rows are not labelled with poles",
                "This recipe needs the ten poles and non-moral.",
                corpus.path,
            )
    rows = pl.concat(
        corpus.rows.select("text", pl.col(CLASS_COLUMNS).fill_null(0) >= 0.5) for corpus in corpora
    )
    rows = rows.filter(pl.any_horizontal(CLASS_COLUMNS))
    if rows.is_empty():
        raise InputError(f"no {role} row has a label", "Give more labelled rows.")
    present = rows.select(CLASS_COLUMNS).to_numpy()
    return rows["text"], (present / present.sum(1, keepdims=True)).astype(np.float32)


def learnable_classes(targets: np.ndarray) -> list[str]:
    """The labels that a model trained on these rows can score."""
    filled = [name for place, name in enumerate(CLASS_COLUMNS) if targets[:, place].any()]
    if len(filled) < 2:
        raise InputError(f"every class but {filled[0]} is empty", "Give rows of at least two classes.")
    if empty := [name for name in CLASS_COLUMNS if name not in filled]:
        log.warning("Empty class: no training row is %s, so the model never predicts it.", ", ".join(empty))
    return filled + [name for name in FOUNDATIONS if set(POLES_OF[name]) & set(filled)]


def double_sampled(targets: np.ndarray) -> np.ndarray:
    """Row numbers, with those of rare classes twice."""
    rare = (targets > 0).sum(0) < _RARE_CLASS_ROWS
    return np.concatenate([np.arange(len(targets)), np.flatnonzero(targets[:, rare].any(1))])


def _pole_of(category: str) -> str | None:
    """For `harm`, and for the dictionaries' own `care.vice` and `HarmVice`."""
    match = re.fullmatch(r"([a-z]+?)[\W_]*(virtue|vice)?", category.lower())
    name = _OTHER_NAMES.get(match[1], match[1]) if match else None
    pair = next((pair for pair in POLES_OF.values() if name in pair), None)
    return pair[match[2] == "vice"] if pair and match and match[2] else name if pair else None


def save_moral_dictionary(path: str | Path | None, language: str, folder: Path) -> Dictionary:
    """Write the dictionary into a model folder, with the ten poles as its categories."""
    given = (
        read_dictionary(path)
        if path
        else built_in_dictionary("moral", language if language == "es" else "en")
    )
    poles = {category: pole for category in given.categories if (pole := _pole_of(category))}
    if not poles:
        raise InputError(
            "none of its categories is a moral foundation", "Give the MFD, MFD 2.0 or eMFD.", path
        )

    def renamed(weights: Weights) -> Weights:
        return {poles[name]: value for name, value in weights.items() if name in poles}

    conditions = [
        msgspec.structs.replace(
            each,
            categories=[poles[name] for name in each.categories if name in poles],
            then=renamed(each.then),
            otherwise=each.otherwise and renamed(each.otherwise),
        )
        for each in given.conditions
    ]
    terms = {term: renamed(weights) for term, weights in given.terms.items()}
    dictionary = Dictionary(list(POLES), terms, conditions, given.lemma_language)
    (folder / DICTIONARY).write_bytes(msgspec.json.encode(dictionary))
    return dictionary
