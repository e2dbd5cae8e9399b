"""A file's bytes and lines, whatever its compression and encoding."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any, cast

from rhetorica.readers.context import MAX_RECORD_BYTES, Reading

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD_BYTES = 1 << 16
# Reddit dumps declare a 2 GiB window, which the decoder refuses by default.
_open_zstd = partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31})
_OPENERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": _open_zstd,
    b"\x50\x2a\x4d\x18": _open_zstd,
    b"\xfd7zXZ": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
# In order of preference. Left to itself, the detector takes Spanish for Central European.
_ENCODINGS = ("utf_32", "utf_16", "utf_8", "cp1252")
_WIDE_ENCODINGS = ("utf_32", "utf_16", "utf_16_le", "utf_16_be")


@contextmanager
def open_bytes(reading: Reading) -> Iterator[IO[bytes]]:
    with reading.path.open("rb") as file:
        start = file.peek(8)
        opener = next((each for magic, each in _OPENERS.items() if start.startswith(magic)), None)
        if opener is None:
            yield file
            return
        try:
            with opener(file) as unpacked:
                yield unpacked
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            fault = "truncated" if isinstance(error, EOFError) else f"corrupt ({error})"
            cause = f"the compressed file is {fault} near byte {file.tell():,}"
            raise reading.error(cause, "Download or copy it again.") from None


def head(reading: Reading) -> bytes:
    with open_bytes(reading) as file:
        return file.read(HEAD_BYTES)


def encoding_of(reading: Reading, whole_file: bool) -> str:
    """Judged by the first line that is not plain ASCII, wherever it is if `whole_file`."""
    with open_bytes(reading) as file:
        blocks = iter(lambda: file.read(HEAD_BYTES) + file.readline(HEAD_BYTES), b"")
        first = next(blocks, b"")
        wide = b"\0" in first[:4]
        telling = (block for block in chain([first], blocks if whole_file else ()) if not block.isascii())
        lines = (line for block in telling for line in block.splitlines() if not line.isascii())
        sample = first[:8] if wide else next(lines, b"")
    if not sample:
        return "utf_8"
    from charset_normalizer import from_bytes

    candidates = _WIDE_ENCODINGS if wide else _ENCODINGS
    matches = from_bytes(sample, cp_isolation=list(candidates), threshold=1e9, preemptive_behaviour=False)
    possible = {name for match in matches for name in match.could_be_from_charset}
    return next((name for name in candidates if name in possible), "utf_8")


@contextmanager
def open_text(reading: Reading, encoding: str) -> Iterator[IO[str]]:
    """Bytes that do not decode come out as lone surrogates, to be reported with their line."""
    with open_bytes(reading) as file:
        codec = "utf_8_sig" if encoding == "utf_8" else encoding
        try:
            yield io.TextIOWrapper(cast(Any, file), codec, errors="surrogateescape", newline="")
        except UnicodeError:
            cause = f"the text is truncated or corrupt near byte {file.tell():,}"
            raise reading.error(cause, "Save it again as UTF-8.") from None


def lines(reading: Reading, encoding: str) -> Iterator[str]:
    with open_text(reading, encoding) as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_RECORD_BYTES), ""), 1):
            if len(line) == MAX_RECORD_BYTES:
                raise reading.too_large(number)
            yield line


def undecodable(text: str) -> bool:
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return True
    return False
