"""DiscordChatExporter's JSON and CSV."""

import re

from rhetorica.readers.records import CHAT, Platform, Post, Record

_DELETED_USER = "456226577798135808"
# Message kinds 1 to 18 are notices; of the later ones, these are somebody's words.
_SPOKEN = ("Default", "Reply", "0", "19", "20", "23", "ChatInputCommand", "ContextMenuCommand")
# The CSV has no kinds: a notice is known only by the exporter's fixed wording.
_NOTICE = re.compile(
    r"(Joined the server|Pinned a message|Started a thread|Left the group|Changed the channel (icon|name)"
    r"|(Added|Removed) a recipient|Added .{1,32} to the group|Removed .{1,32} from the group"
    r"|Started a call that lasted [\d,]+ minutes)\.|Changed the channel name: .{1,100}"
)


def _account(account_id: object) -> object:
    return None if str(account_id) == _DELETED_USER else account_id


def _json_post(message: Record) -> Post | str:
    if str(message["type"]) not in _SPOKEN:
        return "service message"
    channel, forwarded = message[CHAT]["channel"], message.get("forwardedMessage")
    author, text = _account(message["author"]["id"]), (forwarded or message)["content"]
    private = str(channel.get("type")).startswith("Direct")
    return Post(message["id"], author, message["timestamp"], channel["name"], text, bool(forwarded), private)


def _csv_post(row: Record) -> Post | str:
    if _NOTICE.fullmatch(row["Content"]):
        return "service message"
    return Post(None, _account(row.get("AuthorID", row["Author"])), row["Date"], None, row["Content"])


DISCORD_JSON = Platform(lambda record: "channel" in record.get(CHAT, ()) and "content" in record, _json_post)
DISCORD_CSV = Platform(lambda row: {"Author", "Date", "Content", "Attachments"} <= row.keys(), _csv_post)
