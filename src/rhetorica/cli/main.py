"""Arguments in, results and errors out."""

import json
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import rhetorica
from rhetorica.cli.arguments import build_parser
from rhetorica.errors import InputError

_TABLE_COMMANDS = ("score", "profile", "convert", "features")


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(build_parser().parse_args(arguments))
    _set_up(options.pop("quiet", False), options.get("workers"))
    try:
        with tempfile.TemporaryDirectory(prefix="rhetorica-") as scratch:
            _run(options.pop("command"), options, Path(scratch))
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"rhetorica: {error if isinstance(error, InputError) else _explained(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("rhetorica: stopped. The same command carries on from any finished work.", file=sys.stderr)
        return 130
    return 0


def _explained(error: OSError) -> InputError:
    full = "space" in str(error).lower()
    remedy = (
        "Free some space; the same command then carries on."
        if full
        else "Check the name and its permissions."
    )
    return InputError(error.strerror or str(error), remedy, error.filename)


def _set_up(quiet: bool, workers: int | None) -> None:
    log = logging.getLogger("rhetorica")
    log.handlers, log.propagate = [logging.StreamHandler(sys.stderr)], False
    log.setLevel(logging.ERROR if quiet else logging.INFO)
    # Rhetorica spreads work over the cores itself.
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    if workers and workers > 0 and "polars" not in sys.modules:
        os.environ.setdefault("POLARS_MAX_THREADS", str(workers))


def _run(command: str, options: dict[str, Any], scratch: Path) -> None:
    as_json = options.pop("json", False)
    if "posts" in options:
        options["posts"] = [
            _standard_input(scratch) if name == "-" else Path(name) for name in options["posts"]
        ]
    if command in _TABLE_COMMANDS and options.get("output", "-") == "-":
        # Through a file, so that a late error leaves no half of a table on standard output.
        table = options["output"] = scratch / "table.csv"
        getattr(rhetorica, command)(**options)
        with table.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
        return
    step = options.pop("step", None)
    verb = getattr(rhetorica, command)
    result = (getattr(verb, step) if step else verb)(**options)
    if as_json:
        print(json.dumps(result, indent=2))
    elif text := _readable(step or command, result):
        print(text)


def _standard_input(scratch: Path) -> Path:
    path = scratch / "stdin"
    with path.open("ab") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
    return path


def _readable(command: str, result: Any) -> str | None:
    if command == "analyze":
        return str(result / "report.html")
    if command not in ("evaluate", "agreement", "apply", "train"):
        return None
    from rhetorica.report import terminal

    match command:
        case "evaluate":
            return terminal.evaluation_text(result)
        case "agreement":
            return terminal.records_text([{"variable": name, **figures} for name, figures in result.items()])
        case "apply":
            return terminal.audit_text(result)
    return "\n\n".join(f"{title}\n{terminal.records_text(rows)}" for title, rows in result.items() if rows)
