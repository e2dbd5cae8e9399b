"""PAN's answer files."""

import re
from pathlib import Path
from xml.sax.saxutils import quoteattr

import polars as pl

from rhetorica.errors import InputError
from rhetorica.files import write_text


def write_pan(authors: pl.DataFrame, folder: Path) -> None:
    answers = {}
    for author, language, verdict in authors.select(
        "author", pl.col("lang").fill_null("en"), "verdict"
    ).iter_rows():
        if not re.fullmatch(r"[\w@-][\w@. -]{0,200}", author):
            raise InputError(f"the author {author[:60]!r} cannot be a file name", "Add --pseudonymise.")
        path = folder / language / f"{author}.xml"
        if path.exists() and b"<document" in path.read_bytes():
            raise InputError("this file holds posts", "Give --pan-output a folder of its own.", path)
        answers[path] = (
            f'<author id={quoteattr(author)} lang="{language}" type="{int(verdict == "review")}" />\n'
        )
    for path, answer in answers.items():
        write_text(path, answer)
