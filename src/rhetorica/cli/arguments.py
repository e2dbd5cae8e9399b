"""The command line's grammar. An option that is not given is not passed, so defaults live in the API."""

from argparse import SUPPRESS, ArgumentParser
from typing import Any

from rhetorica import __version__

RECIPES = ("lexicon", "word2vec-lstm", "bert-lstm", "encoder", "fast", "cervero", "spreader")
_MODEL = "default, fast, or a model folder (default: default)"


def _commas(value: str) -> list[str]:
    return [part.strip() for part in value.split(",") if part.strip()]


def _command(commands: Any, name: str, summary: str) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(
        name, help=summary, description=summary, argument_default=SUPPRESS
    )
    parser.add_argument(
        "-q", "--quiet", action="store_true", help="print no progress or messages, only errors"
    )
    return parser


def _reading(parser: ArgumentParser) -> None:
    parser.add_argument(
        "posts", nargs="+", metavar="INPUT", help="files or folders of posts; - is standard input"
    )
    add = parser.add_argument_group("reading").add_argument
    for role in ("text", "author", "time", "group", "id"):
        add(f"--{role}", metavar="COLUMN", help=f"the {role} column, if it is not found by itself")
    add("--date-order", choices=("day-first", "month-first"), help="how to read dates such as 03/04/2024")
    add("--skip-damaged", action="store_true", help="step over damaged records; they are counted and listed")
    add("--pseudonymise", action="store_true", help="replace authors, ids, mentions and links")
    add("--key", metavar="FILE", help="pseudonymise with this key, which is made if missing")
    add = parser.add_argument_group("choosing posts").add_argument
    add(
        "--only-group",
        dest="only_groups",
        action="append",
        metavar="NAME",
        help="keep this group; may be repeated",
    )
    add("--since", metavar="DATE", help="keep posts from this day on (2024-03-01)")
    add("--until", metavar="DATE", help="keep posts up to and including this day")
    add(
        "--keywords", type=_commas, action="extend", metavar="A,B*", help="keep posts with any of these words"
    )
    add("--paragraphs", action="store_true", help="make each paragraph a post")
    add("--max-chars", type=int, metavar="N", help="keep posts of under N characters")
    add("--sample", type=float, metavar="N", help="keep N random posts, or this share if N is below 1")
    add("--seed", type=int, help="for --sample (default: 0)")


def _scoring(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("scoring").add_argument
    add("--model", metavar="NAME|DIR", help=_MODEL)
    add("--workers", type=int, metavar="N", help="cores to use (default: all that are allowed)")
    add("--scheduler", metavar="ADDRESS", help="score on this Dask cluster")
    add("--device", choices=("cpu", "cuda"), help="default: cpu")


def _table_output(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help=".csv, .jsonl, .parquet or .xlsx (default: CSV on standard output)",
    )


def _dictionaries(add: Any) -> None:
    add(
        "--liwc",
        metavar="FILE",
        help="a .dic or .dicx for `psycholinguistic`, in place of the built-in lists",
    )
    add("--nrc", metavar="FILE", help="an NRC lexicon for `emotion`, in place of the built-in lists")
    add("--vectors", metavar="FILE", help="word vectors in word2vec's binary or text format")


def _training(parser: ArgumentParser) -> None:
    add: Any = parser.add_argument
    add("recipe", choices=RECIPES, metavar="RECIPE", help=", ".join(RECIPES))
    add(
        "files", nargs="+", metavar="TRAIN", help="labelled posts; for cervero and spreader, labelled authors"
    )
    add("-o", "--output", required=True, metavar="DIR", help="the model folder to write")
    add("--dev", nargs="+", action="extend", metavar="FILE", help="rows to tune on (default: 15%% of TRAIN)")
    add(
        "--test",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="rows to keep out of training and then report on",
    )
    add("--runs", type=int, metavar="N", help="train N seeds, report mean and SD, and keep the first")
    add("--seed", type=int, help="default: 0")
    add("--text", metavar="COLUMN", help="the text column")
    add("--label", metavar="COLUMN", help="the label column")
    add(
        "--languages",
        type=_commas,
        metavar="en,es",
        help="the languages the model will score (default: those of TRAIN)",
    )
    add("--terms", metavar="FILE", help="who labelled each corpus and its terms, for the manifest")
    add("--json", action="store_true", help="print the results as JSON")
    add = parser.add_argument_group("neural recipes").add_argument
    add("--encoder", metavar="NAME|DIR", help="a Hugging Face encoder, or a Rhetorica model to start from")
    add("--epochs", type=int)
    add("--learning-rate", type=float)
    add("--batch-size", type=int)
    add("--teacher", action="append", metavar="NAME|DIR", help="a model that supplies the labels a row lacks")
    add("--layers", type=int, help="encoder: keep this many layers")
    add("--vocabulary", type=int, metavar="N", help="encoder, fast: keep this many tokens")
    add(
        "--freeze-embeddings",
        action="store_true",
        help="encoder: keeps a multilingual model's languages aligned",
    )
    add(
        "--patience",
        type=int,
        metavar="N",
        help="LSTMs: stop after N epochs with no gain on dev; 0 never stops",
    )
    add("--knowledge", metavar="FILE", help="LSTMs: a table of title, aliases and abstract")
    add(
        "--lexicon",
        metavar="FILE",
        help="a moral .dic or eMFD's table, for `lexicon` or as LSTM side features",
    )
    add = parser.add_argument_group("author recipes").add_argument
    add("--truth", metavar="FILE", help="the authors' labels (default: truth.txt in the folder)")
    add("--author", metavar="COLUMN", help="the author column")
    add("--model", metavar="NAME|DIR", help="spreader: the post model whose scores it uses")
    add("--search", choices=("quick", "full"), help="cervero: how much of the grid to try (default: quick)")
    add("--folds", type=int, help="cross-validation folds (default: 10)")
    add(
        "--nested",
        type=int,
        metavar="N",
        help="also estimate accuracy by N repeats of nested cross-validation",
    )
    _dictionaries(add)


def _evaluating(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "test",
        nargs="+",
        metavar="TEST",
        help="labelled posts, or folders of labelled authors; the first is in-domain",
    )
    add("--model", metavar="NAME|DIR", help=_MODEL)
    add("--compare", metavar="NAME|DIR", help="a second model, for a paired test")
    add("--gold", choices=("majority", "any"), help="how coders' votes become labels (default: majority)")
    add("--by", metavar="COLUMN", help="break results down by this column")
    add("--text", metavar="COLUMN", help="the text column")
    add("--label", metavar="COLUMN", help="the label column")
    add("--resamples", type=int, metavar="N", help="bootstrap resamples (default: 500)")
    add("--seed", type=int, help="default: 0")
    add("--json", action="store_true", help="print JSON")
    add("-o", "--output", metavar="FILE", help="also write an .html page with plots, or .json")


def _auditing(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True, metavar="STEP")
    add = _command(steps, "sample", "Draw posts for people to code.").add_argument
    add("study", metavar="DIR")
    add("--size", type=int, metavar="N", help="default: 300")
    add("--seed", type=int, help="default: 0")
    add("-o", "--output", required=True, metavar="SHEET", help="the .xlsx or .csv sheet to write")
    add = _command(steps, "apply", "Correct the study by the coded sheets.").add_argument
    add("study", metavar="DIR")
    add("sheets", nargs="*", metavar="SHEET", help="one a coder; none uses the answers already kept")
    add("--json", action="store_true", help="print JSON")


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="rhetorica", description="Moral foundations and hate in exports of posts, offline."
    )
    parser.add_argument("--version", action="version", version=f"rhetorica {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    analyze = _command(commands, "analyze", "Write a study: a report, tables, and the accounts to review.")
    analyze.add_argument("-o", "--output", required=True, metavar="DIR", help="the study folder")
    analyze.add_argument(
        "--period", choices=("day", "week", "month", "year"), help="for trends (default: by the span)"
    )
    score = _command(commands, "score", "Score each post.")
    profile = _command(commands, "profile", "Rank authors for review.")
    profile.add_argument("--pan-output", metavar="DIR", help="also write PAN's XML answers")
    convert = _command(commands, "convert", "Write the posts as they were read.")
    features = _command(commands, "features", "Count style, word-list and personality features.")
    features.add_argument(
        "--set", metavar="A,B", help="of style, emotion, psycholinguistic, personality, moral (default: all)"
    )
    features.add_argument("--by", choices=("author", "post"), help="default: author, where posts have one")
    features.add_argument("--language", choices=("en", "es"), help="default: found for each author or post")
    features.add_argument("--moral-dictionary", metavar="FILE", help="a .dic or eMFD's table for `moral`")
    _dictionaries(features.add_argument)
    for each in (score, profile, convert, features):
        _table_output(each)
    for each in (analyze, score, profile, convert, features):
        _reading(each)
    for each in (analyze, score, profile):
        _scoring(each)

    _training(_command(commands, "train", "Train a model."))
    _evaluating(_command(commands, "evaluate", "Measure a model on labelled data."))
    add = _command(commands, "agreement", "Measure agreement between coders.").add_argument
    add("files", nargs="+", metavar="FILE", help="a file a coder, or one file with them all")
    add("--json", action="store_true", help="print JSON")
    _auditing(_command(commands, "audit", "Validate a study on its own posts."))
    add = _command(commands, "serve", "Serve the local page and JSON API.").add_argument
    add("study", nargs="?", metavar="DIR", help="a study to show and to code")
    add("--host", help="default: 127.0.0.1; any other address needs a token")
    add("--port", type=int, help="default: 8765")
    add("--token", help="default: $RHETORICA_TOKEN")
    add("--model", metavar="NAME|DIR", help=_MODEL)
    return parser
