import gzip
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from rhetorica import InputError, convert

ROWS = [
    ["007", "begoña", "2024-03-14 09:05:00", "jardín", "Cuesta 2,50 €; “sí”"],
    ["8", "NA", "", "", "Two\nlines"],
]
EXPECTED = [
    ("007", "begoña", datetime(2024, 3, 14, 9, 5, tzinfo=UTC), "jardín", "Cuesta 2,50 €; “sí”", False),
    ("8", "NA", None, None, "Two\nlines", False),
]


def read(tmp_path, content, name="posts.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return convert(path, **options)


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    ("above", "header"),
    [
        ("", "id author time group text"),
        ("Posts, March\r\n\r\n", "ID Autor FECHA Grupo Texto"),
        ("sep={}\r\n", "Id User Date Channel Body"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, separator, encoding, above, header):
    lines = [
        separator.join(f'"{cell}"' for cell in row) for row in [header.split(), ROWS[0], [""] * 5, ROWS[1]]
    ]
    content = above.format(separator) + "\r\n".join(lines) + "\r\n\r\n"
    assert read(tmp_path, content.encode(encoding), "export.dat").rows() == EXPECTED


def test_an_accent_far_down_the_file_decides_its_encoding(tmp_path):
    content = "id,text\n" + "1,plain words\n" * 20_000 + "2,mañana\n"
    assert read(tmp_path, gzip.compress(content.encode("cp1252")))["text"][-1] == "mañana"


@pytest.mark.parametrize(
    "value",
    [
        "2024-03-14T09:05:00Z",
        "2024-03-14T10:05:00.250+01:00",
        "2024-03-14 09:05:00 UTC",
        "2024/03/14 09:05",
        "14/03/2024 09:05",
        "14.03.24 9:05",
        "3/14/2024 9:05 AM",
        "3/14/24 9:05:00 a. m.",
        "Thu Mar 14 09:05:00 +0000 2024",
        "March 14, 2024 at 9:05 am",
        "14 Mar 2024 10:05 GMT+1",
        "14 de marzo de 2024, 9:05",
        "1710407100",
        "1710407100.0",
        "1710407100123",
        "45365.378472222",
        "20240314090500",
    ],
)
def test_date_spellings(tmp_path, value):
    assert read(tmp_path, f'time,text\n"{value}",hello\n')["time"][0] == EXPECTED[0][2]


def test_date_and_clock_in_two_columns(tmp_path):
    assert read(tmp_path, "Fecha;Hora;Texto\n14/03/2024;09:05;hola\n")["time"][0] == EXPECTED[0][2]


def test_one_late_date_settles_the_order_for_the_whole_file(tmp_path):
    posts = read(tmp_path, "time,text\n" + "03/04/2024,a\n" * 9000 + "04/25/2024,b\n")
    assert posts["time"][0].month == 3


def test_the_option_settles_an_ambiguous_order(tmp_path):
    assert read(tmp_path, "time,text\n03/04/2024,a\n", date_order="day-first")["time"][0].month == 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("time,text\n03/04/2024,a\n", "line 2.*--date-order"),
        ("time,text\n25/04/2024,a\n04/25/2024,b\n", "line 3.*not a time as day-first"),
        ("time,text\n2024-01-01,a\nyesterday,b\n", "line 3.*'yesterday' is not a time"),
        ("time,text\n10:30,a\n", "not a time"),
        ("id,body,message\n1,one thing,another\n", "'body', 'message'.*--text"),
        ("", "file is empty"),
        ("id,text\n1,a line\nthat was broken\n", "line 3.*1 cells"),
        ("id,score\n1,2\n", "no text column.*--text"),
        ('id,text\n1,fine\n2,"open\n3,more\n', "line 3.*quote"),
        ("id,text\n1,one, two\n", "line 2.*3 cells"),
        ("text,id,author\nfine,1,a\ncut sh", "line 3.*truncated"),
        ("author,text\n1.23457E+18,hello\n", "rounded"),
        ("id,text\n1,señal\n".encode() + b"2,bad \xff byte\n", "line 3.*corrupt"),
        (b"\x7fELF" + bytes(range(32)) * 9, "not a text file"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_damaged_rows_are_stepped_over_counted_and_listed(tmp_path, run):
    (tmp_path / "in.csv").write_text('id,text\n1,fine\n2,"open\n3,kept\n4,too,many\n5,kept too\n')
    status, out, err = run("convert", tmp_path / "in.csv", "--skip-damaged")
    assert status == 0 and [line[0] for line in out.splitlines()[1:]] == ["1", "3", "5"]
    assert "Read 5 rows: 3 kept, 2 skipped (2 damaged)" in err and "line 3" in err and "line 5" in err


def test_plain_text_is_a_post_a_line_even_with_commas_and_header_words(tmp_path):
    lines = ['Well, "yes', "no, comment", "text"]
    assert read(tmp_path, "\n".join(lines), "posts.txt")["text"].to_list() == lines


def test_spaces_after_separators_are_dropped_only_if_the_header_has_them(tmp_path):
    assert read(tmp_path, 'id, text\n1, "One, two"\n')["text"][0] == "One, two"
    assert read(tmp_path, "id,text\n1, as typed\n")["text"][0] == " as typed"


def test_a_missing_cell_is_an_empty_post(tmp_path):
    assert read(tmp_path, "id,text\n1,hello\n2\n3,\n")["text"].to_list() == ["hello", "", ""]


def test_a_table_of_submissions_keeps_its_titles(tmp_path):
    posts = read(tmp_path, "title,selftext,date\nHeading,Body,2024-03-14 09:05\n")
    assert posts.select("text", "time").rows() == [("Heading\n\nBody", EXPECTED[0][2])]


def test_a_lone_text_column_keeps_its_commas(tmp_path):
    assert read(tmp_path, 'Text\nOne, two\n"Three, four"\n')["text"].to_list() == ["One, two", "Three, four"]


def test_an_unknown_header_is_found_by_its_prose(tmp_path):
    assert read(tmp_path, "id,said\n1,We went down to the river today\n")["text"][0].startswith("We went")


def test_every_sheet_of_posts_in_a_workbook_is_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "posts.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Collected in March")
        for number in (1, 2):
            sheet = book.add_worksheet()
            sheet.write(0, 0, "A title")
            sheet.write_row(2, 0, ["ID", "Date", "Text"])
            sheet.write_row(3, 0, [number, datetime(2024, 3, 14, 9, 5), 2024])
    assert convert(tmp_path / "posts.xlsx").select("id", "time", "text").rows() == [
        (number, EXPECTED[0][2], "2024") for number in "12"
    ]


def test_frames_keep_their_order_and_missing_text_is_an_empty_post():
    table = pd.DataFrame(
        {"Text": ["b", float("nan"), 7, pd.NA], "id": [3.0, 1.0, None, 2.0]}, index=[9, 2, 5, 0]
    )
    assert convert(table).select("id", "text").rows() == [("3", "b"), ("1", ""), (None, "7"), ("2", "")]
    assert convert(pl.DataFrame({"body": ["a", None]}))["text"].to_list() == ["a", ""]
    assert convert(["a", None, float("nan")])["text"].to_list() == ["a", "", ""]
    assert convert([]).is_empty()


def test_file_names_in_a_list_are_neither_opened_nor_scored(example):
    with pytest.raises(InputError, match="pathlib.Path"):
        convert([str(example)])


def test_a_folder_is_read_in_name_order_without_its_notes(tmp_path):
    for name, content in {
        "b.csv": "text\nsecond\n",
        "a.jsonl": '{"text": "first"}\n',
        "README.txt": "Notes",
    }.items():
        (tmp_path / name).write_text(content)
    assert convert(tmp_path)["text"].to_list() == ["first", "second"]
