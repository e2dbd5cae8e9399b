import json

import invented
import polars as pl
import pytest

from rhetorica import InputError, analyze, convert
from rhetorica.aggregate import buckets
from rhetorica.scoring.attribution import marked_words
from rhetorica.scoring.scorer import load_scorer


def text_of(study, name="report.html"):
    return (study / name).read_text()


def test_the_main_job(example, tmp_path, run):
    study = tmp_path / "study"
    status, out, err = run("analyze", example, "-o", study)
    assert (status, out.strip()) == (0, str(study / "report.html")) and "420 kept" in err
    groups, posts = pl.read_csv(study / "groups.csv"), pl.read_parquet(study / "private/posts.parquet")
    assert groups.columns == ["group", "label", "posts", "authors", "share", "low", "high", "corrected"]
    assert groups.select(pl.col("share").is_between("low", "high").all() & ~pl.col("corrected").any()).item()
    top = groups.filter(label="hate").sort("share").row(-1, named=True)
    flags = posts.filter(group=top["group"], status="ok")["labels"].list.contains("hate")
    assert (top["group"], top["posts"], top["share"]) == (
        "Old Town Patriots",
        len(flags),
        round(flags.mean(), 4),
    )
    assert pl.read_csv(study / "trends.csv")["period"].n_unique() == 6
    assert set(pl.read_csv(study / "private/authors.csv").filter(verdict="review")["author"]) == {
        "account_13",
        "account_17",
    }
    rows = json.loads(text_of(study, "run.json"))["rows"]
    assert (rows["read"], rows["scored"], rows["unscored"]) == (
        420,
        415,
        {"empty": 3, "unsupported_language": 2},
    )
    report, evidence = text_of(study), text_of(study, "private/evidence.html")
    assert (
        "Not validated" in report
        and "account_" not in report
        and "<mark>" in evidence
        and "account_13" in evidence
    )
    assert not any(text in report for text in posts["text"] if len(text) > 12)
    assert all(
        path.stat().st_mode & 0o077 == 0 for path in [study / "private", *(study / "private").glob("[a-z]*")]
    )


def test_a_small_group_leaves_no_trace_in_the_report(trained, tmp_path):
    large = invented.timelines([0.1] * 12, 10)
    small = invented.timelines([1] * 4, 10, groups=["tiny club"]).with_columns(pl.col("author") + "x")
    alone, both = (
        text_of(analyze(posts, tmp_path / str(len(posts)), model=trained("encoder")))
        for posts in (large, pl.concat([large, small]))
    )
    figures = [
        report[report.index("<h2>Moral profiles") : report.index('<h2 id="trust"')]
        for report in (alone, both)
    ]
    assert "tiny club" not in both and figures[0] == figures[1]
    assert "tiny club" in text_of(tmp_path / "160", "groups.csv")


def test_few_authors_give_no_figure(trained, tmp_path):
    report = text_of(analyze(invented.timelines([0.5] * 4, 30), tmp_path / "study", model=trained("encoder")))
    assert "No figure can be shown" in report and "<svg" not in report


@pytest.mark.parametrize("pseudonymise", [False, True])
def test_a_chat_named_after_a_person_is_not_named(trained, tmp_path, pseudonymise):
    messages = [
        {
            "id": place,
            "type": "message",
            "date": "2024-01-01T00:00:00",
            "from_id": row["author"],
            "text": row["text"],
        }
        for place, row in enumerate(invented.timelines([0.5] * 6, 12).to_dicts())
    ]
    (tmp_path / "Heron.json").write_text(
        json.dumps({"name": "Heron", "type": "private_group", "messages": messages})
    )
    study = analyze(
        tmp_path / "Heron.json", tmp_path / "study", model=trained("encoder"), pseudonymise=pseudonymise
    )
    assert "Heron" not in text_of(study)
    if pseudonymise:
        contents = [
            path.read_text() for path in study.rglob("*") if path.suffix in (".csv", ".html", ".json")
        ]
        contents.append(convert(study / "private/posts.parquet").write_json())
        assert not any("Heron" in content or "writer0" in content for content in contents)


def test_notices_say_when_few_accounts_or_copies_drive_a_figure(trained, tmp_path):
    posts = invented.timelines([0.9, 0.5, *[0, 0.5] * 7], 20)
    copied = (pl.col("group") == "south") & pl.col("text").str.contains("loathe")
    posts = posts.with_columns(
        text=pl.when(copied).then(pl.lit("they loathe the people in this street")).otherwise("text")
    )
    report = text_of(analyze(posts, tmp_path / "study", model=trained("encoder")))
    assert "In north, a few accounts wrote most of the hate posts" in report
    assert "In south, over a quarter of the hate posts are copies" in report


def test_tables_built_out_of_core_are_the_same(trained, tmp_path, monkeypatch):
    posts = invented.timelines([0, 0.3, 0] * 100, 30)
    held = analyze(posts, tmp_path / "held", model=trained("fast"))
    monkeypatch.setattr(buckets, "HELD_ROWS", 3000)
    spilled = analyze(posts, tmp_path / "spilled", model=trained("fast"))
    for name in ("groups.csv", "trends.csv", "differences.csv", "private/authors.csv", "report.html"):
        assert text_of(held, name) == text_of(spilled, name)


def test_a_long_post_is_shown_by_its_strongest_passage(trained):
    text = "the people in this street have the garden. " * 500
    pieces = marked_words(load_scorer(trained("encoder")), f"{text}they loathe the people. {text}", "en")
    assert sum(len(piece) for piece, _ in pieces) < 500 and any(
        marked and "loathe" in piece for piece, marked in pieces
    )


def test_posts_with_only_text(example, tmp_path):
    report = text_of(analyze(convert(example)["text"].to_list(), tmp_path / "study", model="fast"))
    assert "names no authors" in report and "no trend to draw" in report and "All posts" in report


def test_a_folder_that_is_not_ours_is_left_alone(example, tmp_path):
    (tmp_path / "run.json").write_text("{}")
    with pytest.raises(InputError, match="other than a study"):
        analyze(example, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["run.json"]


@pytest.mark.parametrize("content", ['text\nfine\n"open', "text\n", "text\n[deleted]\n"])
def test_bad_input_writes_nothing_and_spoils_nothing(example, tmp_path, run, content):
    (tmp_path / "bad.csv").write_text(content)
    status, out, err = run("analyze", tmp_path / "bad.csv", "-o", tmp_path / "study")
    assert (status, out) == (2, "") and "Traceback" not in err and not (tmp_path / "study").exists()
    before = text_of(analyze(example, tmp_path / "study", model="fast"), "groups.csv")
    assert run("analyze", tmp_path / "bad.csv", "-o", tmp_path / "study")[0] == 2
    assert text_of(tmp_path / "study", "groups.csv") == before
