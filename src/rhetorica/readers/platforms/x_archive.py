"""The X account archive, whose author and long posts are in files beside the tweets."""

import re
from dataclasses import replace
from datetime import datetime

from rhetorica.readers.context import Reading, Tally
from rhetorica.readers.json_records import read_json
from rhetorica.readers.platforms.markup import unescaped
from rhetorica.readers.platforms.x import tweet
from rhetorica.readers.records import Platform, Post, Record

TWEET_FILE = re.compile(r"(community-)?tweets?(-part\d+)?\.js")


def _beside(reading: Reading, pattern: str, key: str) -> list[Record]:
    paths = sorted(reading.path.parent.glob(pattern))
    files = (replace(reading, path=path, name=str(path), tally=Tally()) for path in paths)
    return [record[key] for file in files for _, record in read_json(file) if key in record]


def archive_platform(reading: Reading) -> Platform:
    author = next((account.get("accountId") for account in _beside(reading, "account.js", "account")), None)
    notes: dict[int, list[str]] = {}
    for note in _beside(reading, "note-tweet*.js", "noteTweet"):
        second = int(datetime.fromisoformat(note["createdAt"]).timestamp())
        notes.setdefault(second, []).append(note["core"]["text"])

    def post(record: Record) -> Post:
        fields = record.get("tweet", record)
        text = fields.get("full_text") or fields["text"]
        short = tweet(fields.get("id_str") or fields["id"], author, fields["created_at"], text)
        if not notes or short.repost:
            return short
        # Nothing links a note to its tweet but the time, which a whole thread may share.
        second = int(datetime.strptime(short.time, "%a %b %d %H:%M:%S %z %Y").timestamp())
        opening = _opening(short.text)
        nearby = (unescaped(text) for gap in (0, -1, 1) for text in notes.get(second + gap, []))
        return short._replace(text=next((text for text in nearby if _opening(text) == opening), short.text))

    return Platform(lambda _: True, post)


def _opening(text: str) -> str:
    return re.sub(r"@\w+|https?://\S+|\W", "", text)[:20]
