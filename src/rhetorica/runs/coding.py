"""A study's audit samples and people's answers. Nothing here is ever deleted."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from rhetorica.aggregate.ledger import NO_GROUP
from rhetorica.aggregate.validated import answer_of
from rhetorica.bundle.seen import seen_texts
from rhetorica.files import sha256, whole_file, write_text
from rhetorica.memory import detached
from rhetorica.progress import log
from rhetorica.runs.study import Study
from rhetorica.schema import AUDITED
from rhetorica.text.fingerprints import is_among

# coder -> a post's row -> label -> 0 or 1
Answers = dict[str, dict[str, dict[str, int]]]


class Coding:
    """The audit of one set of posts. Other posts, analysed into the same folder, get their own."""

    def __init__(self, study: Study, posts_sha256: str | None = None) -> None:
        self._study = study
        self.folder = study.audit / (posts_sha256 or study.run()["posts_sha256"])[:16]
        self._answers = self.folder / "answers.json"

    def samples(self) -> list[pl.DataFrame]:
        """Oldest first. Each has `row`, `id` (unique, as on the sheet), `text` and `weight`."""
        return [pl.read_parquet(path.read_bytes()) for path in sorted(self.folder.glob("sample-*.parquet"))]

    def add_sample(self, sample: pl.DataFrame) -> pl.DataFrame:
        earlier = self.samples()
        known = pl.concat([each.select("row", "id") for each in (*earlier, sample)]).unique(
            "row", keep="first", maintain_order=True
        )
        # Telegram's ids repeat from chat to chat.
        name = pl.when(pl.col("id").is_first_distinct()).then("id").otherwise(pl.format("{}#{}", "id", "row"))
        sample = sample.select("row", "text", "weight").join(
            known.with_columns(name), on="row", maintain_order="left"
        )
        if not (earlier and earlier[-1].equals(sample)):
            with whole_file(self.folder / f"sample-{len(earlier) + 1:04}.parquet") as path:
                sample.write_parquet(path)
            self._study.keep_private()
        return sample

    def answers(self) -> Answers:
        return dict(json.loads(self._answers.read_text("utf-8"))) if self._answers.exists() else {}

    def record(self, new: Answers) -> None:
        """A blank never erases an earlier answer."""
        answers = self.answers()
        for coder, rows in new.items():
            for row, given in rows.items():
                answers.setdefault(coder, {}).setdefault(row, {}).update(given)
        write_text(self._answers, json.dumps(answers))
        self._answers.chmod(0o600)

    def archive(self, sheet: Path) -> None:
        with whole_file(self.folder / "sheets" / f"{sha256(sheet)[:8]}-{sheet.name}") as path:
            shutil.copyfile(sheet, path)

    def coded_posts(self, posts: Iterator[pl.DataFrame], seen_in: Path) -> pl.DataFrame | None:
        """The sample's posts with their scores, weights, and the share of coders who said yes."""
        answers = self.answers()
        votes = pl.DataFrame(
            [{"row": int(row), **given} for rows in answers.values() for row, given in rows.items() if given],
            {"row": pl.Int64, **dict.fromkeys(AUDITED, pl.Float64)},
        )
        if votes.is_empty():
            return None
        means = votes.group_by("row").agg(pl.col(label).mean().alias(answer_of(label)) for label in AUDITED)
        coded_rows = means["row"].implode()
        # Weights belong to one draw, so the draw with the most coded posts is used.
        sample = max(self.samples(), key=lambda each: (each["row"].is_in(coded_rows).sum(), -len(each)))
        coded = sample.select("row", "weight").join(means, on="row")
        if len(coded) < len(means):
            log.warning(
                "%d coded posts belong to another sample. They are kept, but not used.",
                len(means) - len(coded),
            )
        coded = pl.concat(detached(batch.join(coded, on="row")) for batch in posts).sort("row")
        trained = is_among(coded["text"], seen_texts([seen_in]))
        if trained.any():
            log.warning(
                "%d coded posts were used to train this model, so they do not validate it.", trained.sum()
            )
        coded = coded.filter(~trained).with_columns(
            pl.col("group").fill_null(NO_GROUP),
            day=pl.col("time").dt.date(),
            key=pl.col("author").fill_null("\0" + pl.col("row").cast(pl.String)).rank("dense"),
        )
        return coded if len(coded) else None


class PostsDigest:
    """Identifies a study's posts, whatever model scored them and however they were batched."""

    def __init__(self) -> None:
        self._digest = hashlib.sha256()

    def recording(self, batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for posts in batches:
            self._digest.update((posts["text"] + "\0").str.join("").item().encode())
            yield posts

    def hexdigest(self) -> str:
        return self._digest.hexdigest()
