"""Input past a stated limit is refused under a cap on memory and processor time."""

import gzip
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

pytest.importorskip("resource", reason="caps need POSIX")
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from rhetorica.cli.main import main
sys.exit(main(["convert", sys.argv[1]]))
"""


def refusal(path):
    done = subprocess.run([sys.executable, "-c", CAPPED, path], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("opening", "filling"),
    [
        (b'text\n"', b"a" * 1023 + b"\n"),
        (b"text\n", b"a"),
        (b'{"text": "a"}\n{"text": "', b"a"),
        (b'[{"text": "', b"a"),
    ],
    ids=["open quote", "csv line", "json line", "json document"],
)
def test_an_endless_record(tmp_path, opening, filling):
    megabytes = gzip.compress(filling * (2**24 // len(filling)))
    (tmp_path / "posts.csv.gz").write_bytes(gzip.compress(opening) + megabytes * 250)
    assert "32 MiB" in refusal(tmp_path / "posts.csv.gz")


@pytest.mark.parametrize("depth", [150, 200_000])
@pytest.mark.parametrize("layout", ['{{"text": "a", "x": {}}}\n', '[{{"text": "a", "x": {}}}]'])
def test_deep_nesting(tmp_path, layout, depth):
    (tmp_path / "posts.json").write_text(layout.format("[" * depth + "]" * depth))
    assert "100 levels" in refusal(tmp_path / "posts.json")


def workbook_with(tmp_path, member, chunks):
    with xlsxwriter.Workbook(tmp_path / "plain.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", "hello"])
    with (
        zipfile.ZipFile(tmp_path / "plain.xlsx") as plain,
        zipfile.ZipFile(tmp_path / "posts.xlsx", "w", 8, compresslevel=1) as changed,
    ):
        for name in set(plain.namelist()) - {member}:
            changed.writestr(name, plain.read(name))
        with changed.open(member, "w") as file:
            file.writelines(chunks)
    return tmp_path / "posts.xlsx"


def test_a_workbook_that_unpacks_too_far(tmp_path):
    assert "1 GiB" in refusal(workbook_with(tmp_path, "xl/sharedStrings.xml", [b" " * 2**24] * 65))


@pytest.mark.parametrize("member", ["xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"])
def test_a_workbook_with_entities(tmp_path, member):
    content = b'<!DOCTYPE x [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><sst><si><t>&b;</t></si></sst>'
    assert "entities" in refusal(workbook_with(tmp_path, member, [content]))
