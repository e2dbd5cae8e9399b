"""From raw posts to the token ids that a neural model reads, in windows."""

import math
import re
from functools import cached_property, lru_cache
from itertools import chain

import polars as pl
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from rhetorica.text.cleaning import RECIPES

MAX_TOKENS = 126
# A longer post is read a few sentences at a time, so that one of them is not drowned by the rest.
WINDOW_TOKENS = 40
_REMEMBERED_WORDS = 1 << 17
_HASHTAG = re.compile(r"#(\w{1,60})")


class SubwordReader:
    def __init__(self, tokenizer: Tokenizer, cleaning: str = "words") -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self._clean = RECIPES[cleaning]
        self._word_ids = lru_cache(maxsize=_REMEMBERED_WORDS)(self._encode_word)
        marked = tokenizer.encode("a")
        body = [place for place, special in enumerate(marked.special_tokens_mask) if not special]
        self._opening, self._closing = marked.ids[: body[0]], marked.ids[body[-1] + 1 :]

    @cached_property
    def _segmenter(self) -> Unigram:
        # Vocabularies list common words first, so a word's id stands in for its rarity.
        vocabulary = sorted(self.tokenizer.get_vocab().items(), key=lambda entry: entry[1])
        costs = [(token.lstrip("▁Ġ"), -math.log(rank + 2)) for token, rank in vocabulary]
        entries = {
            word: cost if len(word) > 2 or word in "ai" else cost - 4 / len(word)
            for word, cost in reversed(costs)
            if word.isalpha()
        }
        return Unigram([("<unk>", -30.0), *entries.items()], 0, False)

    def _hashtag_words(self, tag: str) -> str:
        parts = [token.value for token in self._segmenter.tokenize(tag)]
        return " ".join(parts) if len(tag) >= 3 * len(parts) else tag

    def _encode_word(self, word: str) -> tuple[int, ...]:
        word = _HASHTAG.sub(lambda match: self._hashtag_words(match[1]), word)
        return tuple(self.tokenizer.encode(f" {word}", add_special_tokens=False).ids)

    def ids(self, texts: pl.Series) -> list[list[int]]:
        """Each whole text's ids, without the opening and closing marks.

        Word by word, because remembering words is several times as fast as the tokeniser.
        """
        cleaned = self._clean(texts).to_list()
        return [list(chain.from_iterable(map(self._word_ids, text.split()))) for text in cleaned]

    def marked(self, ids: list[int]) -> list[int]:
        return [*self._opening, *ids[:MAX_TOKENS], *self._closing]

    def windows(self, texts: pl.Series) -> list[list[list[int]]]:
        """Each text as one or more windows that together hold all of its tokens."""
        posts = [[ids] for ids in self.ids(texts)]
        long_rows = [row for row, (ids,) in enumerate(posts) if len(ids) > MAX_TOKENS]
        if long_rows:
            marked_ends = texts.gather(long_rows).str.replace_all(r"([.!?…]+)\s", "${1}\n")
            sentences = marked_ends.str.split("\n")
            ids = iter(self.ids(sentences.explode()))
            for row, count in zip(long_rows, sentences.list.len(), strict=True):
                posts[row] = _pack([next(ids) for _ in range(count)])
        return [[self.marked(window) for window in post] for post in posts]


def _pack(sentences: list[list[int]]) -> list[list[int]]:
    windows: list[list[int]] = [[]]
    for sentence in sentences:
        pieces = [sentence]
        if len(sentence) > 2 * WINDOW_TOKENS:
            starts = range(0, len(sentence) - WINDOW_TOKENS // 2, WINDOW_TOKENS)
            pieces = [sentence[start : start + WINDOW_TOKENS * 3 // 2] for start in starts]
        for piece in pieces:
            if windows[-1] and piece and len(windows[-1]) + len(piece) > WINDOW_TOKENS:
                windows.append([])
            windows[-1] += piece
    return windows
