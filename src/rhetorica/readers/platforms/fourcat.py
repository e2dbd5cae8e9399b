"""4CAT's CSV exports of X and Gab. Its other sources have the usual column names."""

from rhetorica.readers.platforms.markup import html_to_text
from rhetorica.readers.platforms.x import tweet
from rhetorica.readers.records import Platform, Post, Record


def _x_post(row: Record) -> Post:
    author = row.get("author_id") or row.get("author")
    time = row.get("unix_timestamp") or row["timestamp"]
    return tweet(row["id"], author, time, row["body"], str(row["is_retweet"]).lower() in ("yes", "true"))


def _gab_post(row: Record) -> Post:
    author = row["account_id"] or row.get("account_username")
    return Post(row["id"], author, row["created_at"], row["group_title"], html_to_text(row["body"]))


FOURCAT_X = Platform(lambda row: {"thread_id", "body", "is_retweet"} <= row.keys(), _x_post)
FOURCAT_GAB = Platform(lambda row: {"body", "account_id", "group_title"} <= row.keys(), _gab_post)
