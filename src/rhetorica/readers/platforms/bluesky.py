"""Bluesky's Jetstream events."""

from rhetorica.readers.records import Platform, Post, Record

_NOT_POSTS = {
    "app.bsky.feed.like": "like",
    "app.bsky.feed.repost": "repost without text",
    "app.bsky.graph.follow": "follow",
}


def _post(event: Record) -> Post | str:
    if event["kind"] != "commit":
        return "account event"
    commit = event["commit"]
    if commit["operation"] == "delete":
        return "delete"
    if commit["collection"] != "app.bsky.feed.post":
        return _NOT_POSTS.get(commit["collection"], "account event")
    address = f"at://{event['did']}/{commit['collection']}/{commit['rkey']}"
    record = commit["record"]
    return Post(address, event["did"], record.get("createdAt"), None, record.get("text"))


BLUESKY = Platform(lambda event: {"did", "time_us", "kind"} <= event.keys(), _post)
