"""What every post recipe starts from: checked training, dev and test rows."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from rhetorica.bundle.manifest import DataSource
from rhetorica.errors import InputError
from rhetorica.evaluation.corpus import Corpus, read_corpus
from rhetorica.files import sha256
from rhetorica.progress import log
from rhetorica.schema import LABELS
from rhetorica.text.language import detect_languages
from rhetorica.training.splits import set_dev_aside, without_shared_texts

Paths = Sequence[str | Path]


@dataclass(frozen=True)
class Job:
    train: list[Corpus]
    dev: list[Corpus]
    test: list[Corpus]
    sources: list[DataSource]
    languages: list[str]
    checkpoint: Path

    @property
    def texts(self) -> pl.Series:
        return pl.concat(corpus.rows["text"] for corpus in self.train)


def prepare(
    train: Paths,
    dev: Paths,
    test: Paths,
    output: Path,
    *,
    text: str | None,
    label: str | None,
    terms: str | Path | None,
    languages: Sequence[str] | None,
    seed: int,
) -> Job:
    corpora = [read_corpus(path, "soft", text, label) for path in train]
    dev_corpora = [read_corpus(path, "majority", text, label) for path in dev]
    test_corpora = [read_corpus(path, "majority", text, label) for path in test]
    if not dev_corpora:
        halves = [set_dev_aside(corpus, seed) for corpus in corpora]
        corpora, dev_corpora = [half for half, _ in halves], [half for _, half in halves]
        log.info("Set %d rows aside as dev.", sum(len(corpus.rows) for corpus in dev_corpora))
    corpora = without_shared_texts(corpora, dev_corpora + test_corpora)
    if not any(len(corpus.rows) for corpus in corpora):
        raise InputError("every training text is shared with the dev or test rows", "Give separate files.")
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    sources = [data_source(corpus, terms) for corpus in corpora]
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    return Job(
        corpora, dev_corpora, test_corpora, sources, list(languages or _languages(corpora)), checkpoint
    )


def _languages(corpora: Sequence[Corpus]) -> list[str]:
    """Those of at least a tenth of the texts, commonest first."""
    texts = pl.concat(corpus.rows["text"] for corpus in corpora)
    found = Counter(detect_languages(texts.gather_every(len(texts) // 5000 + 1)).drop_nulls())
    return [language for language, count in found.most_common() if 10 * count >= found.total()] or ["en"]


def data_source(corpus: Corpus, terms: str | Path | None) -> DataSource:
    try:
        credits = tomllib.loads(Path(terms).read_text("utf-8")).get(corpus.name, {}) if terms else {}
        return DataSource(corpus.name, len(corpus.rows), sha256(corpus.path), **credits)
    except (tomllib.TOMLDecodeError, TypeError) as error:
        remedy = "Give a TOML table a corpus, with `labelled_by` and `terms`."
        raise InputError(str(error), remedy, terms) from None


def learnable_labels(corpora: Sequence[Corpus], already_known: Sequence[str] = ()) -> list[str]:
    """The labels with examples on both sides, and those that a teacher or parent model brings."""
    rows = pl.concat(corpus.rows.select(LABELS) for corpus in corpora)
    learnable = [
        label
        for label in LABELS
        if label in already_known or ((rows[label] > 0).any() and (rows[label] < 1).any())
    ]
    if not learnable:
        raise InputError(
            "no label has both positive and negative training rows",
            "Give a `labels` column, or a yes/no column named after a label, such as `hate`.",
        )
    empty = [label for label in LABELS if label not in learnable and rows[label].is_not_null().any()]
    if empty:
        log.warning("Empty class: the model will not score %s.", ", ".join(empty))
    return learnable
