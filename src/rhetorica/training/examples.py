"""Gathering corpora into the examples that a multi-label model learns from."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from rhetorica.evaluation.corpus import Corpus
from rhetorica.progress import log
from rhetorica.schema import LABELS, REFERENCE_HATE_RATE
from rhetorica.text.subwords import SubwordReader
from rhetorica.training.fitting import Examples

Teacher = Callable[[pl.Series], np.ndarray]


def hate_offset(corpus: Corpus) -> float:
    """How far a corpus over-samples hate. Training adds this to the logit, and scoring does not,
    so that a post is not suspected for being written in the style of a balanced corpus."""
    known = corpus.rows["hate"].drop_nulls().to_numpy()
    rate = float(known.mean()) if len(known) else 0.0
    if not REFERENCE_HATE_RATE < rate < 1:
        return 0.0
    return math.log(rate / (1 - rate) * (1 - REFERENCE_HATE_RATE) / REFERENCE_HATE_RATE)


def original_texts(corpus: Corpus) -> pl.Series:
    texts = corpus.rows["text"]
    return corpus.rows["raw_text"].fill_null(texts).alias("text") if "raw_text" in corpus.rows else texts


def gather(corpora: Sequence[Corpus], reader: SubwordReader, teacher: Teacher | None) -> Examples:
    """A teacher, if given, supplies every label that a row lacks."""
    ids: list[list[int]] = []
    targets, offsets = [], []
    for corpus in corpora:
        texts = original_texts(corpus)
        known = corpus.rows.select(LABELS).to_numpy()
        offset = np.where(corpus.rows["hate"].is_null(), 0, hate_offset(corpus))
        if teacher:
            log.info("The teacher is labelling %s.", corpus.name)
            known = np.where(np.isnan(known), teacher(texts), known)
        tokens = reader.ids(texts)
        usable = np.flatnonzero(~np.isnan(known).all(1) & np.array([bool(row) for row in tokens]))
        ids += [tokens[row] for row in usable]
        targets.append(known[usable])
        offsets.append(offset[usable])
    return Examples(ids, np.concatenate(targets).astype(np.float32), np.concatenate(offsets))
