"""From a trained student to a calibrated int8 model in the package."""

from dataclasses import asdict, replace
from pathlib import Path

import msgspec
import polars as pl
from corpora import HERE, Corpora, Source
from students import Student
from tokenizers import Tokenizer
from torch import nn

from rhetorica.aggregate.authors import harmless_baseline
from rhetorica.bundle.manifest import Baseline, Manifest, read_manifest, write_manifest
from rhetorica.bundle.seen import SEEN_TEXTS
from rhetorica.evaluation.corpus import Corpus
from rhetorica.files import whole_folder
from rhetorica.schema import LABELS
from rhetorica.scoring.scorer import Scorer
from rhetorica.text.subwords import SubwordReader
from rhetorica.training.encoder import save_encoder
from rhetorica.training.fast import save_convolution
from rhetorica.training.finishing import finish, record_metrics
from rhetorica.training.job import Job, data_source
from rhetorica.training.network import reference_logits

# The other hate corpora are balanced, or mostly abuse. These two are nearest to a real collection.
_HATE_TUNED_ON = ("hate/stormfront", "hate/hascosva")
# Written rows are cleaner than posts, so they help only Spanish, whose posts are too few for rare poles.
_MORALS_TUNED_ON = (
    "moral/mftc",
    "moral/mfrc",
    "moral/stormfront",
    "labelled/hascosva",
    "written/es-arguments",
)


def _tuning_rows(sources: list[Source]) -> list[Corpus]:
    return [
        replace(source.dev, rows=source.dev.rows.with_columns(hate=pl.lit(None, pl.Float32)))
        if source.name in _MORALS_TUNED_ON
        else source.dev
        for source in sources
        if source.name in _MORALS_TUNED_ON + _HATE_TUNED_ON
    ]


def _baselines(folder: Path, sources: list[Source]) -> dict[str, Baseline]:
    scorer = Scorer((folder,))
    return {
        source.language: harmless_baseline(
            scorer.scores(source.dev.rows.filter(hate=0)["text"], language=source.language)["hate"]
        )
        for source in sources
        if source.name in _HATE_TUNED_ON
    }


def ship(student: Student, network: nn.Module, tokenizer: Tokenizer, corpora: Corpora, place: Path) -> None:
    # The bilingual teacher learned from every source, so every student credits them all.
    train = [source.train for source in corpora.of("en", "es", last_round=student.has_group_round)]
    sources = corpora.of(*student.languages)
    dev = _tuning_rows(sources)
    credits = [data_source(corpus, HERE / "terms.toml") for corpus in train]
    job = Job(train, dev, [], credits, student.languages, checkpoint=Path())
    manifest = Manifest(
        recipe=student.recipe,
        languages=student.languages,
        labels=list(LABELS),
        cleaning="words",
        options={"encoder": student.encoder, "rounds": [asdict(each) for each in student.rounds]},
    )
    with whole_folder(place) as folder:
        (save_convolution if student.recipe == "fast" else save_encoder)(network, tokenizer, folder)
        finish(folder, manifest, job, reference_logits(network, SubwordReader(tokenizer)))
        record_metrics(folder, job)
        manifest = msgspec.structs.replace(read_manifest(folder), baselines=_baselines(folder, sources))
        # Some corpora may not be republished in any form, even as fingerprints.
        (folder / SEEN_TEXTS).unlink()
        write_manifest(folder, manifest)
