import csv
from datetime import UTC, datetime

import openpyxl
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rhetorica import InputError, convert
from rhetorica.schema import POST

awkward = st.sampled_from(
    ["=1+1", "'=", "+", "-5", "@a", '"', ",", "\n", "\r", "\t", " ", "NA", "<r>x</r>", "_x000D_", "\u2028"]
)
texts = st.lists(
    awkward | st.text(st.characters(exclude_categories=("Cs", "Cc", "Cn")), max_size=8), max_size=4
).map("".join)
names = st.none() | st.from_regex(r"[-@=]?[0-9a-zñ]{1,19}", fullmatch=True)
times = st.none() | st.integers(10**9, 2 * 10**9).map(lambda seconds: datetime.fromtimestamp(seconds, UTC))
posts = st.lists(st.tuples(names, names, times, names, texts, st.booleans()), min_size=1, max_size=5)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".jsonl.gz", ".parquet", ".xlsx"])
@given(rows=posts)
@example(
    rows=[
        ("1234567890123456789", "007", None, None, text, False)
        for text in ("<r>x</r>", "_x000D_", "a\r\nb", "", "'=")
    ]
)
def test_posts_come_back_as_they_were_written(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.mktemp("round") / f"posts{suffix}"
    convert(pl.DataFrame(rows, POST, orient="row"), path)
    assert convert(path).rows() == rows


def test_no_cell_would_run_in_a_spreadsheet(tmp_path):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"]
    table = pl.DataFrame({"id": "1234567890123456789", "author": "=A1", "text": formulas})
    convert(table, tmp_path / "posts.csv")
    convert(table, tmp_path / "posts.xlsx")
    with (tmp_path / "posts.csv").open() as file:
        assert [(row["author"], row["text"]) for row in csv.DictReader(file)] == [
            ("'=A1", f"'{text}") for text in formulas
        ]
    rows = list(openpyxl.load_workbook(tmp_path / "posts.xlsx").active.iter_rows(min_row=2))
    assert {cell.data_type for row in rows for cell in (row[0], row[1], row[4])} == {"s"}
    assert [row[4].value for row in rows] == formulas


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "posts.xlsx").write_text("earlier")
    with pytest.raises(InputError, match="32,767"):
        convert(["a" * 40_000], tmp_path / "posts.xlsx")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("posts.xlsx", "earlier")]


def test_an_input_is_never_overwritten(tmp_path):
    (tmp_path / "posts.csv").write_text("text,other\nhello,kept\n")
    with pytest.raises(InputError, match="also an input"):
        convert(tmp_path / "posts.csv", tmp_path / "posts.csv")
