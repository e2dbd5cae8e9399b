"""The `fast` recipe: a one-layer convolution, usually distilled from larger models."""

import copy
from collections.abc import Sequence
from pathlib import Path

import msgspec
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from rhetorica.bundle.manifest import Manifest
from rhetorica.models.encoder import NETWORK, TOKENIZER
from rhetorica.schema import LABELS
from rhetorica.text.subwords import SubwordReader
from rhetorica.training.examples import gather
from rhetorica.training.export import Int8Embedding, write_onnx
from rhetorica.training.finishing import finish
from rhetorica.training.fitting import Schedule, fit
from rhetorica.training.job import Job, learnable_labels
from rhetorica.training.network import reference_logits
from rhetorica.training.pretrained import USUAL_VOCABULARY, embedding_of, load_trimmed
from rhetorica.training.teaching import Teacher

_WIDTH, _FILTERS = 96, 192


class ConvolutionNetwork(nn.Module):
    def __init__(self, pretrained: Tensor) -> None:
        super().__init__()
        centred = pretrained - pretrained.mean(0)
        strongest = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -_WIDTH:]
        self.embedding: nn.Module = embedding_of(0.3 * strongest / strongest.std())
        self.dropout = nn.Dropout(0.1)
        self.filters = nn.Linear(3 * strongest.shape[1], _FILTERS)
        self.hidden = nn.Linear(_FILTERS + strongest.shape[1], _FILTERS // 2)
        self.head = nn.Linear(_FILTERS // 2, len(LABELS))
        nn.init.constant_(self.head.bias, -2.5)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        vectors = self.dropout(self.embedding(ids))
        if mask is not None:
            vectors = vectors * mask[..., None]
        padded = nn.functional.pad(vectors, (0, 0, 1, 1))
        features = self.filters(torch.cat([padded[:, :-2], vectors, padded[:, 2:]], -1))
        precision = self.head.weight.dtype
        if mask is None:
            strongest, mean = features.amax(1), vectors.to(precision).mean(1)
        else:
            strongest = features.masked_fill(~mask[..., None], -1e4).max(1).values
            mean = vectors.sum(1) / mask.sum(1, keepdim=True)
        pooled = self.dropout(torch.cat([strongest.relu().to(precision), mean], -1))
        logits: Tensor = self.head(self.hidden(pooled).relu())
        return logits


def train_fast(
    job: Job,
    folder: Path,
    *,
    seed: int,
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    epochs: int = 4,
    learning_rate: float = 2e-3,
    batch_size: int = 128,
    teacher: Sequence[str] = (),
    vocabulary: int = USUAL_VOCABULARY,
) -> None:
    """`encoder` lends only its tokeniser and its token embeddings."""
    torch.manual_seed(seed)
    manifest = Manifest(recipe="fast", languages=job.languages, labels=[], cleaning="words")
    teachers = Teacher(teacher) if teacher else None
    manifest = teachers.passed_on(manifest) if teachers else manifest
    labels = learnable_labels(job.train, manifest.labels)
    body, tokenizer = load_trimmed(encoder, job.texts, vocabulary)
    network = ConvolutionNetwork(body.get_input_embeddings().weight.detach())
    reader, schedule = SubwordReader(tokenizer), Schedule(epochs, learning_rate, batch_size, seed)
    fit(network, reader, gather(job.train, reader, teachers), schedule, job.checkpoint)

    save_convolution(network, tokenizer, folder)
    manifest = msgspec.structs.replace(manifest, labels=labels, options=vars(schedule))
    finish(folder, manifest, job, reference_logits(network, reader))


def save_convolution(network: ConvolutionNetwork, tokenizer: Tokenizer, folder: Path) -> None:
    compact = copy.deepcopy(network)
    assert isinstance(network.embedding, nn.Embedding)
    compact.embedding = Int8Embedding(network.embedding)
    # These sums' order varies with the batch; in doubles that never shows in a score.
    compact.hidden.double()
    compact.head.double()
    write_onnx(
        compact, {"ids": torch.arange(4, 14).view(2, 5)}, {"ids": {0: "posts", 1: "tokens"}}, folder / NETWORK
    )
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
