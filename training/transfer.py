"""The texts on which teachers pass on what they know: the training texts, and many variants of them."""

from random import Random

import numpy as np
import polars as pl
import torch
from corpora import Corpora
from edits import GroupNames, cropped, spliced
from rewriting import continued, refilled

from rhetorica.text.fingerprints import text_fingerprints
from rhetorica.training.examples import original_texts

_VARIANTS = {"en": 1_250_000, "es": 550_000}
_MASKED_MODELS = {"en": "FacebookAI/roberta-large", "es": "FacebookAI/xlm-roberta-large"}
_CONTINUATIONS, _CONTINUING_MODEL = 160_000, "openai-community/gpt2"
_CONTINUED_SOURCES = ("moral/mfrc", "written/en-arguments", "written/en-everyday", "written/en-general")
# A source is drawn by the root of its size, times this.
_EMPHASIS = {"hate/davidson": 0.4, "hate/offendes": 0.6, "hate/dynahate": 2, "translated/dynahate": 2.5}
# The chance of each change. A text that none of the first three touches is always refilled.
_CROPPED, _SWAPPED, _SPLICED, _REFILLED = 0.3, 0.6, 0.15, 0.3


def _variants(pools: dict[str, list[str]], language: str, count: int, random: Random) -> list[str]:
    groups, everything = GroupNames(language), [text for pool in pools.values() for text in pool]
    weights = [len(pool) ** 0.5 * _EMPHASIS.get(name, 1) for name, pool in pools.items()]
    edited, to_refill = [], []
    for pool in random.choices(list(pools.values()), weights, k=count):
        text = original = random.choice(pool)
        if random.random() < _CROPPED:
            text = cropped(text, random)
        if random.random() < _SWAPPED:
            text = groups.swapped(text, random)
        if random.random() < _SPLICED:
            text = spliced(text, cropped(random.choice(random.choice([pool, everything])), random), random)
        (to_refill if text == original or random.random() < _REFILLED else edited).append(text)
    known = None if language == "en" else everything
    return edited + refilled(to_refill, _MASKED_MODELS[language], known, random)


def _continuations(pools: dict[str, list[str]], count: int, random: Random) -> list[str]:
    examples, openings = [], []
    for name in random.choices(_CONTINUED_SOURCES, [3, 4, 3, 1], k=count):
        example, other = (random.choice(pools[name]).split() for _ in range(2))
        examples.append(" ".join(example[:30]))
        openings.append(" ".join(other[: random.randint(2, 9)]))
    return continued(examples, openings, _CONTINUING_MODEL)


def transfer_texts(corpora: Corpora, language: str) -> pl.DataFrame:
    torch.manual_seed(0)
    random = Random(0)
    pools = {source.name: original_texts(source.train).to_list() for source in corpora.of(language)}
    texts = [text for pool in pools.values() for text in pool]
    texts += _variants(pools, language, _VARIANTS[language], random)
    if language == "en":
        texts += _continuations(pools, _CONTINUATIONS, random)
    fingerprints = text_fingerprints(pl.Series(texts))
    # A variant can happen to equal a dev or test text.
    wanted = pl.Series(fingerprints).is_first_distinct() & pl.Series(~np.isin(fingerprints, corpora.held_out))
    return pl.DataFrame({"text": texts}).filter(wanted)
