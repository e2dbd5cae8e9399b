import invented
import polars as pl
import pytest

from rhetorica import convert, score

POSTS = invented.timelines([0.5] * 10, 30)


def test_filters_by_group_date_and_keyword():
    kept = convert(POSTS, only_groups=["NORTH"], since="2024-02-01", until="2024-03-05", keywords=["loath*"])
    wanted = POSTS.filter(
        pl.col("time").is_between(pl.lit("2024-02-01"), pl.lit("2024-03-05")),
        pl.col("text").str.contains("loathe"),
        group="north",
    )
    assert kept["id"].to_list() == wanted["id"].to_list() != []


def test_forum_sampling_as_in_the_paper(tmp_path, run):
    table = pl.DataFrame(
        {"id": ["a", "b"], "text": ["The election is near.\n\n" + "long " * 61 + "\nShort.", "Elections"]}
    )
    table.write_csv(tmp_path / "forum.csv")
    _, _, err = run(
        "convert",
        tmp_path / "forum.csv",
        "--keywords",
        "election,sandy",
        "--paragraphs",
        "--max-chars",
        300,
        "-o",
        tmp_path / "out.csv",
    )
    assert convert(tmp_path / "out.csv").select("id", "text").rows() == [
        ("a.1", "The election is near."),
        ("a.3", "Short."),
    ]
    assert "2 kept, 2 skipped" in err


@pytest.mark.parametrize(("size", "fewest", "most"), [(40, 40, 40), (0.5, 120, 180), (1000, 300, 300)])
def test_a_sample_is_seeded_and_in_order(size, fewest, most):
    ids = convert(POSTS, sample=size, seed=1)["id"]
    assert fewest <= len(ids) <= most
    assert ids.equals(POSTS.filter(pl.col("id").is_in(ids.implode()))["id"])
    assert ids.equals(convert(POSTS, sample=size, seed=1)["id"])
    assert size == 1000 or not ids.equals(convert(POSTS, sample=size, seed=2)["id"])


def test_pseudonyms_hide_names_stay_stable_and_change_no_score(tmp_path):
    text = "Thanks @Heron and u/heron, see https://example.org/heron or write to heron@example.org"
    table = pl.DataFrame(
        {"id": ["heron1", "2"], "author": ["heron", None], "text": [text, "Be kind, @heron."]}
    )
    hidden = score(table, pseudonymise=True)
    assert "heron" not in hidden.write_json().lower()
    assert hidden["author"][1] is None and hidden["text"][0].count(hidden["author"][0]) == 2
    assert hidden["care"][1] == score(table)["care"][1]
    assert convert(table[:1], pseudonymise=True)["author"][0] == hidden["author"][0]
    assert convert(table, key=tmp_path / "key")["author"][0] != hidden["author"][0]
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0
