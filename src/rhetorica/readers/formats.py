"""Recognising a file by its content."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from rhetorica.readers import streams
from rhetorica.readers.context import Reading
from rhetorica.readers.delimited import read_delimited
from rhetorica.readers.frames import read_parquet
from rhetorica.readers.json_records import ARCHIVE_PREFIX, read_json
from rhetorica.readers.platforms import (
    bluesky,
    convokit,
    discord,
    fourcat,
    mastodon,
    pan,
    reddit,
    telegram,
    x,
)
from rhetorica.readers.platforms.x_archive import archive_platform
from rhetorica.readers.records import Platform, Records
from rhetorica.readers.workbook import read_workbook

_PLATFORMS = (
    discord.DISCORD_JSON,
    telegram.TELEGRAM,
    reddit.REDDIT,
    bluesky.BLUESKY,
    mastodon.MASTODON,
    x.TWARC_CSV,
    x.X_V1,
    x.X_V2,
    fourcat.FOURCAT_X,
    fourcat.FOURCAT_GAB,
    discord.DISCORD_CSV,
    convokit.CONVOKIT,
)
_JSON_START = re.compile(r'\s*(\[\s*)*(\{\s*["}]|\[\s*["\]]|\[\s*$|\{\s*$)')
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": ("an old Excel file or a locked workbook", "Save it as xlsx or CSV."),
    b"%PDF": ("a PDF", "Export the posts as CSV or JSON."),
    b"\x89PNG": ("a picture", "Give a file of posts."),
    b"\xff\xd8\xff": ("a picture", "Give a file of posts."),
}


def tables_in(reading: Reading, any_header: bool = False) -> Iterator[tuple[Platform | None, Records]]:
    """The file's records (a workbook may have several tables), with their producer if it is known."""
    start = streams.head(reading)
    if not start:
        raise reading.error("the file is empty", "Export it again.")
    for magic, (kind, remedy) in _UNREADABLE.items():
        if start.startswith(magic):
            raise reading.error(f"this is {kind}", remedy)
    if start.startswith(b"PAR1"):
        yield with_platform(read_parquet(reading))
        return
    if start.startswith(b"PK\x03\x04"):
        yield from map(with_platform, read_workbook(reading))
        return
    with streams.open_text(reading, streams.encoding_of(reading, whole_file=False)) as file:
        text = file.read(4096).lstrip()
    if len(re.findall("[\0-\x08\x0e-\x1a]", text)) > len(text) / 20:
        raise reading.error(
            "this is not a text file, or any format that Rhetorica reads", "Export it as CSV or JSON."
        )
    if ARCHIVE_PREFIX.match(text):
        yield archive_platform(reading), read_json(reading)
    elif _JSON_START.match(text) or (text and re.search(r"(?i)\.(json|jsonl|ndjson)\b", reading.path.name)):
        yield with_platform(read_json(reading))
    elif re.match(r"(?i)<(!doctype html|html)", text):
        raise reading.error("this is a web page", "Export the posts as JSON or CSV.")
    elif re.match(r"<(\?xml|!DOCTYPE|author\b)", text):
        yield pan.PAN, pan.read_pan(reading)
    else:
        yield with_platform(read_delimited(reading, any_header))


def with_platform(records: Records) -> tuple[Platform | None, Records]:
    first = list(islice(records, 1))
    known = (platform for platform in _PLATFORMS for _, record in first if platform.recognises(record))
    return next(known, None), chain(first, records)
