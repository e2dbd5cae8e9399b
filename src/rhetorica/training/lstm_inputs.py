"""Putting an LSTM's vectors and glossary into its folder, and embedding its training rows."""

import hashlib
import re
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from platformdirs import user_cache_path
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from rhetorica.cores import map_slices
from rhetorica.errors import InputError
from rhetorica.extractors.vectors import read_vectors
from rhetorica.files import sha256, whole_file
from rhetorica.models.embedders import BERT, WORD_VECTORS, Embedder
from rhetorica.models.encoder import TOKENIZER
from rhetorica.models.side_inputs import KNOWLEDGE
from rhetorica.progress import log
from rhetorica.readers.labelled import read_table
from rhetorica.training import export
from rhetorica.training.pretrained import load_pretrained


class _TokenStates(torch.nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, ids: torch.Tensor) -> Any:
        return self.encoder(input_ids=ids).last_hidden_state


def save_bert(name: str, folder: Path) -> None:
    encoder, tokenizer = load_pretrained(name)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    export.write_token_network(_TokenStates(export.quantised(encoder)), folder / BERT)


def save_word_vectors(path: str | Path, folder: Path) -> None:
    words, vectors = read_vectors(path)
    usable = [row for row, word in enumerate(words) if word.isalpha()]
    vocabulary = {word: place for place, word in enumerate(["<unknown>", *(words[row] for row in usable)])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "<unknown>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    # Published vectors differ in scale by a factor of fifty, and one learning rate has to suit them all.
    table = np.pad(vectors[usable] * (0.4 / vectors.std()), ((1, 0), (0, 0)))
    save_file({"vectors": table.astype(np.float16)}, folder / WORD_VECTORS)


def save_knowledge(path: str | Path, folder: Path) -> None:
    _, records = read_table(Path(path))
    entities = [
        {
            "names": [str(record["title"]), *_aliases(record.get("aliases"))],
            "abstract": str(record["abstract"]),
        }
        for record in records
        if record.get("title") and record.get("abstract")
    ]
    if not entities:
        raise InputError(
            "no row has a title and an abstract", "Give the columns title, aliases and abstract.", path
        )
    pl.DataFrame(entities).write_parquet(folder / KNOWLEDGE)


def _aliases(cell: Any) -> list[str]:
    names = cell if isinstance(cell, list) else re.split(r"[|;,]", str(cell or ""))
    return [str(name).strip() for name in names if str(name).strip()]


def embedded(embedder: Embedder, texts: pl.Series, folder: Path) -> list[np.ndarray]:
    """Each text's token vectors. BERT's are slow to compute, so they are kept for later runs."""
    if not (folder / BERT).exists():
        return embedder.openings(texts)
    name = hashlib.sha256(repr((sha256(folder / BERT), embedder.reader.ids(texts))).encode()).hexdigest()[:32]
    cache = user_cache_path("rhetorica") / f"{name}.safetensors"
    if not cache.exists():
        log.info("Embedding %d texts; the vectors are cached in %s.", len(texts), cache.parent)
        rows = [row for part in map_slices(embedder.openings, texts) for row in part]
        cache.parent.mkdir(0o700, parents=True, exist_ok=True)
        with whole_file(cache) as path:
            save_file({"vectors": np.concatenate(rows), "ends": np.cumsum([len(row) for row in rows])}, path)
    stored = load_file(cache)
    return np.split(stored["vectors"], stored["ends"][:-1])
