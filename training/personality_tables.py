"""Rebuild the built-in Big Five similarity tables: python training/personality_tables.py DATA

A word's context-free vector is a multilingual sentence encoder's reading of that word alone.
The words are the commonest in the training corpora.
"""

import sys
from pathlib import Path

import polars as pl
import torch

from rhetorica.evaluation.corpus import read_corpus
from rhetorica.extractors.dictionary_files import WORD_LISTS, built_in_lists
from rhetorica.extractors.personality import similarity_table
from rhetorica.text.tokens import split_words
from rhetorica.training.hardware import mixed_precision
from rhetorica.training.network import pad
from rhetorica.training.pretrained import load_pretrained

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CORPORA = {
    "en": ["moral/mftc", "moral/mfrc", "hate/davidson", "hate/dynahate"],
    "es": ["hate/hascosva", "hate/offendes"],
}
WORDS = 12_000


def main(data: Path) -> None:
    encoder, tokenizer = load_pretrained(ENCODER)
    tokenizer.no_padding()
    cpu = torch.device("cpu")
    for language, names in CORPORA.items():
        texts = pl.concat(read_corpus(data / name / "train.jsonl.gz").rows["text"] for name in names)
        counts = (
            split_words(texts)
            .list.unique()
            .explode()
            .value_counts()
            .filter(pl.col("text").str.contains(r"^[\p{L}']+$"))
        )
        common = counts.sort("count", "text", descending=True)["text"].head(WORDS)
        adjectives = [word for words in built_in_lists("personality", language).values() for word in words]
        words = sorted({*common, *adjectives}, key=lambda word: (len(tokenizer.encode(word)), word))
        vectors = []
        for start in range(0, len(words), 256):
            ids, mask = pad([tokenizer.encode(word).ids for word in words[start : start + 256]], cpu)
            with torch.no_grad(), mixed_precision(cpu):
                states = encoder(input_ids=ids, attention_mask=mask).last_hidden_state.float()
            vectors.append((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))
        matrix = torch.cat(vectors)
        table = similarity_table(words, (matrix - matrix.mean(0)).numpy(), language)
        table.with_columns(pl.col(pl.Float32).round(3)).sort("word").write_parquet(
            WORD_LISTS / f"personality_{language}.parquet"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
