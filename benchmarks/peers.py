"""The peers. As a script: python benchmarks/peers.py NAME POSTS.csv OUT.csv"""

import csv
import sys
from collections.abc import Callable

Scorer = Callable[[list[str]], list[float]]


def _transformers(name: str, copies: int, label: str | None) -> Scorer:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    models = [
        transformers.AutoModelForSequenceClassification.from_pretrained(name).eval() for _ in range(copies)
    ]
    column = models[0].config.label2id[label] if label else 0

    def score(texts: list[str]) -> list[float]:
        # Sorted by length in tokens, so that almost nothing is spent on padding.
        lengths = [len(ids) for ids in tokenizer(texts, truncation=True)["input_ids"]]
        order, scores = sorted(range(len(texts)), key=lengths.__getitem__), [0.0] * len(texts)
        for start in range(0, len(order), 32):
            rows = order[start : start + 32]
            batch = tokenizer(
                [texts[row] for row in rows], padding=True, truncation=True, return_tensors="pt"
            )
            with torch.inference_mode():
                logits = [model(**batch).logits for model in models]
            for row, value in zip(rows, logits[0][:, column].sigmoid().tolist(), strict=True):
                scores[row] = value
        return scores

    return score


def detoxify() -> Scorer:
    return _transformers("unitary/toxic-bert", 1, "identity_hate")


def mformer() -> Scorer:
    """Its architecture, five RoBERTa-base classifiers, with untrained heads: good for timing only."""
    return _transformers("FacebookAI/roberta-base", 5, None)


def hatesonar() -> Scorer:
    from hatesonar import Sonar

    sonar = Sonar()
    return lambda texts: [sonar.ping(text)["classes"][0]["confidence"] for text in texts]


PEERS = {"Detoxify": detoxify, "Mformer": mformer, "hatesonar": hatesonar}

if __name__ == "__main__":
    with open(sys.argv[2], newline="") as source, open(sys.argv[3], "w", newline="") as target:
        rows = list(csv.DictReader(source))
        scores = PEERS[sys.argv[1]]()([row["text"] for row in rows])
        csv.writer(target).writerows([*row.values(), score] for row, score in zip(rows, scores, strict=True))
