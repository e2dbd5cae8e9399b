"""Where a shard is scored: in this process, in local processes, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from rhetorica.bundle.manifest import is_built_in
from rhetorica.cores import allowed_cores
from rhetorica.errors import InputError, require_extra
from rhetorica.scoring.scorer import Scorer, load_scorer

_ONE_THREAD = {
    **dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    "TOKENIZERS_PARALLELISM": "false",
}
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class RunOptions:
    model: str | Path = "default"
    device: str = "cpu"
    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError(f"{self.workers} is not a number of workers", "Give 1 or more.")

    def scorer(self) -> Scorer:
        return load_scorer(self.model, self.device)


@dataclass(frozen=True)
class Executor:
    """`start` sets a shard going, and returns what to call for its scores."""

    start: Callable[[pl.Series], Callable[[], pl.DataFrame]]
    shards_in_flight: int


def _checked_scorer(model: str, device: str, fingerprint: str) -> Scorer:
    scorer = load_scorer(model, device)
    if scorer.fingerprint != fingerprint:
        remedy = "Give every worker the same Rhetorica version and the same model folder."
        raise InputError(f"a worker has a different model or version than this run ({model})", remedy)
    return scorer


def _check_worker(model: str, device: str, fingerprint: str) -> None:
    _checked_scorer(model, device, fingerprint)


def score_shard(model: str, device: str, fingerprint: str, texts: pl.Series) -> pl.DataFrame:
    return _checked_scorer(model, device, fingerprint).scores(texts, threads=1)


def _end_with(parent: int) -> None:
    """A worker leaves Ctrl-C to the parent, and does not outlive it even after `kill -9`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def open_executor(options: RunOptions, large: bool) -> Iterator[Executor]:
    """Processes take a second to start, so a small job runs in threads instead."""
    scorer = options.scorer()
    # A built-in model goes by name, since each machine installs it in its own place.
    model = str(options.model if is_built_in(options.model) else Path(options.model).absolute())
    job = model, options.device, scorer.fingerprint
    workers = options.workers or allowed_cores()
    if options.scheduler:
        with _cluster(options.scheduler, job) as executor:
            yield executor
    elif workers == 1 or not large:
        yield Executor(lambda texts: partial(scorer.scores, texts, workers), 1)
    else:
        from loky import ProcessPoolExecutor

        pool = ProcessPoolExecutor(workers, initializer=_end_with, initargs=(os.getpid(),), env=_ONE_THREAD)
        try:
            yield Executor(lambda texts: pool.submit(score_shard, *job, texts).result, 2 * workers + 1)
        finally:
            pool.shutdown(kill_workers=True)


@contextmanager
def _cluster(address: str, job: tuple[str, str, str]) -> Iterator[Executor]:
    require_extra("cluster", "distributed")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error})", "Start `dask scheduler`."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"the scheduler at {address} has no workers", "Start `dask worker`.") from None
        client.run(_check_worker, *job)
        threads = sum(client.nthreads().values())
        yield Executor(
            lambda texts: client.submit(score_shard, *job, texts, pure=False).result, 2 * threads + 1
        )
