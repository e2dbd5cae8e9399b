"""The little that author and group tables need to know of each scored post."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import polars as pl

from rhetorica.aggregate.buckets import Buckets
from rhetorica.schema import AUDITED, LABELS
from rhetorica.text.cleaning import LINK, MENTION

NO_GROUP = "(no group)"
_BITS = {label: 1 << place for place, label in enumerate(LABELS)}


def flagged(label: str) -> pl.Expr:
    return (pl.col("flags") & _BITS[label]) > 0


class Ledger:
    """Rows gathered by author (a post with none stands alone), and by wording."""

    def __init__(self, scratch: Path | None = None, keep_text: bool = False) -> None:
        self.by_author, self.by_wording = Buckets(scratch), Buckets(scratch)
        self._rows = 0
        self.days: Counter[int] = Counter()
        self._keep = ["text"] if keep_text else []

    def recording(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for posts in batches:
            self.add(posts)
            yield posts

    def add(self, posts: pl.DataFrame) -> None:
        row = pl.int_range(pl.len(), dtype=pl.Int64) + self._rows
        self._rows += len(posts)
        bits = pl.col("labels").list.eval(pl.element().replace_strict(_BITS, return_dtype=pl.UInt32))
        wording = pl.col("text").str.replace_all(f"{LINK}|{MENTION}", "").str.strip_chars().str.to_lowercase()
        rows = posts.select(
            "author",
            "lang",
            "repost",
            *self._keep,
            pl.col(AUDITED).cast(pl.Float32),
            row=row,
            key=pl.when(pl.col("author").is_null()).then(row.hash()).otherwise(pl.col("author").hash()),
            group=pl.col("group").fill_null(NO_GROUP),
            day=pl.col("time").dt.date(),
            ok=pl.col("status") == "ok",
            flags=bits.list.sum().fill_null(0),
            wording=wording.hash(),
            id=pl.when(pl.col("labels").list.contains("hate")).then("id"),
        )
        scored = rows.filter("ok")
        self.by_author.add(rows)
        self.by_wording.add(scored.select("group", "flags", key="wording"))
        self.days.update(dict(scored["day"].to_physical().drop_nulls().value_counts().iter_rows()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.by_author.close()
        self.by_wording.close()
