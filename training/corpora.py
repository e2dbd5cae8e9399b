"""The labelled rows that the shipped models learn from and are tuned on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from rhetorica.evaluation.corpus import Corpus, read_corpus
from rhetorica.schema import MORAL_LABELS
from rhetorica.text.fingerprints import text_fingerprints
from rhetorica.training.splits import set_dev_aside, without_shared_texts

HERE = Path(__file__).parent
_PUBLIC = {
    "en": "moral/mftc moral/mfrc moral/stormfront hate/dynahate hate/hatexplain hate/measuring_hate_speech "
    "hate/davidson hate/stormfront",
    "es": "hate/hascosva hate/offendes",
}
# Moral labels for the rows of these hate corpora are in labelled/, by id.
_LABELLED = {"stormfront": "en", "measuring_hate_speech": "en", "hascosva": "es"}


@dataclass(frozen=True)
class Source:
    name: str
    language: str
    train: Corpus
    dev: Corpus


@dataclass(frozen=True)
class Corpora:
    sources: list[Source]
    held_out: np.ndarray  # fingerprints of every dev and test text

    def of(self, *languages: str, last_round: bool = False) -> list[Source]:
        """The rows in harmless/ are for the last round alone."""
        return [
            source
            for source in self.sources
            if source.language in languages and (last_round or not source.name.startswith("harmless/"))
        ]

    def texts(self, *languages: str) -> pl.Series:
        return pl.concat(source.train.rows["text"] for source in self.of(*languages))


def _joined(base: Source, path: Path, name: str, language: str, columns: Sequence[str]) -> Source:
    """The rows of `base` that `path` lists by id, with `columns` taken from there."""
    listed = read_corpus(path, "soft", text=None if "text" in columns else "id").rows
    listed = listed.with_columns(id=pl.col("id" if "id" in listed else "text")).select("id", *columns)
    train, dev = (
        Corpus(name, path, corpus.rows.drop(columns).join(listed, on="id", maintain_order="left"))
        for corpus in (base.train, base.dev)
    )
    return Source(name, language, train, dev)


def load(data: Path, translations: Path | None) -> Corpora:
    public = {
        name: Source(
            name,
            language,
            read_corpus(data / name / "train.jsonl.gz", "soft"),
            read_corpus(data / name / "dev.jsonl.gz"),
        )
        for language, names in _PUBLIC.items()
        for name in names.split()
    }
    sources = list(public.values())
    for name, language in _LABELLED.items():
        path = HERE / "labelled" / f"{name}.tsv"
        sources.append(_joined(public[f"hate/{name}"], path, f"labelled/{name}", language, MORAL_LABELS))
    if translations:
        sources.append(_joined(public["hate/dynahate"], translations, "translated/dynahate", "es", ["text"]))
    for path in [*sorted(HERE.glob("written/*.tsv")), *sorted(HERE.glob("harmless/*.tsv"))]:
        corpus = replace(read_corpus(path, "soft"), name=f"{path.parent.name}/{path.stem}")
        sources.append(Source(corpus.name, path.stem[:2], *set_dev_aside(corpus, seed=0)))

    held_out = [source.dev for source in sources] + list(map(read_corpus, data.glob("*/*/test.jsonl.gz")))
    kept = without_shared_texts([source.train for source in sources], held_out)
    return Corpora(
        [replace(source, train=train) for source, train in zip(sources, kept, strict=True)],
        text_fingerprints(pl.concat(corpus.rows["text"] for corpus in held_out)),
    )
