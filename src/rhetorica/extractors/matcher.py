"""The one matcher behind every dictionary.

The longest phrase wins and uses up its words; an exact term beats a wildcard, and a long wildcard a
short one. Each distinct word is looked up once; only phrases and conditions are checked in place.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from rhetorica.extractors.dictionary import Condition, Dictionary, Weights
from rhetorica.text.tokens import Tokens, lemma, split_words

_NO_ENTRY = 0


def _fits(pattern: str, word: str) -> bool:
    return word.startswith(pattern[:-1]) if pattern[-1] == "*" else word == pattern


class Matcher:
    def __init__(self, dictionary: Dictionary) -> None:
        self.categories = dictionary.categories
        self._language = dictionary.lemma_language
        self._entries: list[Weights] = [{}]
        self._words: dict[str, int] = {}
        self._phrases: dict[str, list[tuple[list[str], int]]] = {}
        self._seconds: set[str] = set()
        self._conditions: dict[str, list[tuple[Condition, int, int]]] = {}

        merged: dict[tuple[str, ...], Weights] = {}
        patterns = split_words(pl.Series(list(dictionary.terms), dtype=pl.String), wildcards=True).to_list()
        for parts, weights in zip(patterns, dictionary.terms.values(), strict=True):
            merged.setdefault(tuple(parts), {}).update(weights)
        for parts, weights in merged.items():
            if len(parts) == 1:
                self._words[parts[0]] = self._entry(weights)
            elif parts:
                self._phrases.setdefault(parts[0], []).append((list(parts), self._entry(weights)))
                self._seconds.add(parts[1])
        for each in dictionary.conditions:
            branches = self._entry(each.then), self._entry(each.otherwise or {})
            self._conditions.setdefault(each.term, []).append((each, *branches))

        keys = (*self._words, *self._phrases, *self._seconds, *self._conditions)
        self._stem_lengths = sorted({len(key) - 1 for key in keys if key[-1] == "*"}, reverse=True)
        self._shortest_stem = min(self._stem_lengths, default=0)
        self._stem_openings = {key[: self._shortest_stem] for key in keys if key[-1] == "*"}
        self._known = set(keys)
        column = {name: place for place, name in enumerate(self.categories)}
        cells = [
            (value, row, column[name])
            for row, entry in enumerate(self._entries)
            for name, value in entry.items()
        ]
        values, rows, columns = np.array(cells, float).reshape(-1, 3).T
        shape = len(self._entries), len(column)
        self._weights = sparse.csr_array((values, (rows.astype(int), columns.astype(int))), shape)
        self._look_up = lru_cache(maxsize=1 << 17)(self._word_facts)

    def _entry(self, weights: Weights) -> int:
        self._entries.append(weights)
        return len(self._entries) - 1

    def _keys(self, word: str) -> list[str]:
        """The patterns in use that fit a word, best first."""
        keys = [word] if word in self._known else []
        if word[: self._shortest_stem] in self._stem_openings:
            stems = (word[:length] + "*" for length in self._stem_lengths if length <= len(word))
            keys += filter(self._known.__contains__, stems)
        return keys

    def _word_facts(self, word: str) -> tuple[int, bool, bool, bool]:
        """Its entry; whether it can open a phrase, or come second in one; whether it has conditions."""
        keys = self._keys(word)
        if not keys and not self._language:
            return _NO_ENTRY, False, False, False
        entry = next((self._words[key] for key in keys if key in self._words), _NO_ENTRY)
        if entry == _NO_ENTRY and self._language:
            entry = self._words.get(lemma(word, self._language), _NO_ENTRY)
        opens, second, conditional = (
            any(key in table for key in keys) for table in (self._phrases, self._seconds, self._conditions)
        )
        return entry, opens, second, conditional

    def count(self, tokens: Tokens) -> Any:
        """A sparse matrix with a row a text and a column a category."""
        facts = np.array([self._look_up(word) for word in tokens.words], np.int32).reshape(-1, 4)
        entries = facts[:, 0][tokens.codes]
        opens, second, conditional = (column.astype(bool)[tokens.codes] for column in facts.T[1:])
        plain = entries.copy()
        used_until = 0
        for start in np.flatnonzero(opens[:-1] & second[1:]).tolist():
            if start >= used_until and (found := self._phrase_at(tokens, start)):
                used_until = start + found[0]
                entries[start:used_until], conditional[start:used_until] = _NO_ENTRY, 0
                entries[start] = found[1]
        extra = [
            (tokens.owners[place], entry)
            for place in np.flatnonzero(conditional).tolist()
            for entry in self._conditional_entries(tokens, place, plain, entries)
        ]
        hits = np.flatnonzero(entries)
        pairs = np.hstack([[tokens.owners[hits], entries[hits]], np.array(extra, np.int64).reshape(-1, 2).T])
        uses = sparse.csr_array((np.ones(pairs.shape[1]), tuple(pairs)), (tokens.texts, len(self._entries)))
        return uses @ self._weights

    def _phrase_at(self, tokens: Tokens, start: int) -> tuple[int, int] | None:
        """The length and entry of the best phrase that begins here."""

        def is_here(parts: list[str]) -> bool:
            end = start + len(parts)
            if end > len(tokens.codes) or tokens.owners[end - 1] != tokens.owners[start]:
                return False
            return all(
                _fits(part, tokens.words[code])
                for part, code in zip(parts, tokens.codes[start:end], strict=True)
            )

        keys = self._keys(tokens.words[tokens.codes[start]])
        found = [
            (len(parts), -"".join(parts).count("*"), len("".join(parts)), entry)
            for key in keys
            for parts, entry in self._phrases.get(key, ())
            if is_here(parts)
        ]
        return (max(found)[0], max(found)[-1]) if found else None

    def _conditional_entries(
        self, tokens: Tokens, place: int, plain: np.ndarray, entries: np.ndarray
    ) -> Iterator[int]:
        for key in self._keys(tokens.words[tokens.codes[place]]):
            for condition, then, otherwise in self._conditions.get(key, ()):
                beside = place + condition.offset
                passes = (
                    0 <= beside < len(plain)
                    and tokens.owners[beside] == tokens.owners[place]
                    and (
                        tokens.words[tokens.codes[beside]] in condition.words
                        or not self._entries[plain[beside]].keys().isdisjoint(condition.categories)
                    )
                )
                if condition.otherwise is not None:
                    if self._words.get(key) == plain[place]:
                        yield then if passes else otherwise
                elif passes:
                    entries[place] = then
