"""Word vectors in word2vec's binary and text formats."""

import gzip
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from rhetorica.errors import InputError

# Files list common words first, and Google News has three million.
MOST_WORDS = 400_000


def _binary_entries(file: IO[bytes], size: int) -> Iterator[tuple[bytes, np.ndarray]]:
    while True:
        word = b"".join(islice(iter(lambda: file.read(1) or b" ", b" "), 1000)).strip()
        if not word:
            return
        yield word, np.frombuffer(file.read(4 * size), "<f4", size)


def _text_entries(file: IO[bytes], size: int) -> Iterator[tuple[bytes, np.ndarray]]:
    for line in filter(bytes.strip, file):
        word, *numbers = line.rsplit(None, size)
        yield word, np.array(numbers, np.float32).reshape(size)


def read_vectors(path: str | Path) -> tuple[list[str], np.ndarray]:
    """Lower-case words and their vectors. A word's own lower-case entry beats a capitalised one."""
    with open(path, "rb") as raw:
        opener: Any = gzip.open if raw.read(2) == b"\x1f\x8b" else open
    vectors: dict[str, np.ndarray] = {}
    try:
        with opener(path, "rb") as file:
            header = file.readline(1 << 16).removeprefix(b"\xef\xbb\xbf").split()
            counted = len(header) == 2 and all(part.isdigit() for part in header)
            stated, size = map(int, header) if counted else (0, len(header) - 1)
            start = file.tell() if counted else 0
            file.seek(start)
            numbers = file.readline(1 << 16).split()[1:]
            is_text = len(numbers) >= size and not b"".join(numbers[-size:]).strip(b"0123456789+-.eE")
            file.seek(start)
            read = 0
            for word, vector in islice(
                (_text_entries if is_text else _binary_entries)(file, size), MOST_WORDS
            ):
                name, read = word.decode(errors="replace"), read + 1
                if name.islower() or name.lower() not in vectors:
                    vectors[name.lower()] = vector
        matrix = np.stack(list(vectors.values()))
        if (
            size < 2
            or not (counted or is_text)
            or read < min(stated, MOST_WORDS)
            or not np.isfinite(matrix).all()
        ):
            raise ValueError
    except (ValueError, EOFError):
        cause = f"these are not word2vec vectors, or the file is truncated after {len(vectors):,} words"
        raise InputError(cause, "Give a whole file in word2vec's binary or text format.", path) from None
    return list(vectors), matrix
