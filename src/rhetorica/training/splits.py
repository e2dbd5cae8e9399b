"""Keeping training, dev and test rows apart."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from rhetorica.evaluation.corpus import Corpus
from rhetorica.progress import log
from rhetorica.text.fingerprints import is_among, text_fingerprints

_DEV_SHARE = 0.15


def set_dev_aside(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus]:
    """Split a corpus so that copies of one text stay on one side."""
    # By a seeded scramble of the text's hash, so that a text in two corpora lands on one side of both.
    scramble = np.random.default_rng(seed).integers(2**63, dtype=np.uint64) * 2 + 1
    lots = text_fingerprints(corpus.rows["text"]) * scramble
    in_dev = pl.Series(lots <= np.sort(lots)[int(_DEV_SHARE * len(lots))])
    return replace(corpus, rows=corpus.rows.filter(~in_dev)), replace(corpus, rows=corpus.rows.filter(in_dev))


def without_shared_texts(train: Sequence[Corpus], held_out: Sequence[Corpus]) -> list[Corpus]:
    held = np.concatenate([text_fingerprints(corpus.rows["text"]) for corpus in held_out])
    kept = []
    for corpus in train:
        shared = is_among(corpus.rows["text"], held)
        if shared.any():
            log.warning(
                "%s: %d of %d texts are shared with the dev or test rows, and are left out of training.",
                corpus.name,
                shared.sum(),
                len(shared),
            )
        kept.append(replace(corpus, rows=corpus.rows.filter(~shared)))
    return kept
