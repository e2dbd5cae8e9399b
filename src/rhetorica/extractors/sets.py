"""The feature sets, and the word lists and vectors behind them."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from scipy import sparse

from rhetorica.errors import InputError
from rhetorica.extractors.dictionary import Dictionary
from rhetorica.extractors.dictionary_files import built_in_dictionary, read_dictionary
from rhetorica.extractors.matcher import Matcher
from rhetorica.extractors.personality import built_in_similarities, personality, similarity_table
from rhetorica.extractors.style import COUNTS, style
from rhetorica.extractors.vectors import read_vectors
from rhetorica.text.tokens import Tokens

SETS = ("style", "emotion", "psycholinguistic", "personality", "moral")
LANGUAGES = ("en", "es")
_SAVED, _SIMILARITIES = "features.json", "personality.parquet"
File = str | Path | None


class _Saved(msgspec.Struct):
    sets: list[str]
    language: str
    dictionaries: dict[str, Dictionary]


class Extractor:
    """The chosen sets in one language. Columns are named `<set>_<feature>`."""

    def __init__(
        self,
        sets: Sequence[str],
        language: str,
        dictionaries: dict[str, Dictionary],
        similarities: pl.DataFrame | None,
    ) -> None:
        self._saved = _Saved(list(sets), language, dictionaries)
        self._matchers = {name: Matcher(dictionary) for name, dictionary in dictionaries.items()}
        self._similarities = similarities

    def features(self, posts: pl.DataFrame, units: np.ndarray, per_post: bool = False) -> pl.DataFrame:
        """`units` gives each post's row in the result. `per_post` divides counts by the unit's posts."""
        size = int(units.max()) + 1
        tokens = Tokens.of(posts["text"])
        gather = sparse.csr_array((np.ones(len(units)), (units, np.arange(len(units)))))
        divisor = np.bincount(units) if per_post else np.ones(size)
        tables = []
        for name in self._saved.sets:
            if name == "style":
                table = style(posts, units, size, self._saved.language).with_columns(pl.col(COUNTS) / divisor)
            elif name == "personality":
                assert self._similarities is not None
                table = personality(tokens, units, size, self._similarities)
            else:
                counts = (gather @ self._matchers[name].count(tokens)).toarray() / divisor[:, None]
                table = pl.DataFrame(counts, self._matchers[name].categories, orient="row")
            tables.append(table.select(pl.all().name.prefix(f"{name}_")))
        return pl.DataFrame([column for table in tables for column in table])

    def save(self, folder: Path) -> None:
        """A model keeps its own copy, so that it outlives changes to the lists."""
        (folder / _SAVED).write_bytes(msgspec.json.encode(self._saved))
        if self._similarities is not None:
            self._similarities.write_parquet(folder / _SIMILARITIES)

    @classmethod
    def load(cls, folder: Path) -> "Extractor":
        saved = msgspec.json.decode((folder / _SAVED).read_bytes(), type=_Saved)
        similarities = (
            pl.read_parquet(folder / _SIMILARITIES, glob=False) if "personality" in saved.sets else None
        )
        return cls(saved.sets, saved.language, saved.dictionaries, similarities)


class Resources:
    """The sets a user asked for, with any files of their own in place of the built-in lists."""

    def __init__(
        self,
        sets: str | Sequence[str],
        liwc: File = None,
        nrc: File = None,
        moral: File = None,
        vectors: File = None,
    ) -> None:
        names = sets.split(",") if isinstance(sets, str) else sets
        self.sets = list(dict.fromkeys(name.strip().lower() for name in names))
        if not self.sets or set(self.sets) - set(SETS):
            raise InputError(
                f"{','.join(self.sets)!r} is not a list of feature sets", f"Choose from {','.join(SETS)}."
            )
        self._files = {"emotion": nrc, "psycholinguistic": liwc, "moral": moral}
        self._vectors = vectors
        self._extractors: dict[str, Extractor] = {}

    def extractor(self, language: str) -> Extractor:
        if language not in LANGUAGES:
            raise InputError(f"there are no word lists for {language!r}", "Use en or es.")
        if language not in self._extractors:
            dictionaries = {
                name: read_dictionary(file, language) if file else built_in_dictionary(name, language)
                for name, file in self._files.items()
                if name in self.sets
            }
            similarities = None
            if "personality" in self.sets:
                similarities = (
                    similarity_table(*read_vectors(self._vectors), language)
                    if self._vectors
                    else built_in_similarities(language)
                )
            self._extractors[language] = Extractor(self.sets, language, dictionaries, similarities)
        return self._extractors[language]
