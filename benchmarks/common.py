"""What the benchmarks share: inputs, timing, and Markdown tables."""

import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Collection
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from rhetorica.evaluation.corpus import read_corpus

RHETORICA = [sys.executable, "-m", "rhetorica"]
DICTIONARIES = {"MFD": "mft_original.dic", "MFD 2.0": "mfd2.0.dic", "eMFD": "emfd_scoring.csv"}


def arguments(description: str, parts: Collection[str] = ()) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the corpora: moral/, hate/, authors/ and lexicons/")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"), help="for inputs and outputs")
    if parts:
        parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    return parser


def corpus(data: Path, name: str, split: str) -> Path:
    return data / name / f"{split}.jsonl.gz"


def texts_of(data: Path, *names: str) -> pl.Series:
    texts = pl.concat(read_corpus(corpus(data, name, "train")).rows["text"] for name in names)
    return texts.unique(maintain_order=True).shuffle(0)


def posts(
    texts: pl.Series, count: int, first: int = 0, authors: int | None = None, parts: int = 1
) -> pl.DataFrame:
    """Distinct posts with authors, groups and times. Two added words set a text's copies apart."""
    random = np.random.default_rng(first)
    rows = np.arange(first, first + count)
    text = texts.gather(rows % len(texts))
    for _ in range(parts - 1):
        text += ". " + texts.gather(random.integers(len(texts), size=count))
    if first + count > len(texts):
        words = (
            texts.head(2000)
            .str.extract_all(r"\b[a-z]{3,8}\b")
            .explode()
            .drop_nulls()
            .unique(maintain_order=True)
        )
        text += " " + words.gather(rows // len(texts) % len(words)) + " " + words.gather(rows % len(words))
    author = random.integers(authors or max(count // 20, 1), size=count)
    return pl.DataFrame(
        {
            "id": rows,
            "author": author,
            "time": 1704067200 + random.integers(31 * 86400, size=count),
            "group": (author + (rows % 5 == 0)) % 40,
            "text": text,
        }
    ).with_columns(author=pl.format("account{}", "author"), group=pl.format("forum{}", "group"))


def timed(command: list, **options) -> tuple[float, float]:
    """Seconds, and the peak resident megabytes of the process and its children together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    while True:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.02 if time.perf_counter() - start < 3 else 0.25):
                raise RuntimeError(f"failed: {command}")
            return time.perf_counter() - start, peak / 1e6


@contextmanager
def background(command: list, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def print_table(title: str, rows: list[dict]) -> None:
    header = list(dict.fromkeys(name for row in rows for name in row))
    lines = [header, ["---"] * len(header), *([row.get(name, "–") for name in header] for row in rows)]
    print(f"\n### {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n", flush=True)
