"""Writing files and folders so that they appear whole or not at all."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rhetorica.errors import InputError


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _temporary_name(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")


@contextmanager
def whole_file(target: Path) -> Iterator[Path]:
    """A temporary path, which becomes `target` if the block succeeds."""
    if target.is_dir():
        raise InputError("this is a folder", "Name a file to write.", target)
    temporary = _temporary_name(target)
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        remove(temporary)


def write_text(target: Path, text: str) -> None:
    with whole_file(target) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


@contextmanager
def whole_folder(target: Path) -> Iterator[Path]:
    """A temporary folder, which replaces `target` if the block succeeds."""
    target = target.resolve()
    temporary, former = _temporary_name(target), _temporary_name(target)
    temporary.mkdir()
    try:
        yield temporary
        if target.exists():
            target.rename(former)
        temporary.rename(target)
        remove(former)
    finally:
        remove(temporary)
