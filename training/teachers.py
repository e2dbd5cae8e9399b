"""Two large encoders, fine-tuned on the labelled rows. They are too slow to ship."""

from dataclasses import dataclass
from pathlib import Path

import torch
from corpora import Corpora

from rhetorica.text.subwords import SubwordReader
from rhetorica.training.examples import gather
from rhetorica.training.fitting import Schedule, fit
from rhetorica.training.network import EncoderNetwork
from rhetorica.training.pretrained import load_trimmed


@dataclass(frozen=True)
class Teacher:
    encoder: str
    languages: tuple[str, ...]
    schedule: Schedule


TEACHERS = {
    "english": Teacher("FacebookAI/roberta-large", ("en",), Schedule(3, 2e-5, 160, seed=0)),
    "bilingual": Teacher("FacebookAI/xlm-roberta-large", ("en", "es"), Schedule(3, 2e-5, 160, seed=1)),
}


def trained(teacher: Teacher, corpora: Corpora, checkpoint: Path) -> tuple[EncoderNetwork, SubwordReader]:
    torch.manual_seed(teacher.schedule.seed)
    body, tokenizer = load_trimmed(teacher.encoder, corpora.texts(*teacher.languages))
    network, reader = EncoderNetwork(body), SubwordReader(tokenizer)
    examples = gather([source.train for source in corpora.of(*teacher.languages)], reader, None)
    fit(network, reader, examples, teacher.schedule, checkpoint)
    return network, reader
