"""Running the PyTorch networks that teachers and students are."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
import torch
from corpora import Source
from sklearn.metrics import roc_auc_score

from rhetorica.progress import log
from rhetorica.schema import FOUNDATIONS, LABELS
from rhetorica.text.subwords import SubwordReader
from rhetorica.training.hardware import mixed_precision, training_device
from rhetorica.training.network import pad

TOKENS_A_BATCH = 40_000


def batches_by_length(rows: Sequence[list[int]], tokens: int = TOKENS_A_BATCH) -> Iterator[list[int]]:
    order = np.argsort([-len(row) for row in rows], kind="stable").tolist()
    start = 0
    while start < len(order):
        size = max(tokens // len(rows[order[start]]), 1)
        yield order[start : start + size]
        start += size


@torch.no_grad()
def logits_of(network: torch.nn.Module, reader: SubwordReader, texts: pl.Series) -> np.ndarray:
    device = training_device()
    network.to(device)
    rows = [reader.marked(ids) for ids in reader.ids(texts)]
    logits = np.empty((len(rows), len(LABELS)), np.float32)
    with mixed_precision(device):
        for batch in batches_by_length(rows):
            logits[batch] = network(*pad([rows[row] for row in batch], device)).float().cpu().numpy()
    return logits


def report_dev(network: torch.nn.Module, reader: SubwordReader, sources: list[Source]) -> None:
    for source in (source for source in sources if len(source.dev.rows)):
        rows = source.dev.rows.with_columns(place=pl.int_range(pl.len()))
        logits = logits_of(network, reader, rows["text"])
        for title, labels in (("foundations", FOUNDATIONS), ("hate", ["hate"])):
            areas = [
                roc_auc_score(known[label], logits[known["place"], LABELS.index(label)])
                for label in labels
                if (known := rows.drop_nulls(label))[label].n_unique() == 2
            ]
            if areas:
                log.info("Dev AUC, %s, %s: %.3f", source.name, title, np.mean(areas))
