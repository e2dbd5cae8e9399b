"""Reddit comments and submissions, as Pushshift and Arctic Shift dump them."""

from rhetorica.readers.platforms.markup import paragraphs, unescaped
from rhetorica.readers.records import Platform, Post, Record


def _recognises(record: Record) -> bool:
    dated = "created_utc" in record and ("body" in record or "title" in record)
    return "text" not in record and (dated or {"title", "selftext"} <= record.keys())


def _post(record: Record) -> Post:
    get = record.get
    text, repost = get("body"), False
    if not text and "title" in record:
        parents = get("crosspost_parent_list")
        original = parents[0] if parents and type(parents) is list else record
        text = paragraphs(original.get("title"), original.get("selftext"))
        repost = bool(parents or get("crosspost_parent"))
    elif "body" not in record:
        raise KeyError("body")
    name = get("id")
    if type(name) is str and name[2:3] == "_":
        name = name[3:]
    return Post(name, get("author"), get("created_utc"), get("subreddit"), unescaped(text), repost)


REDDIT = Platform(_recognises, _post)
