"""The `word2vec-lstm` and `bert-lstm` recipes of van Luenen."""

import copy
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
import torch
from scipy.optimize import minimize_scalar
from torch import Tensor, nn

from rhetorica.bundle.manifest import Manifest
from rhetorica.errors import InputError
from rhetorica.models.classes import label_logits
from rhetorica.models.embedders import Embedder
from rhetorica.models.encoder import NETWORK
from rhetorica.models.side_inputs import SideInputs
from rhetorica.progress import log
from rhetorica.schema import CLASS_COLUMNS
from rhetorica.training import lstm_inputs
from rhetorica.training.export import WholeLstm, write_onnx
from rhetorica.training.finishing import finish
from rhetorica.training.fitting import Schedule, take_step
from rhetorica.training.hardware import mixed_precision, training_device
from rhetorica.training.job import Job
from rhetorica.training.single_label import (
    class_rows,
    double_sampled,
    learnable_classes,
    save_moral_dictionary,
)

File = str | Path | None
# Memory cells, dropout, dense units, dropout.
_SHAPES = {"word2vec-lstm": (200, 0.0, 777, 0.0), "bert-lstm": (250, 0.2, 256, 0.4)}


class LstmNetwork(nn.Module):
    def __init__(self, recipe: str, width: int, side: int) -> None:
        super().__init__()
        cells, first_dropout, units, second_dropout = _SHAPES[recipe]
        self.lstm = nn.LSTM(width, cells, batch_first=True, bidirectional=True)
        self.output = nn.Linear(units, len(CLASS_COLUMNS))
        self.dense = nn.Sequential(
            nn.Dropout(first_dropout),
            nn.Linear(2 * cells + side, units),
            nn.ELU(),
            nn.Dropout(second_dropout),
        )

    def forward(self, tokens: Tensor, side: Tensor) -> Tensor:
        _, (last, _) = self.lstm(tokens)
        scores: Tensor = self.output(self.dense(torch.cat([last[0], last[1], side], 1)))
        return scores


@dataclass(frozen=True)
class _Rows:
    tokens: list[np.ndarray]
    side: np.ndarray

    def batches(self, rows: np.ndarray, size: int) -> list[np.ndarray]:
        """Rows of one length go together, so nothing is padded."""
        lengths = np.array([len(self.tokens[row]) for row in rows])
        alike = (rows[lengths == length] for length in np.unique(lengths))
        return [batch for group in alike for batch in np.array_split(group, -(-len(group) // size))]

    def scores(self, network: LstmNetwork, rows: np.ndarray) -> Tensor:
        device = network.output.weight.device
        tokens = torch.from_numpy(np.stack([self.tokens[row] for row in rows])).to(device).float()
        with mixed_precision(device):
            scores: Tensor = network(tokens, torch.from_numpy(self.side[rows]).to(device))
        return scores.float()

    def all_scores(self, network: LstmNetwork) -> Tensor:
        batches = self.batches(np.arange(len(self.tokens)), 256)
        with torch.no_grad():
            scores = torch.cat([self.scores(network.eval(), batch) for batch in batches]).cpu()
        return scores[np.concatenate(batches).argsort()]


def _fit(
    network: LstmNetwork,
    train: _Rows,
    targets: np.ndarray,
    dev: _Rows,
    dev_targets: np.ndarray,
    schedule: Schedule,
    patience: int,
) -> int:
    """Returns the epoch that is kept: the best on dev, or the last if `patience` is nought."""
    device = training_device()
    optimiser = torch.optim.NAdam(network.to(device).parameters(), schedule.learning_rate, foreach=True)
    random, rows = np.random.default_rng(schedule.seed), double_sampled(targets)
    best, best_epoch, best_state = -1.0, 0, network.state_dict()
    for epoch in range(1, schedule.epochs + 1):
        network.train()
        batches = train.batches(random.permutation(rows), schedule.batch_size)
        for batch in (batches[place] for place in random.permutation(len(batches))):
            wanted = torch.from_numpy(targets[batch]).to(device)
            loss = nn.functional.cross_entropy(train.scores(network, batch), wanted, reduction="sum")
            torch.autograd.backward(loss / schedule.batch_size)
            take_step(optimiser)
        predicted = dev.all_scores(network).argmax(1).numpy()
        accuracy = float((dev_targets[np.arange(len(predicted)), predicted] > 0).mean())
        log.info("Epoch %d: dev accuracy %.3f.", epoch, accuracy)
        if accuracy >= best or not patience:
            best, best_epoch, best_state = accuracy, epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= patience:
            break
    network.load_state_dict(best_state)
    network.cpu().eval()
    return best_epoch


def _train(
    recipe: str,
    job: Job,
    folder: Path,
    schedule: Schedule,
    patience: int,
    knowledge: File,
    lexicon: File,
    source: str | Path,
) -> None:
    texts, targets = class_rows(job.train, "training")
    dev_texts, dev_targets = class_rows(job.dev, "dev")
    manifest = Manifest(
        recipe=recipe, languages=job.languages, labels=learnable_classes(targets), cleaning="van-luenen"
    )
    if lexicon:
        save_moral_dictionary(lexicon, job.languages[0], folder)
    if knowledge:
        lstm_inputs.save_knowledge(knowledge, folder)
    (lstm_inputs.save_bert if recipe == "bert-lstm" else lstm_inputs.save_word_vectors)(str(source), folder)
    embedder = Embedder(folder, manifest)
    side = SideInputs(folder, embedder)
    if knowledge:
        log.info(
            "%.1f%% of the training texts name an entity in the knowledge file.",
            100 * side.linked(texts).mean(),
        )
    train, dev = (
        _Rows(lstm_inputs.embedded(embedder, each, folder), side.of(each)) for each in (texts, dev_texts)
    )

    torch.manual_seed(schedule.seed)
    network = LstmNetwork(recipe, train.tokens[0].shape[1], train.side.shape[1])
    kept_epoch = _fit(network, train, targets, dev, dev_targets, schedule, patience)
    scores, wanted = dev.all_scores(network), torch.from_numpy(dev_targets)
    if not scores.isfinite().all():
        raise InputError("training diverged", "Give a lower --learning-rate.")
    # One temperature calibrates the softmax without changing which class wins.
    sharpness = minimize_scalar(
        lambda by: float(nn.functional.cross_entropy(scores * by, wanted)), bounds=(0.05, 3)
    ).x
    with torch.no_grad():
        for weights in network.output.parameters():
            weights.mul_(sharpness)
        network.output.bias[torch.from_numpy(targets).sum(0) == 0] = -1e4
    example = {
        "tokens": torch.zeros(1, 5, network.lstm.input_size),
        "side": torch.zeros(1, train.side.shape[1]),
    }
    portable = copy.deepcopy(network)
    portable.add_module("lstm", WholeLstm(network.lstm))
    write_onnx(portable, example, {"tokens": {1: "length"}, "side": {}}, folder / NETWORK)

    def reference(sample: pl.Series) -> np.ndarray:
        return label_logits(_Rows(embedder.openings(sample), side.of(sample)).all_scores(network).numpy())

    options = {**vars(schedule), "kept_epoch": kept_epoch, "embeddings": Path(source).name}
    finish(folder, msgspec.structs.replace(manifest, options=options), job, reference, calibrate=False)


def train_word2vec_lstm(
    job: Job,
    folder: Path,
    *,
    seed: int,
    vectors: File = None,
    epochs: int = 20,
    learning_rate: float = 0.002,
    batch_size: int = 64,
    patience: int = 3,
    knowledge: File = None,
    lexicon: File = None,
) -> None:
    if not vectors:
        raise InputError(
            "word2vec-lstm needs word vectors", "Give --vectors a word2vec file, such as Google News."
        )
    _train(
        "word2vec-lstm",
        job,
        folder,
        Schedule(epochs, learning_rate, batch_size, seed),
        patience,
        knowledge,
        lexicon,
        vectors,
    )


def train_bert_lstm(
    job: Job,
    folder: Path,
    *,
    seed: int,
    encoder: str = "google-bert/bert-base-uncased",
    epochs: int = 20,
    learning_rate: float = 0.002,
    batch_size: int = 64,
    patience: int = 3,
    knowledge: File = None,
    lexicon: File = None,
) -> None:
    _train(
        "bert-lstm",
        job,
        folder,
        Schedule(epochs, learning_rate, batch_size, seed),
        patience,
        knowledge,
        lexicon,
        encoder,
    )
