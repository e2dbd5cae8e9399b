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
from typing import IO, Any, cast

from rhetorica.readers.context import MAX_RECORD_BYTES, Reading
from rhetorica.text.encodings import encoding_in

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
    with open_bytes(reading) as file:
        return encoding_in(file, whole_file)


@contextmanager
def open_text(reading: Reading, encoding: str) -> Iterator[IO[str]]:
    """Bytes that do not decode come out as lone surrogates, to be reported with their line."""
    with open_bytes(reading) as file:
        try:
            yield io.TextIOWrapper(cast(Any, file), encoding, errors="surrogateescape", newline="")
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
