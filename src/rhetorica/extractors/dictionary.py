"""A dictionary: terms, and what each adds to which categories."""

import msgspec

Weights = dict[str, float]


class Condition(msgspec.Struct, frozen=True):
    """Categories that depend on the word before (`offset` -1) or after (+1) a term."""

    term: str
    offset: int
    words: list[str]
    categories: list[str]
    then: Weights
    # None: where the test passes, `then` replaces the word's usual categories.
    otherwise: Weights | None


class Dictionary(msgspec.Struct, frozen=True):
    """A term is one or more words, each of which may end in `*`."""

    categories: list[str]
    terms: dict[str, Weights]
    conditions: list[Condition] = []
    # Set for lists of base forms: a word that matches nothing is tried again as its lemma.
    lemma_language: str | None = None
