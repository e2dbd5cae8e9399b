"""Rebuild the shipped models. With no step named, all run in order; training resumes from its checkpoint."""

import argparse
import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import corpora
import encoders
import group_round
import numpy as np
import polars as pl
import safetensors.torch
import shipping
import students
import teachers
import transfer
from tokenizers import Tokenizer
from torch import nn

from rhetorica.bundle.manifest import BUILT_IN
from rhetorica.files import whole_file
from rhetorica.progress import log
from rhetorica.text.subwords import SubwordReader


def file_of(work: Path, name: str, suffix: str) -> Path:
    return work / f"{name.replace('/', '-')}.{suffix}"


def write_texts(language: str, rows: corpora.Corpora, work: Path) -> None:
    with whole_file(file_of(work, language, "parquet")) as path:
        transfer.transfer_texts(rows, language).write_parquet(path)


def train_teacher(name: str, rows: corpora.Corpora, work: Path) -> None:
    teacher = teachers.TEACHERS[name]
    network, reader = teachers.trained(teacher, rows, file_of(work, name, "checkpoint"))
    encoders.report_dev(network, reader, rows.of(*teacher.languages))
    for language in teacher.languages:
        texts = pl.read_parquet(file_of(work, language, "parquet"))["text"]
        np.save(file_of(work, f"{language}/{name}", "npy"), encoders.logits_of(network, reader, texts))


def read_lessons(language: str, names: Sequence[str], work: Path) -> pl.DataFrame:
    logits = np.mean([np.load(file_of(work, f"{language}/{name}", "npy")) for name in names], 0)
    return pl.read_parquet(file_of(work, language, "parquet")).with_columns(logits=logits)


def train_student(name: str, rows: corpora.Corpora, work: Path) -> None:
    student = students.STUDENTS[name]
    network, tokenizer = students.untrained(student, rows)
    reader = SubwordReader(tokenizer)
    for number, each in enumerate(student.rounds):
        lessons = pl.concat(
            read_lessons(language, each.teachers, work).sample(fraction=share, seed=0)
            for language, share in student.shares.items()
        )
        students.teach(network, reader, lessons, each.schedule, file_of(work, name, f"{number}.checkpoint"))
    safetensors.torch.save_file(network.state_dict(), file_of(work, name, "safetensors"))
    tokenizer.save(str(file_of(work, name, "json")))
    encoders.report_dev(network, reader, rows.of(*student.languages))


def restored(name: str, suffix: str, rows: corpora.Corpora, work: Path) -> tuple[nn.Module, Tokenizer]:
    network, _ = students.untrained(students.STUDENTS[name], rows)
    network.load_state_dict(safetensors.torch.load_file(file_of(work, name, suffix)))
    return network.eval(), Tokenizer.from_file(str(file_of(work, name, "json")))


def train_on_groups(name: str, rows: corpora.Corpora, work: Path) -> None:
    student = students.STUDENTS[name]
    network, tokenizer = restored(name, "safetensors", rows, work)
    reader, (language,) = SubwordReader(tokenizer), student.languages
    earlier = read_lessons(language, student.rounds[-1].teachers, work)
    lessons = group_round.group_lessons(network, reader, rows, language, earlier)
    students.teach(network, reader, lessons, group_round.SCHEDULE, file_of(work, name, "groups.checkpoint"))
    safetensors.torch.save_file(network.state_dict(), file_of(work, name, "groups.safetensors"))
    encoders.report_dev(network, reader, rows.of(language))


def ship_student(name: str, rows: corpora.Corpora, work: Path) -> None:
    network, tokenizer = restored(
        name, "groups.safetensors" if name in WITH_GROUP_ROUND else "safetensors", rows, work
    )
    shipping.ship(students.STUDENTS[name], network, tokenizer, rows, BUILT_IN / name)


WITH_GROUP_ROUND = [name for name, student in students.STUDENTS.items() if student.has_group_round]
STEPS: dict[str, Callable[[corpora.Corpora, Path], None]] = {
    **{f"texts:{language}": partial(write_texts, language) for language in ("en", "es")},
    **{f"teacher:{name}": partial(train_teacher, name) for name in teachers.TEACHERS},
    **{f"student:{name}": partial(train_student, name) for name in students.STUDENTS},
    **{f"groups:{name}": partial(train_on_groups, name) for name in WITH_GROUP_ROUND},
    **{f"ship:{name}": partial(ship_student, name) for name in students.STUDENTS},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds moral/<corpus>/ and hate/<corpus>/")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=list(STEPS))
    parser.add_argument("--translations", type=Path, help="DynaHate rows in Spanish, as `id` and `text`")
    parser.add_argument("--work", type=Path, default=Path("build/models"), help="default: build/models")
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    log.setLevel(logging.INFO)
    options.work.mkdir(parents=True, exist_ok=True)
    loaded = corpora.load(options.data, options.translations)
    for step in options.steps:
        log.info("Step %s.", step)
        STEPS[step](loaded, options.work)
