"""The main job: posts in, a study folder out."""

import json
import platform
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from rhetorica import __version__
from rhetorica.aggregate.authors import author_table
from rhetorica.aggregate.exemplars import find_exemplars
from rhetorica.aggregate.ledger import Ledger
from rhetorica.aggregate.summary import Summary, check_period, summarise
from rhetorica.api.intake import Intake, Options
from rhetorica.bundle.manifest import is_built_in
from rhetorica.bundle.seen import add_seen_texts, seen_texts
from rhetorica.errors import InputError
from rhetorica.evaluation.audit import audit_results
from rhetorica.files import sha256, write_text
from rhetorica.progress import log
from rhetorica.readers.source import Input
from rhetorica.report.evidence import evidence_page
from rhetorica.report.study import study_report
from rhetorica.runs.coding import Coding, PostsDigest
from rhetorica.runs.study import FORMAT_VERSION, NOTES, POSTS, RUN, Study, read_posts
from rhetorica.scoring.attribution import marked_words
from rhetorica.scoring.scorer import Scorer
from rhetorica.writers.study_tables import write_study_tables
from rhetorica.writers.tables import write_table

_ACCOUNTS_SHOWN, _GROUPS_SHOWN = 100, 30
_LIBRARIES = ("numpy", "onnxruntime", "polars", "tokenizers")


def analyze(
    posts: Input, output: str | Path, *, period: str | None = None, **options: Unpack[Options]
) -> Path:
    """Write the study folder, and return its path. An audit of the same posts is applied again."""
    check_period(period)
    intake, study = Intake(posts, options), Study(output)
    scorer = intake.run.scorer()
    with study.claimed(), study.staging() as stage, Ledger(study.private) as ledger:
        digest = PostsDigest()
        write_table(
            _at_least_one(ledger.recording(digest.recording(intake.scored(study.shards))), intake),
            stage / POSTS,
        )
        add_seen_texts(stage / "private", seen_texts(scorer.folders))
        authors = author_table(ledger.by_author.parts(), scorer.manifests)
        write_table([authors.drop("evidence_rows")], stage / "private/authors.csv")
        to_review = authors.filter(verdict="review")
        del authors

        run = _run_record(intake, scorer, {**options, "period": period}, digest.hexdigest(), len(to_review))
        private_groups = [] if intake.pseudonyms else sorted(intake.tally.private_groups)
        write_text(stage / NOTES, json.dumps({"private_groups": private_groups}))
        coding = Coding(study, run["posts_sha256"])
        if not coding.folder.exists() and any(study.audit.glob("*/answers.json")):
            log.warning("Earlier coding is of other posts. It is kept in private/audit, but not applied.")
        summary = publish(stage, stage, ledger, coding, run, private_groups)
        write_text(stage / "private/evidence.html", _evidence(stage / POSTS, to_review, summary, scorer))
    return study.folder


def publish(
    stage: Path, held_in: Path, ledger: Ledger, coding: Coding, run: dict[str, Any], private_groups: list[str]
) -> Summary:
    """Write all that an audit changes. `held_in` is the folder with the scored posts."""
    coded = coding.coded_posts(read_posts(held_in / POSTS), held_in / "private")
    run["audit"] = None if coded is None else audit_results(coded, coding.answers())
    summary = summarise(
        ledger, run["model"]["labels"], set(private_groups), run["options"].get("period"), coded
    )
    run["period"] = summary.period
    write_study_tables(summary, stage)
    write_text(stage / "report.html", study_report(summary, run))
    write_text(stage / RUN, json.dumps(run, indent=2, default=str) + "\n")
    return summary


def _at_least_one(batches: Iterator[pl.DataFrame], intake: Intake) -> Iterator[pl.DataFrame]:
    yield from batches
    if not intake.statuses["ok"]:
        found = (
            ", ".join(f"{count:,} {status}" for status, count in intake.unscored().items())
            or "no posts were kept"
        )
        raise InputError(f"there is nothing to analyse ({found})", "Check the file, --text and any filters.")


def _evidence(posts: Path, to_review: pl.DataFrame, summary: Summary, scorer: Scorer) -> str:
    accounts = to_review.head(_ACCOUNTS_SHOWN)
    sizes = dict(summary.groups.select("group", "posts").unique().iter_rows())
    largest = {group: sizes[group] for group in list(summary.public_names)[:_GROUPS_SHOWN]}
    rows = [row for each in accounts["evidence_rows"].to_list() for row in each]
    exemplars = find_exemplars(read_posts(posts), largest, rows)
    marks = {
        row: marked_words(scorer, text, language)
        for row, text, language in exemplars.evidence.select("row", "text", "lang").iter_rows()
    }
    return evidence_page(accounts, len(to_review), exemplars, marks, summary.public_names)


def _run_record(
    intake: Intake, scorer: Scorer, options: dict[str, Any], posts_sha256: str, to_review: int
) -> dict[str, Any]:
    hidden, tally, model = intake.pseudonyms, intake.tally, intake.run.model
    libraries = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    unrecorded = ("key", "model", *(["only_groups", "keywords"] if hidden else []))
    return {
        "format_version": FORMAT_VERSION,
        "versions": {"rhetorica": __version__, "python": platform.python_version(), **libraries},
        "inputs": [
            {
                "file": hidden.of("file", path.name) if hidden else path.name,
                "bytes": path.stat().st_size,
                "sha256": sha256(path),
            }
            for path in intake.source.files
        ],
        "posts_sha256": posts_sha256,
        "model": {
            "name": model if is_built_in(model) else Path(model).resolve().name,
            "sha256": scorer.sha256,
            "recipes": sorted({manifest.recipe for manifest in scorer.manifests}),
            "languages": scorer.languages,
            "labels": scorer.labels,
        },
        "options": {
            name: value for name, value in options.items() if value is not None and name not in unrecorded
        },
        "rows": {
            "read": tally.read,
            "kept": tally.kept,
            "skipped": dict(tally.skipped),
            "scored": intake.statuses["ok"],
            "unscored": intake.unscored(),
            "damaged": [] if hidden else tally.damaged,
            "files_passed_over": len(tally.ignored_files),
        },
        "accounts_to_review": to_review,
    }
