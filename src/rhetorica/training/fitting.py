"""The training loop of the multi-label models: masked loss, checkpoints and resuming."""

import hashlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from rhetorica.files import whole_file
from rhetorica.progress import log, progress_bar
from rhetorica.schema import HATE
from rhetorica.text.subwords import SubwordReader
from rhetorica.training.hardware import mixed_precision, training_device, use_pooled_dropout
from rhetorica.training.network import pad

CHECKPOINT_SECONDS = 120.0
_BATCHES_SORTED_TOGETHER = 100
_SURROUNDED_SHARE = 0.1


@dataclass(frozen=True)
class Examples:
    ids: list[list[int]]
    targets: np.ndarray  # NaN where the row's corpus lacks the label
    hate_offsets: np.ndarray  # log-odds by which the row's corpus over-samples hate


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    batch_size: int
    seed: int


def masked_loss(logits: Tensor, targets: Tensor) -> Tensor:
    known = ~targets.isnan()
    losses = nn.functional.binary_cross_entropy_with_logits(logits, targets.nan_to_num(), reduction="none")
    # The root keeps a row with one label from being drowned by rows with sixteen.
    return ((losses * known).sum(1) / known.sum(1).clamp(min=1).sqrt()).mean()


def take_step(optimiser: torch.optim.Optimizer, longest_gradient: float = math.inf) -> None:
    """One batch that overflows is skipped, since it would turn every weight into NaN for good."""
    weights = optimiser.param_groups[0]["params"]
    if nn.utils.clip_grad_norm_(weights, longest_gradient, foreach=True).isfinite():
        optimiser.step()
    else:
        log.warning("A batch overflowed, and is skipped.")
    optimiser.zero_grad()


def length_batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Shuffled batches of rows of like length, so that little is spent on padding."""
    order = random.permutation(len(lengths))
    span = size * _BATCHES_SORTED_TOGETHER
    for start in range(0, len(order), span):
        rows = order[start : start + span]
        rows[:] = rows[np.argsort(lengths[rows], kind="stable")]
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return [batches[place] for place in random.permutation(len(batches))]


def _surround_some(examples: Examples, random: np.random.Generator) -> list[list[int]]:
    """Set some short posts among harmless ones, which teaches that hate is not diluted."""
    ids = list(examples.ids)
    short = np.array([len(row) <= 24 for row in ids])
    hate_only = short & np.isnan(examples.targets[:, :HATE]).all(1)
    harmless = np.flatnonzero(short & (examples.targets[:, HATE] == 0))
    if len(harmless):
        for row in np.flatnonzero(hate_only & (random.random(len(ids)) < _SURROUNDED_SHARE)):
            parts = [row, *random.choice(harmless, random.integers(1, 4))]
            ids[row] = [token for part in random.permutation(parts) for token in examples.ids[part]]
    return ids


def _fingerprint(network: nn.Module, examples: Examples, schedule: Schedule) -> str:
    digest = hashlib.sha256(repr((examples.ids, schedule)).encode() + examples.targets.tobytes())
    for weights in network.state_dict().values():
        digest.update(weights.cpu().numpy().tobytes())
    return digest.hexdigest()


def fit(
    network: nn.Module,
    reader: SubwordReader,
    examples: Examples,
    schedule: Schedule,
    checkpoint: Path,
    loss_of: Callable[[Tensor, Tensor], Tensor] = masked_loss,
) -> None:
    """Train in place, carrying on from `checkpoint` if it belongs to this very job."""
    job = _fingerprint(network, examples, schedule)
    device = training_device()
    if device.type == "cpu":
        use_pooled_dropout(network)
    network.to(device).train()
    reseed = torch.cuda.manual_seed if device.type == "cuda" else torch.default_generator.manual_seed
    trainable = [weights for weights in network.parameters() if weights.requires_grad]
    optimiser = torch.optim.AdamW(trainable, schedule.learning_rate, betas=(0.9, 0.98), fused=True)
    per_epoch = -(-len(examples.ids) // schedule.batch_size)
    total, step = schedule.epochs * per_epoch, 0

    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        if saved["job"] == job:
            network.load_state_dict(saved["network"])
            optimiser.load_state_dict(saved["optimiser"])
            step = saved["step"]
            log.info("Resuming at step %d of %d.", step, total)
        else:
            log.warning("The checkpoint is of other data or options; starting afresh.")

    def save() -> None:
        state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
        with whole_file(checkpoint) as path:
            torch.save({**state, "job": job, "step": step}, path)

    targets = torch.tensor(examples.targets)
    offsets = torch.zeros_like(targets)
    offsets[:, HATE] = torch.tensor(examples.hate_offsets)
    saved_at = time.monotonic()
    with progress_bar("Training", "steps", total, step) as bar:
        for epoch in range(step // per_epoch, schedule.epochs):
            random = np.random.default_rng([schedule.seed, epoch])
            ids = [reader.marked(row) for row in _surround_some(examples, random)]
            batches = length_batches(np.array([len(row) for row in ids]), schedule.batch_size, random)
            for rows in batches[step % per_epoch :]:
                reseed(schedule.seed * total + step)
                ramp = min((step + 1) / (0.05 * total), (total - step) / (0.95 * total), 1)
                optimiser.param_groups[0]["lr"] = schedule.learning_rate * ramp
                # Copied before the forward pass, since a copy waits for the GPU to fall idle.
                offset, target = offsets[rows].to(device), targets[rows].to(device)
                with mixed_precision(device):
                    logits = network(*pad([ids[row] for row in rows], device))
                loss = loss_of(logits.float() + offset, target)
                torch.autograd.backward(loss)
                take_step(optimiser, longest_gradient=1.0)
                step += 1
                bar.update()
                if step == total or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                    save()
                    saved_at = time.monotonic()
    network.cpu().eval()
