"""New wording from pretrained language models."""

import re
from collections.abc import Sequence
from random import Random
from typing import Any

import torch
import transformers
from encoders import TOKENS_A_BATCH, batches_by_length

from rhetorica.training.hardware import mixed_precision, training_device
from rhetorica.training.network import pad

_LONGEST = 128
_LIKELIEST = 40
_CONTINUED_TOKENS = 36


def _load(kind: Any, name: str) -> tuple[Any, Any]:
    device = training_device()
    model = kind.from_pretrained(name, dtype=torch.bfloat16 if device.type == "cuda" else torch.float32)
    return model.to(device).eval(), transformers.AutoTokenizer.from_pretrained(name)


@torch.no_grad()
def refilled(texts: Sequence[str], name: str, known: Sequence[str] | None, random: Random) -> list[str]:
    """Each text with some of its words replaced by a masked language model.

    With `known` texts, only their words are put in, which holds a multilingual model to one language.
    """
    model, tokenizer = _load(transformers.AutoModelForMaskedLM, name)
    backend, device = tokenizer.backend_tokenizer, model.device
    whole_words = {token for piece, token in tokenizer.get_vocab().items() if re.fullmatch(r"[Ġ▁]\w+", piece)}
    if known:
        whole_words &= {token for row in backend.encode_batch_fast(list(known)) for token in row.ids}
    choices = torch.tensor(sorted(whole_words), device=device)

    def masked(text: str) -> str:
        words = text.split() or [""]
        for place in random.sample(range(len(words)), 1 + int(len(words) * random.uniform(0.05, 0.35))):
            words[place] = tokenizer.mask_token
        return " ".join(words)

    backend.enable_truncation(_LONGEST)
    rows = [row.ids for row in backend.encode_batch_fast([masked(text) for text in texts])]
    for batch in batches_by_length(rows):
        ids, present = pad([rows[row] for row in batch], device)
        gaps = ids == tokenizer.mask_token_id
        with mixed_precision(device):
            states = model.base_model(input_ids=ids, attention_mask=present).last_hidden_state
            best, places = model.lm_head(states[gaps])[:, choices].topk(_LIKELIEST)
        # Hot, or the likeliest word would often be the one that was there.
        ids[gaps] = choices[places.gather(1, torch.multinomial((best.float() / 1.5).softmax(1), 1))[:, 0]]
        for row, filled in zip(batch, ids.tolist(), strict=True):
            rows[row] = filled[: len(rows[row])]
    return list(backend.decode_batch(rows))


@torch.no_grad()
def continued(examples: Sequence[str], openings: Sequence[str], name: str) -> list[str]:
    """Each opening, finished by a language model that has just read an example of the register."""
    model, tokenizer = _load(transformers.AutoModelForCausalLM, name)
    backend = tokenizer.backend_tokenizer
    prompts = [f"{example}\n\n{opening}" for example, opening in zip(examples, openings, strict=True)]
    rows = [row.ids[-_LONGEST:] for row in backend.encode_batch_fast(prompts)]
    texts = list(openings)
    for batch in batches_by_length(rows, 2 * TOKENS_A_BATCH):
        # Cut from the left to one length, so that nothing needs padding.
        ids = torch.tensor([rows[row][-len(rows[batch[-1]]) :] for row in batch], device=model.device)
        whole = model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            do_sample=True,
            top_k=_LIKELIEST,
            temperature=0.9,
            max_new_tokens=_CONTINUED_TOKENS,
            pad_token_id=tokenizer.eos_token_id,
        )
        for row, ending in zip(batch, backend.decode_batch(whole[:, ids.shape[1] :].tolist()), strict=True):
            line = ending.split("\n")[0]
            texts[row] += line[: line.rfind(".") + 1] or line
    return texts
