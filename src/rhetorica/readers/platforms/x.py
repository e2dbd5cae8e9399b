"""X (Twitter): API v2 and v1.1, twarc's CSV, and the account archive."""

from collections.abc import Iterable
from typing import Any

from rhetorica.readers.platforms.markup import unescaped, without_retweet_prefix
from rhetorica.readers.records import Platform, Post, Record

_V2_FIELDS = {
    "edit_history_tweet_ids",
    "edit_history_post_ids",
    "referenced_tweets",
    "referenced_posts",
    "public_metrics",
    "note_tweet",
    "note_post",
    "__twarc",
}
_V1_NOTICES = {"limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}


def tweet(name: Any, author: Any, time: Any, escaped_text: Any, repost: bool = False) -> Post:
    text, prefixed = without_retweet_prefix(unescaped(escaped_text))
    return Post(name, author, time, None, text, repost or prefixed)


def _is_v2(record: Record) -> bool:
    if "text" in record:
        return bool(record.keys() & _V2_FIELDS) or {"author_id", "conversation_id"} <= record.keys()
    data = record.get("data")
    first = data[0] if type(data) is list and data else data
    if type(first) is dict:
        return "text" in first
    return "errors" in record or (type(record.get("meta")) is dict and "result_count" in record["meta"])


def _references(post: Record) -> list[Record]:
    return post.get("referenced_tweets") or post.get("referenced_posts") or []


def _unpack_page(page: Record) -> Iterable[Record]:
    if "text" in page:
        return [page]
    data = page.get("data")
    if not data:
        return [page] if "errors" in page or "meta" not in page else []
    includes = page.get("includes") or {}
    originals = {post["id"]: post for post in includes.get("tweets") or includes.get("posts") or []}
    posts = data if type(data) is list else [data]
    for post in posts:
        for reference in _references(post):
            reference |= originals.get(reference["id"], {})
    return posts


def _v2_text(post: Record) -> Any:
    return (post.get("note_tweet") or post.get("note_post") or post).get("text")


def _v2_post(record: Record) -> Post | str:
    if "errors" in record and "text" not in record:
        return "stream notice"
    original = next((each for each in _references(record) if each["type"] in ("retweeted", "reposted")), None)
    author = record.get("author_id") or (record.get("author") or {}).get("id") or record.get("username")
    text = _v2_text(original or {}) or _v2_text(record) or record["text"]
    post = tweet(record.get("id"), author, record.get("created_at"), text)
    # The API says what is a retweet; a typed "RT @name: " is the author's own text.
    if original is None and record.keys() & {"referenced_tweets", "referenced_posts"}:
        return post._replace(text=unescaped(text), repost=False)
    return post._replace(repost=post.repost or original is not None)


def _is_v1(record: Record) -> bool:
    notice = len(record) <= 2 and any(type(record.get(name)) is dict for name in {"delete", *_V1_NOTICES})
    user = record.get("user")
    return notice or (
        type(user) is dict and "created_at" in record and bool({"id_str", "screen_name"} & {*record, *user})
    )


def _v1_post(record: Record) -> Post | str:
    if "delete" in record:
        return "delete"
    if "user" not in record and record.keys() & _V1_NOTICES:
        return "stream notice"
    source = record.get("retweeted_status") or record
    whole = source.get("extended_tweet") or source
    user = record.get("user") or {}
    author = user.get("id_str") or user.get("id") or user.get("screen_name")
    text = whole.get("full_text") or whole["text"]
    return tweet(
        record.get("id_str") or record.get("id"), author, record["created_at"], text, source is not record
    )


def _twarc_csv_post(row: Record) -> Post:
    text = (row.get("note_tweet.text") or row["text"]).replace("\\n", "\n")
    repost = bool(row.get("referenced_tweets.retweeted.id") or row.get("retweeted_user_id"))
    return tweet(
        row.get("id"), row.get("author_id") or row.get("author.id"), row.get("created_at"), text, repost
    )


X_V2 = Platform(_is_v2, _v2_post, _unpack_page)
X_V1 = Platform(_is_v1, _v1_post)
TWARC_CSV = Platform(
    lambda row: "text" in row and bool(row.keys() & {"referenced_tweets.retweeted.id", "__twarc.version"}),
    _twarc_csv_post,
)
