"""Telegram Desktop's JSON export, of one chat or of the whole account."""

from collections.abc import Iterator
from typing import Any

from rhetorica.readers.platforms.markup import paragraphs
from rhetorica.readers.records import CHAT, Platform, Post, Record

_PRIVATE = ("personal_chat", "bot_chat", "saved_messages", "private_group")
_NOT_THE_AUTHORS_WORDS = ("button", "buttons", "articles", "channel", "old_text")


def _inline(text: Any) -> str:
    if type(text) is list:
        return "".join(map(_inline, text))
    return _inline(text.get("text") or text.get("source")) if type(text) is dict else text or ""


def _blocks(node: Any) -> Iterator[str]:
    """The runs of text in a rich message, in reading order."""
    if type(node) is list:
        for child in node:
            yield from _blocks(child)
    elif type(node) is dict:
        if type(node.get("text")) in (str, list):
            yield _inline(node)
            return
        for key, child in node.items():
            if key not in _NOT_THE_AUTHORS_WORDS:
                yield from _blocks(child)


def _post(message: Record) -> Post | str:
    if message["type"] != "message":
        return "service message" if message["type"] == "service" else "unsupported message"
    chat = message[CHAT]
    text = _inline(message.get("text")) or paragraphs(*_blocks(message.get("rich_message")))
    time = message.get("date_unixtime") or message["date"]
    name = chat.get("name")
    private = chat.get("type") in _PRIVATE or (name is not None and name == message.get("from"))
    author = message.get("from_id") or message.get("from")
    return Post(message["id"], author, time, name, text, "forwarded_from" in message, private)


TELEGRAM = Platform(lambda record: CHAT in record and "type" in record and "timestamp" not in record, _post)
