import importlib.util
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rhetorica
from rhetorica.cli.arguments import RECIPES, build_parser
from rhetorica.models.loading import AUTHOR_RECIPES, POST_RECIPES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def python(code, **options):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, **options
    ).stdout


def test_help_loads_nothing_heavy():
    loaded = python(
        "import sys, rhetorica.cli.main as m; m.build_parser().format_help(); print(*sys.modules)"
    ).split()
    assert not {"numpy", "polars", "onnxruntime", "tokenizers"} & set(loaded)


def test_the_main_job_needs_no_pytorch_and_no_network(example, tmp_path):
    code = f"""
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
sys.modules.update(dict.fromkeys(["torch", "transformers", "onnx", "fastapi", "distributed", "pandas"]))
import rhetorica
print(rhetorica.analyze({str(example)!r}, "study"))
"""
    assert (tmp_path / python(code, cwd=tmp_path).strip() / "report.html").exists()


def test_standard_input_to_standard_output():
    out = python("from rhetorica.cli.main import main; main(['score', '-'])", input="Be kind to them.\n")
    header, row = out.splitlines()
    assert header.startswith("id,author,time,group,text,repost,lang,status,care,") and row.startswith(
        "stdin:1,"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score missing.csv", "no such file"),
        ("score EXAMPLE -o out.doc", ".csv, .jsonl"),
        ("score EXAMPLE --model nowhere", "no model 'nowhere'"),
        ("score EXAMPLE --text words", "no column 'words'"),
        ("score EXAMPLE --since 3/4/2024", "not a date"),
        ("score EXAMPLE --workers 0", "1 or more"),
        ("features EXAMPLE --set mood", "Choose from style"),
        ("features EXAMPLE --liwc missing.dic", "missing.dic"),
        ("evaluate EXAMPLE", "--label"),
        ("train lexicon EXAMPLE -o model --epochs 3", "takes no --epochs"),
        ("audit sample . -o sheet.csv", "not a finished study"),
    ],
)
def test_mistakes_exit_2_with_a_remedy(run, example, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, out, err = run(*(example if word == "EXAMPLE" else word for word in arguments.split()))
    assert (status, out) == (2, "") and message in err and list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("extra", "arguments"),
    [("train", "train encoder a -o b"), ("serve", "serve"), ("cluster", "score EXAMPLE --scheduler x")],
)
def test_a_missing_extra_names_its_install_command(run, example, monkeypatch, extra, arguments):
    rhetorica.score(["warm up"])
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util,
        "find_spec",
        lambda name, *rest: None if name in ("torch", "fastapi", "distributed") else find(name, *rest),
    )
    assert (
        f'pip install ".[{extra}]"'
        in run(*(example if word == "EXAMPLE" else word for word in arguments.split()))[2]
    )


def parsers(parser):
    yield parser
    for action in parser._actions:
        for child in action.choices.values() if isinstance(action.choices, dict) else ():
            yield from parsers(child)


def test_every_command_and_option_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    for parser in parsers(build_parser()):
        options = [
            name for action in parser._actions for name in action.option_strings if name.startswith("--")
        ]
        assert [name for name in (parser.prog, *options) if name not in manual] == []
    assert set(RECIPES) == {*POST_RECIPES, *AUTHOR_RECIPES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_in_the_docs(page, example, tmp_path, monkeypatch, run):
    """`python` and `console` blocks are run on the example posts; `sh` blocks need other files, and are parsed."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(example, "posts.csv")
    for kind, block in re.findall(r"```(python|console|sh)\n(.*?)```", page.read_text(), re.S):
        if kind == "python":
            exec(block, {"rhetorica": rhetorica})
        for line in re.findall(r"(?m)^(?:\$ )?rhetorica (.*)", block.replace("\\\n", " ")):
            arguments = shlex.split(line, comments=True)
            assert build_parser().parse_args(arguments).command and (
                kind == "sh" or run(*arguments)[0] == 0
            ), line
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / target).exists(), target
