"""The shipped models, which learn to give the teachers' logits."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
import torch
from corpora import Corpora
from edits import misspelled, unaccented
from tokenizers import Tokenizer
from torch import Tensor, nn

from rhetorica.schema import HATE
from rhetorica.text.cleaning import words
from rhetorica.text.subwords import SubwordReader
from rhetorica.training.fast import ConvolutionNetwork
from rhetorica.training.fitting import Examples, Schedule, fit
from rhetorica.training.network import EncoderNetwork
from rhetorica.training.pretrained import keep_layers, load_trimmed


@dataclass(frozen=True)
class Round:
    teachers: tuple[str, ...]
    schedule: Schedule


@dataclass(frozen=True)
class Student:
    recipe: str
    encoder: str
    languages: list[str]
    shares: dict[str, float]  # how much of each language's transfer texts it reads
    rounds: list[Round]
    layers: int = 6

    @property
    def has_group_round(self) -> bool:
        # Telling counter-speech from hate takes grammar, which `fast` cannot see.
        return self.recipe != "fast"


_ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_BILINGUAL, _BOTH = ("bilingual",), ("bilingual", "english")
STUDENTS = {
    "default/en": Student(
        "encoder",
        _ENGLISH,
        ["en"],
        {"en": 1},
        [Round(_BILINGUAL, Schedule(2, 3e-4, 768, 0)), Round(_BOTH, Schedule(4, 2.5e-4, 640, 0))],
    ),
    "default/es": Student(
        "encoder",
        _MULTILINGUAL,
        ["es"],
        {"es": 1, "en": 0.3},
        [Round(_BILINGUAL, Schedule(5, 2e-4, 512, 0))],
        layers=8,
    ),
    "fast": Student(
        "fast",
        _MULTILINGUAL,
        ["en", "es"],
        {"en": 1, "es": 1},
        [Round(_BILINGUAL, Schedule(5, 4e-3, 1024, 0))],
    ),
}
_MISSPELLED, _UNACCENTED = 0.15, 0.15
# Softened, so that the order among unlikely labels is learned too.
_TEMPERATURE = 2
_HATE_WEIGHT = 8


def untrained(student: Student, corpora: Corpora) -> tuple[nn.Module, Tokenizer]:
    torch.manual_seed(0)
    body, tokenizer = load_trimmed(student.encoder, corpora.texts(*student.shares))
    if student.recipe == "fast":
        return ConvolutionNetwork(body.get_input_embeddings().weight.detach()), tokenizer
    keep_layers(body, student.layers)
    # With a million soft labels, so small a network underfits even without dropout.
    for module in body.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0
    return EncoderNetwork(body), tokenizer


def _distillation_loss(logits: Tensor, taught: Tensor) -> Tensor:
    losses = nn.functional.binary_cross_entropy_with_logits(
        logits / _TEMPERATURE, (taught / _TEMPERATURE).sigmoid(), reduction="none"
    )
    return (losses.sum(1) + (_HATE_WEIGHT - 1) * losses[:, HATE]).mean()


def _as_people_type(text: str, random: Random) -> str:
    if random.random() < _UNACCENTED:
        text = unaccented(text)
    return misspelled(text, random) if random.random() < _MISSPELLED else text


def teach(
    network: nn.Module, reader: SubwordReader, lessons: pl.DataFrame, schedule: Schedule, checkpoint: Path
) -> None:
    """`lessons` has texts and the teachers' logits."""
    random = Random(schedule.seed)
    ids = reader.ids(pl.Series([_as_people_type(text, random) for text in words(lessons["text"])]))
    examples = Examples(ids, lessons["logits"].to_numpy(), np.zeros(len(ids)))
    fit(network, reader, examples, schedule, checkpoint, _distillation_loss)
