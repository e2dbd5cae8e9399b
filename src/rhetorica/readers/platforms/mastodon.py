"""Statuses from Mastodon's REST API, which Gab and Truth Social also speak."""

from rhetorica.readers.platforms.markup import html_to_text, paragraphs
from rhetorica.readers.records import Platform, Post, Record


def _post(status: Record) -> Post:
    source = status.get("reblog") or status
    text = paragraphs(source.get("spoiler_text"), html_to_text(source["content"]))
    author, group = (status["account"] or {}).get("id"), (status.get("group") or {}).get("title")
    return Post(status["id"], author, status["created_at"], group, text, source is not status)


MASTODON = Platform(
    lambda record: {"id", "content", "created_at"} <= record.keys() and type(record.get("account")) is dict,
    _post,
)
