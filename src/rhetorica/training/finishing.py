"""The last steps of every post recipe: check the export, tune on dev, write the manifest."""

from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from rhetorica.bundle.manifest import Manifest, read_manifest, write_manifest
from rhetorica.bundle.seen import add_seen_texts
from rhetorica.cores import map_slices
from rhetorica.evaluation.posts import headline_values
from rhetorica.models.calibration import sigmoid
from rhetorica.models.loading import load_post_model
from rhetorica.progress import log
from rhetorica.scoring.scorer import Scorer
from rhetorica.text.fingerprints import text_fingerprints
from rhetorica.training.job import Job
from rhetorica.training.tuning import tuned

_CHECKED_TEXTS = 200
_GREATEST_MEAN_GAP = 0.02


def finish(
    folder: Path,
    manifest: Manifest,
    job: Job,
    reference: Callable[[pl.Series], np.ndarray] | None = None,
    calibrate: bool = True,
) -> None:
    """`reference` gives the logits of the network before export, for short texts."""
    model = load_post_model(folder, manifest)
    texts = pl.concat(corpus.rows["text"] for corpus in job.dev)
    logits = np.concatenate(map_slices(model.logits, texts))
    metrics = dict(manifest.metrics)
    if reference:
        sample = texts.str.head(120).gather_every(-(-len(texts) // _CHECKED_TEXTS))
        gaps = np.abs(sigmoid(model.logits(sample)) - sigmoid(reference(sample)))
        metrics["export_gap"] = {"mean": float(gaps.mean()), "greatest": float(gaps.max())}
        log.info("The export's probabilities differ from PyTorch's by %.4f on average.", gaps.mean())
        if not gaps.mean() <= _GREATEST_MEAN_GAP:
            raise RuntimeError("the exported model does not agree with PyTorch; nothing was written")
    manifest = tuned(manifest, job.dev, logits, calibrate)
    add_seen_texts(folder, text_fingerprints(pl.concat([job.texts, texts])))
    sources = list({source.sha256: source for source in manifest.training_data + job.sources}.values())
    write_manifest(folder, msgspec.structs.replace(manifest, training_data=sources, metrics=metrics))


def record_metrics(folder: Path, job: Job) -> dict[tuple[str, str], float]:
    """Score dev and test through the finished folder, as a user would, and note it in the manifest."""
    scorer = Scorer((folder,))
    sets = {f"{role} {corpus.name}": corpus for role in ("dev", "test") for corpus in getattr(job, role)}
    figures = {name: headline_values(corpus, scorer) for name, corpus in sets.items() if len(corpus.rows)}
    manifest = read_manifest(folder)
    write_manifest(folder, msgspec.structs.replace(manifest, metrics=manifest.metrics | figures))
    return {(name, measure): value for name, found in figures.items() for measure, value in found.items()}
