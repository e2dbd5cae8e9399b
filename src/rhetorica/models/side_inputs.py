"""The LSTMs' second input: dictionary shares, and background knowledge of the entities in a post."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from rhetorica.extractors.dictionary import Dictionary, Weights
from rhetorica.extractors.matcher import Matcher
from rhetorica.models.embedders import Embedder
from rhetorica.models.lexicon import DICTIONARY, load_matcher
from rhetorica.text.tokens import Tokens

KNOWLEDGE = "knowledge.parquet"


class SideInputs:
    def __init__(self, folder: Path, embedder: Embedder) -> None:
        self._embedder = embedder
        self._lexicon = load_matcher(folder) if (folder / DICTIONARY).exists() else None
        self._linker = None
        if (folder / KNOWLEDGE).exists():
            entities = pl.read_parquet(folder / KNOWLEDGE, glob=False)
            names: dict[str, Weights] = {}
            for place, aliases in enumerate(entities["names"].to_list()):
                for alias in aliases:
                    names.setdefault(alias, {})[str(place)] = 1
            self._linker = Matcher(Dictionary([str(place) for place in range(len(entities))], names))
            self._abstracts = entities["abstract"]
            # On demand: an extract may hold far more entities than a corpus names.
            self._meaning = lru_cache(maxsize=1 << 15)(self._embed_abstract)

    def _embed_abstract(self, entity: int) -> np.ndarray:
        return np.asarray(
            self._embedder.openings(self._abstracts.slice(entity, 1))[0].mean(0, dtype=np.float32)
        )

    def linked(self, texts: pl.Series) -> np.ndarray:
        """Which texts name a known entity."""
        assert self._linker is not None
        return np.asarray(np.diff(self._linker.count(Tokens.of(texts)).indptr) > 0)

    def of(self, texts: pl.Series) -> np.ndarray:
        """A row a text. The first column is always nought, so that there is at least one."""
        columns = [np.zeros((len(texts), 1))]
        if self._lexicon or self._linker:
            tokens = Tokens.of(texts)
        if self._lexicon:
            words = np.bincount(tokens.owners, minlength=len(texts)).clip(1)
            columns.append(10 * self._lexicon.count(tokens).toarray() / words[:, None])
        if self._linker:
            links = self._linker.count(tokens).sorted_indices()
            knowledge = np.zeros((len(texts), len(self._meaning(0))))
            for row, entities in enumerate(np.split(links.indices, links.indptr[1:-1])):
                if len(entities):
                    knowledge[row] = np.mean([self._meaning(int(entity)) for entity in entities], 0)
            columns.append(knowledge)
        return np.hstack(columns).astype(np.float32)
