"""Which encoding a file is in."""

from itertools import chain
from pathlib import Path
from typing import IO

_BLOCK = 1 << 16
# In order of preference. Left to itself, the detector takes Spanish for Central European.
_NARROW = ("utf_32", "utf_16", "utf_8", "cp1252")
_WIDE = ("utf_32", "utf_16", "utf_16_le", "utf_16_be")


def encoding_in(file: IO[bytes], whole_file: bool = True) -> str:
    """Judged by the first line that is not plain ASCII, so that damage further on is seen as damage."""
    blocks = iter(lambda: file.read(_BLOCK) + file.readline(_BLOCK), b"")
    first = next(blocks, b"")
    wide = b"\0" in first[:4]
    telling = (block for block in chain([first], blocks if whole_file else ()) if not block.isascii())
    lines = (line for block in telling for line in block.splitlines() if not line.isascii())
    sample = first[: min(len(first), 256) // 4 * 4] if wide else next(lines, b"")
    if not sample:
        return "utf-8-sig"
    from charset_normalizer import from_bytes

    candidates = _WIDE if wide else _NARROW
    limit = 0.5 if wide else 1e9
    matches = from_bytes(sample, cp_isolation=list(candidates), threshold=limit, preemptive_behaviour=False)
    # Both byte orders always decode, so the likelier wins; of the rest, the first that decodes at all.
    possible = [name for match in matches for name in match.could_be_from_charset]
    chosen = possible if wide else [name for name in candidates if name in possible]
    return next(iter(chosen), "utf_8").replace("utf_8", "utf-8-sig")


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        return path.read_text(encoding_in(file), errors="replace")
