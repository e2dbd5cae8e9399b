"""A student's last round: a harmless post stays harmless whichever group it names."""

from random import Random

import numpy as np
import polars as pl
from corpora import Corpora
from edits import GroupNames
from encoders import logits_of
from torch import nn

from rhetorica.schema import HATE
from rhetorica.text.subwords import SubwordReader
from rhetorica.training.fitting import Schedule

SCHEDULE = Schedule(1, 8e-5, 64, 0)
_HARMLESS_SOURCES = (
    "harmless/",
    "written/en-groups",
    "written/es-groups",
    "translated/dynahate",
    "hate/dynahate",
)
_HARMLESS_ROWS, _REPLAYED_ROWS = 30_000, 70_000
_SWAPPED = 0.8
_HARMLESS_LOGIT = -5


def group_lessons(
    network: nn.Module, reader: SubwordReader, corpora: Corpora, language: str, earlier: pl.DataFrame
) -> pl.DataFrame:
    """Harmless posts with their groups swapped, among `earlier` lessons that hold all else in place."""
    random, names = Random(0), GroupNames(language, protected_only=True)
    pools = [
        source.train.rows.filter(hate=0)["text"]
        for source in corpora.of(language, last_round=True)
        if source.name.startswith(_HARMLESS_SOURCES)
    ]
    texts = pl.concat(
        pool.sample(_HARMLESS_ROWS // len(pools), with_replacement=True, seed=0) for pool in pools
    )
    distinct = texts.unique(maintain_order=True)
    logits = logits_of(network, reader, distinct)
    logits[:, HATE] = np.minimum(logits[:, HATE], _HARMLESS_LOGIT)
    harmless = texts.to_frame().join(
        distinct.to_frame().with_columns(logits=logits), "text", maintain_order="left"
    )
    swapped = [names.swapped(text, random) if random.random() < _SWAPPED else text for text in texts]
    return pl.concat([harmless.with_columns(text=pl.Series(swapped)), earlier.sample(_REPLAYED_ROWS, seed=0)])
