"""Scoring a stream of posts in shards: in order, each text once, and resumably."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

import polars as pl

from rhetorica.files import whole_file
from rhetorica.progress import log
from rhetorica.readers.context import BATCH_CHARACTERS
from rhetorica.runs.executors import RunOptions, open_executor
from rhetorica.schema import SCORED_POST

SHARD_ROWS = 4096
# A text is not scored again while it is in one of this many latest shards.
_REMEMBERED_SHARDS = 64
_SHARDS_WORTH_PROCESSES = 12


def in_shards(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held: list[pl.DataFrame] = []
    rows = size = 0
    for batch in batches:
        held.append(batch)
        rows, size = rows + len(batch), size + int(batch["text"].str.len_bytes().sum())
        if rows >= SHARD_ROWS or size >= BATCH_CHARACTERS:
            shards = list(pl.concat(held, rechunk=True).iter_slices(SHARD_ROWS))
            held = [shards.pop()] if len(shards) > 1 and len(shards[-1]) < SHARD_ROWS else []
            rows, size = sum(map(len, held)), 0
            yield from shards
    if rows:
        yield pl.concat(held, rechunk=True)


def _shard_file(folder: Path, fingerprint: str, texts: pl.Series) -> Path:
    """Named after all that decides its content, so a changed input or model cannot match it."""
    digest = hashlib.sha256(fingerprint.encode() + texts.str.len_bytes().to_numpy().tobytes())
    digest.update(texts.str.join("").item().encode())
    return folder / f"{digest.hexdigest()[:32]}.parquet"


def _finished(file: Path) -> pl.DataFrame | None:
    try:
        return pl.read_parquet(file.read_bytes())
    except (OSError, pl.exceptions.PolarsError):
        return None


def _keep(file: Path, result: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    scores = result()
    with whole_file(file) as temporary, temporary.open("wb") as sink:
        scores.write_parquet(sink, compression="lz4", statistics=False)
    return scores


def scored_shards(
    batches: Iterable[pl.DataFrame], options: RunOptions, folder: Path | None
) -> Iterator[pl.DataFrame]:
    """Scored posts. Finished shards are kept in `folder`, where a later run finds them."""
    fingerprint = options.scorer().fingerprint
    shards = in_shards(batches)
    first = deque(islice(shards, _SHARDS_WORTH_PROCESSES))
    if len(first) <= 1:
        folder = None
    large = len(first) == _SHARDS_WORTH_PROCESSES
    asked: deque[pl.Series] = deque(maxlen=_REMEMBERED_SHARDS)
    answered: deque[pl.DataFrame] = deque(maxlen=_REMEMBERED_SHARDS + 1)
    waiting: deque[tuple[pl.DataFrame, pl.Series, Callable[[], pl.DataFrame]]] = deque()
    resumed = 0

    def collect() -> pl.DataFrame:
        posts, keys, result = waiting.popleft()
        scores = result()
        answered.append(scores.with_columns(keys).rechunk())
        if len(keys) == len(posts):
            return posts.drop("key").hstack(scores)
        known = pl.concat(answered)
        known = known[known["key"].is_in(posts["key"].implode()).arg_true()].unique("key")
        return posts.join(known, on="key", how="left", maintain_order="left").select(*SCORED_POST)

    with open_executor(options, large) as executor:
        for posts in chain((first.popleft() for _ in range(len(first))), shards):
            posts = posts.with_columns(key=posts["text"].hash())
            new = posts["key"].is_first_distinct()
            if asked:
                recent = pl.concat(asked, rechunk=True)
                new &= ~posts["key"].is_in(recent.filter(recent.is_in(posts["key"].implode())).implode())
            texts, keys = posts["text"].filter(new), posts["key"].filter(new)
            asked.append(keys)
            file = _shard_file(folder, fingerprint, texts) if folder else None
            if file and (done := _finished(file)) is not None:
                resumed += len(done)
                waiting.append((posts, keys, done.clone))
            else:
                result = executor.start(texts)
                waiting.append((posts, keys, partial(_keep, file, result) if file else result))
            if len(waiting) >= executor.shards_in_flight:
                yield collect()
        while waiting:
            yield collect()
    if resumed:
        log.info("Resumed: %s texts were already scored by an earlier run.", f"{resumed:,}")
