"""A Hugging Face encoder with one output for each label."""

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from rhetorica.schema import LABELS
from rhetorica.text.subwords import SubwordReader


class EncoderNetwork(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        if getattr(encoder, "pooler", None) is not None:
            encoder.pooler = None
        self.encoder = encoder
        # The mean carries a post's topic; the maximum keeps one sentence among several.
        self.head = nn.Linear(2 * encoder.config.hidden_size, len(LABELS))
        nn.init.normal_(self.head.weight, std=0.005)
        nn.init.constant_(self.head.bias, -2.5)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        with torch.autocast(states.device.type, enabled=False):
            logits: Tensor = self.head(pool(states, mask))
        return logits


def pool(states: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return torch.cat([states.mean(1), states.amax(1)], -1)
    present = mask.unsqueeze(-1)
    mean = (states * present).sum(1) / present.sum(1)
    return torch.cat([mean, states.masked_fill(~present, -1e4).max(1).values], -1)


def pad(rows: list[list[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.fromiter(chain.from_iterable(rows), np.int64)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)


def reference_logits(network: nn.Module, reader: SubwordReader) -> Callable[[pl.Series], np.ndarray]:
    def logits(texts: pl.Series) -> np.ndarray:
        with torch.no_grad():
            rows = [network(torch.tensor([reader.marked(ids)])) for ids in reader.ids(texts)]
        return torch.cat(rows).numpy()

    return logits
