import json
import sys

import pytest

from rhetorica import InputError, convert
from rhetorica.readers.context import ReadOptions
from rhetorica.readers.source import Source
from rhetorica.readers.streams import zstd
from rhetorica.writers.tables import iso_times

ISO, EPOCH, V1 = "2023-05-06T07:08:09Z", 1683356889, "Sat May 06 07:08:09 +0000 2023"
RICH = {
    "blocks": [
        {"type": "heading", "text": {"type": "plain", "text": "Notice"}},
        {
            "type": "list",
            "items": [{"text": {"type": "concat", "text": [{"text": "Bring "}, {"text": {"text": "rope"}}]}}],
        },
    ]
}
TELEGRAM = {
    "name": "Sailors",
    "type": "public_supergroup",
    "messages": [
        {"id": 1, "type": "service", "date": ISO[:-1]},
        {
            "id": 2,
            "type": "message",
            "date": ISO[:-1],
            "from_id": 42,
            "text": ["Ahoy ", {"type": "bold", "text": "all"}],
        },
        {
            "id": 3,
            "type": "message",
            "date": "",
            "date_unixtime": str(EPOCH),
            "from_id": "user4",
            "forwarded_from": None,
            "rich_message": RICH,
        },
    ],
}
DISCORD = {
    "channel": {"name": "deck"},
    "messages": [
        {"id": "1", "type": "Call", "timestamp": ISO, "content": "", "author": {"id": "5"}},
        {
            "id": "2",
            "type": "Reply",
            "timestamp": ISO,
            "content": "&amp;",
            "author": {"id": "456226577798135808"},
        },
    ],
}
REPOST = {
    "id": "1",
    "author_id": "5",
    "created_at": ISO,
    "text": "RT @a: cut…",
    "referenced_posts": [{"type": "reposted", "id": "9"}],
}
PAGE = {
    "data": [REPOST],
    "includes": {"posts": [{"id": "9", "text": "cut…", "note_post": {"text": "Whole &amp; long"}}]},
}
TWEET = {
    "id_str": "1",
    "created_at": V1,
    "user": {"id_str": "5"},
    "text": "cut",
    "extended_tweet": {"full_text": "a &lt; b"},
}
STATUS = {"id": "1", "created_at": ISO, "account": {"id": "5"}, "content": ""}
COMMIT = {
    "operation": "create",
    "collection": "app.bsky.feed.post",
    "rkey": "k",
    "record": {"createdAt": ISO, "text": "Hi"},
}
COMMENT = {
    "id": "t1_a",
    "author": "[deleted]",
    "created_utc": str(EPOCH),
    "subreddit": "boats",
    "body": "&amp;lt; x?a&copy=1",
}

# Records, then the rows without their time, and what is skipped.
CASES = {
    "telegram": (
        [TELEGRAM],
        [("2", "42", "Sailors", "Ahoy all", False), ("3", "user4", "Sailors", "Notice\n\nBring rope", True)],
        {"service message": 1},
    ),
    "telegram account": (
        [{"about": "x", "chats": {"list": [TELEGRAM | {"messages": TELEGRAM["messages"][1:2]}]}}],
        [("2", "42", "Sailors", "Ahoy all", False)],
        {},
    ),
    "discord": ([DISCORD], [("2", None, "deck", "&amp;", False)], {"service message": 1}),
    "x v2": ([{"meta": {"result_count": 0}}, PAGE], [("1", "5", None, "Whole & long", True)], {}),
    "x v1": (
        [{"limit": {"track": 1}}, TWEET, {"delete": {}}],
        [("1", "5", None, "a < b", False)],
        {"stream notice": 1, "delete": 1},
    ),
    "x v1 search": ([{"statuses": [TWEET], "search_metadata": {}}], [("1", "5", None, "a < b", False)], {}),
    "reddit": ([COMMENT], [("a", None, "boats", "&lt; x?a&copy=1", False)], {}),
    "mastodon": (
        [STATUS | {"reblog": {"spoiler_text": "CW", "content": "<p>a<br>b</p><p>&lt;c&gt;</p>"}}],
        [("1", "5", None, "CW\n\na\nb\n\n<c>", True)],
        {},
    ),
    "bluesky": (
        [
            {"did": "d", "time_us": 1, "kind": "identity"},
            {"did": "d", "time_us": 1, "kind": "commit", "commit": COMMIT},
        ],
        [("at://d/app.bsky.feed.post/k", "d", None, "Hi", False)],
        {"account event": 1},
    ),
    "convokit": (
        [
            {
                "id": "u",
                "user": "ann",
                "root": "u",
                "timestamp": EPOCH,
                "text": "Hi",
                "meta": {"subreddit": "s"},
            }
        ],
        [("u", "ann", "s", "Hi", False)],
        {},
    ),
    "any json": (
        [{"post_id": 1, "user": {"id": 5}, "date": ISO, "message": "Hi"}],
        [("1", "5", None, "Hi", False)],
        {},
    ),
}
LAYOUTS = {
    "lines": lambda records: "\n".join(map(json.dumps, records)),
    "array": json.dumps,
    "indented, keys sorted": lambda records: "\n".join(
        json.dumps(each, indent=1, sort_keys=True) for each in records
    ),
}


def read(path, **options):
    source = Source(path, ReadOptions(**options))
    return [row for batch in source.posts(False) for row in iso_times(batch).to_dicts()], source.tally


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("case", CASES)
def test_each_producer_in_each_layout(tmp_path, case, layout):
    records, rows, skipped = CASES[case]
    (tmp_path / "export").write_text(LAYOUTS[layout](records))
    posts, tally = read(tmp_path / "export")
    assert {post.pop("time") for post in posts} == {ISO}
    assert [tuple(post.values()) for post in posts] == rows
    assert (tally.kept, tally.skipped) == (len(rows), skipped)


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (
            f"id,referenced_tweets.retweeted.id,author_id,created_at,text\n1,9,5,{ISO},a\\nb &amp; c\n",
            ("1", "5", None, "a\nb & c", True),
        ),
        (
            f"id,thread_id,timestamp,body,author_id,is_retweet\n1,1,{ISO},RT @a: b,REDACTED,yes\n",
            ("1", None, None, "b", True),
        ),
        (
            f"id,created_at,body,account_id,group_title\n1,{ISO},<p>a</p>,5,Boats\n",
            ("1", "5", "Boats", "a", False),
        ),
        (
            f"AuthorID,Author,Date,Content,Attachments\n5,a,{ISO},Pinned a message.,\n5,a,{ISO},Hi,\n",
            (None, "5", None, "Hi", False),
        ),
    ],
)
def test_producers_of_csv(tmp_path, content, row):
    (tmp_path / "export.csv").write_text(content)
    assert convert(tmp_path / "export.csv").drop("time").rows() == [row]


def test_the_x_archive_takes_its_author_and_long_posts_from_the_files_beside(tmp_path):
    opening = "The harbour wall needs mending before winter"
    files = {
        "account": [{"account": {"accountId": "5"}}],
        "tweets": [{"tweet": {"id_str": "1", "created_at": V1, "full_text": f"{opening}…"}}],
        "note-tweet": [
            {"noteTweet": {"createdAt": ISO, "core": {"text": text}}}
            for text in ("Another part", f"{opening}, all of it")
        ],
        "like": [{"like": {"fullText": "Somebody else's words"}}],
    }
    for name, records in files.items():
        (tmp_path / f"{name}.js").write_text(
            f"window.YTD.{name.replace('-', '_')}.part0 = {json.dumps(records)}"
        )
    assert convert(tmp_path).select("author", "text").rows() == [("5", f"{opening}, all of it")]


def test_a_named_column_overrides_a_producers_field(tmp_path):
    (tmp_path / "dump").write_text(json.dumps(COMMENT | {"flair": {"text": "crew"}}))
    assert convert(tmp_path / "dump", group="flair.text")["group"][0] == "crew"


def test_half_an_emoji_does_not_lose_the_post(tmp_path):
    (tmp_path / "dump.jsonl").write_text('{"text": "cut \\ud83d", "score": NaN}\n')
    assert convert(tmp_path / "dump.jsonl")["text"][0] == "cut \ufffd"


def test_a_dump_with_a_long_window_reads_and_a_truncated_one_never_does(tmp_path):
    with zstd.open(tmp_path / "RC.zst", "wb", options={zstd.CompressionParameter.window_log: 31}) as file:
        file.write((json.dumps(COMMENT) + "\n").encode() * 3000)
    assert len(convert(tmp_path / "RC.zst")) == 3000
    (tmp_path / "RC.zst").write_bytes((tmp_path / "RC.zst").read_bytes()[:-5])
    with pytest.raises(InputError, match="truncated near byte"):
        convert(tmp_path / "RC.zst", skip_damaged=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(TELEGRAM, indent=1)[:-40], r"line \d+.*truncated"),
        (f"{json.dumps(COMMENT)}\n{json.dumps(COMMENT)[:30]}", "line 2.*truncated"),
        (f'{json.dumps(COMMENT)}\n{{"id": 1}}\n', "line 2.*lacks 'body'"),
        (
            '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]><author>&e;</author>',
            "never expanded",
        ),
    ],
)
def test_damage_is_an_error_that_names_the_place(tmp_path, content, message):
    (tmp_path / "export").write_text(content)
    with pytest.raises(InputError, match=message):
        convert(tmp_path / "export")


def test_the_shared_sample_exports(shared):
    cases = sorted(path.parent for path in (shared / "exports").glob("*/expected.json"))
    assert len(cases) >= 34
    for case in cases:
        print(case.name, file=sys.stderr)
        expected = json.loads((case / "expected.json").read_text())
        (given,) = (path for path in case.iterdir() if path.name != "expected.json")
        if "error" in expected:
            with pytest.raises(InputError, match=f"(?i){expected['error']}"):
                read(given)
        else:
            posts, tally = read(given)
            assert (posts, tally.skipped) == (expected["posts"], expected["skipped"])
