"""Fetching a pretrained encoder, and cutting it down to size."""

import json
from collections import Counter
from typing import Any

import polars as pl
import torch
import transformers
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from rhetorica.errors import InputError
from rhetorica.text.subwords import SubwordReader

USUAL_VOCABULARY = 32_000


def build_options() -> dict[str, Any]:
    # On a CPU, the fused kernel's backward pass takes as long as all the matrix products together.
    return {"attn_implementation": "sdpa" if torch.cuda.is_available() else "eager", "dtype": torch.float32}


def load_pretrained(name: str) -> tuple[Any, Tokenizer]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        encoder = transformers.AutoModel.from_pretrained(name, trust_remote_code=False, **build_options())
    except (OSError, ValueError) as error:
        raise InputError(
            f"the encoder {name!r} cannot be loaded ({str(error).splitlines()[0]})",
            "Give a Hugging Face model's name, or a folder that holds one.",
        ) from None
    return encoder, tokenizer.backend_tokenizer


def keep_layers(encoder: Any, count: int) -> None:
    """Keep the first `count` layers."""
    depth = encoder.config.num_hidden_layers
    if not 0 < count <= depth:
        raise InputError(f"the encoder has {depth} layers", f"Give --layers from 1 to {depth}.")
    for parent in list(encoder.modules()):
        for name, child in parent.named_children():
            if isinstance(child, torch.nn.ModuleList) and len(child) == depth:
                setattr(parent, name, child[:count])
    encoder.config.num_hidden_layers = count


def embedding_of(rows: torch.Tensor) -> torch.nn.Embedding:
    return torch.nn.Embedding(len(rows), rows.shape[1], _weight=rows)


def _can_be_cut(tokenizer: Tokenizer) -> bool:
    return isinstance(tokenizer.model, Unigram)


def cut_vocabulary(encoder: Any, tokenizer: Tokenizer, texts: pl.Series, size: int) -> Tokenizer:
    """Keep the `size` pieces that `texts` use most, with every Latin letter to fall back on."""
    if not _can_be_cut(tokenizer):
        raise InputError("only a SentencePiece vocabulary can be cut", "Leave out --vocabulary.")
    layout = json.loads(tokenizer.to_str())
    pieces = layout["model"]["vocab"]
    uses = Counter(token for ids in SubwordReader(tokenizer).ids(texts) for token in ids)
    # The opening marks keep their ids, so that the rest of the tokeniser's settings stay true.
    layout["added_tokens"] = [token for token in layout["added_tokens"] if token["id"] < size // 2]
    essential = set(range(max(token["id"] for token in layout["added_tokens"]) + 1))
    essential |= {rank for rank, (piece, _) in enumerate(pieces) if len(piece) == 1 and piece < "ɐ▁"}
    by_use = sorted(uses, key=lambda token: (token not in essential, -uses[token], token))
    kept = sorted(essential | set(by_use[: size - len(essential - uses.keys())]))
    layout["model"]["vocab"] = [pieces[token] for token in kept]
    rows = encoder.get_input_embeddings().weight.detach()[kept]
    encoder.set_input_embeddings(embedding_of(rows))
    encoder.config.vocab_size = len(kept)
    return Tokenizer.from_str(json.dumps(layout))


def load_trimmed(name: str, texts: pl.Series, size: int = USUAL_VOCABULARY) -> tuple[Any, Tokenizer]:
    """A pretrained encoder, with its vocabulary cut to `texts` if it is of a kind that can be."""
    encoder, tokenizer = load_pretrained(name)
    return encoder, cut_vocabulary(encoder, tokenizer, texts, size) if _can_be_cut(tokenizer) else tokenizer
