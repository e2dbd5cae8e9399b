"""Fingerprints of the texts a model learned from, so that they are never used to validate it."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from rhetorica.files import whole_file

SEEN_TEXTS = "seen_texts.u64"


def seen_texts(folders: Iterable[Path]) -> np.ndarray:
    paths = [folder / SEEN_TEXTS for folder in folders]
    return np.frombuffer(b"".join(path.read_bytes() for path in paths if path.exists()), "<u8")


def add_seen_texts(folder: Path, fingerprints: np.ndarray) -> None:
    with whole_file(folder / SEEN_TEXTS) as path:
        np.union1d(seen_texts([folder]), fingerprints).astype("<u8").tofile(path)
