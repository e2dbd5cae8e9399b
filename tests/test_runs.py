"""Shards, processes, resuming and the cluster."""

import errno
import json
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import invented
import polars as pl
import pytest

from rhetorica import InputError, analyze, score
from rhetorica.runs import shards
from rhetorica.runs.study import Study
from rhetorica.scoring.scorer import Scorer

TABLES = ("groups.csv", "trends.csv", "private/authors.csv", "private/posts.parquet")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "posts.csv"
    posts = invented.timelines([0, 0, 0.2] * 50, 40)
    pl.concat(posts.with_columns(pl.col("text") + f" {copy}") for copy in range(20)).write_csv(path)
    return path


@pytest.fixture(scope="module")
def clean_run(large, tmp_path_factory):
    return tables_of(analyze(large, tmp_path_factory.mktemp("clean"), model="fast", workers=1))


@pytest.fixture
def scored_texts(monkeypatch):
    """Makes shards small, and lists every text that reaches the model."""
    seen, scores = [], Scorer.scores
    monkeypatch.setattr(shards, "SHARD_ROWS", 50)
    monkeypatch.setattr(
        Scorer, "scores", lambda self, texts, *rest: seen.extend(texts) or scores(self, texts, *rest)
    )
    return seen


def tables_of(study):
    return [(study / name).read_bytes() for name in TABLES]


@contextmanager
def running(*arguments, **options):
    process = subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)], stderr=subprocess.DEVNULL, **options
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_repeated_text_is_scored_once(scored_texts):
    texts = [f"the kind people number {number % 70}" for number in range(400)]
    scored = score(texts, model="fast")
    assert len(scored_texts) == 70 and scored["text"].to_list() == texts and scored["hate"].null_count() == 0


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_carries_on_to_the_same_bytes(large, clean_run, tmp_path, run, how):
    command = ("analyze", large, "-o", tmp_path / "study", "--model", "fast", "--workers", 2)
    with running(
        "rhetorica", *command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        wait_for(lambda: any(Study(tmp_path / "study").shards.glob("*.parquet")))
        process.send_signal(how)
        assert process.wait() in (130, -signal.SIGKILL)
    assert not (tmp_path / "study/run.json").exists()
    status, _, err = run(*command)
    assert status == 0 and "Resumed" in err and tables_of(tmp_path / "study") == clean_run


def test_a_full_disk_loses_nothing_and_old_shards_never_mix(scored_texts, tmp_path, monkeypatch, run):
    posts, output, keep = invented.timelines([0.2] * 10, 30), tmp_path / "scores.csv", shards._keep

    def until_full(file, result):
        if len(scored_texts) >= 150:
            raise OSError(errno.ENOSPC, "No space left on device")
        return keep(file, result)

    def interrupted():
        scored_texts.clear()
        posts.write_csv(tmp_path / "posts.csv")
        with monkeypatch.context() as disk:
            disk.setattr(shards, "_keep", until_full)
            status, _, err = run("score", tmp_path / "posts.csv", "-o", output, "--model", "fast")
        assert status == 2 and "Free some space" in err
        scored_texts.clear()

    changed = posts.with_columns(pl.col("text") + " today")
    for table, model, rescored in ((posts, "fast", 150), (posts, "default", 300), (changed, "fast", 300)):
        interrupted()
        score(table, output, model=model)
        assert len(scored_texts) == rescored
        assert pl.read_csv(output)["hate"].equals(score(table, model=model)["hate"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["posts.csv", "scores.csv"]


def test_two_runs_cannot_write_one_folder(example, tmp_path):
    with Study(tmp_path / "study").claimed(), pytest.raises(InputError, match="another run"):
        analyze(example, tmp_path / "study")


def test_cuda_fails_clearly_without_a_gpu():
    if shutil.which("nvidia-smi"):
        pytest.skip("this machine has a GPU")
    with pytest.raises(InputError, match="no CUDA GPU"):
        score(["hello"], device="cuda")


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler on loopback, and a way to add workers."""
    details, local = (
        tmp_path / "scheduler.json",
        ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
    )
    with ExitStack() as stack:
        stack.enter_context(running("dask", "scheduler", "--port", 0, "--scheduler-file", details, *local))
        wait_for(lambda: details.exists() and details.read_text().endswith("}"))
        address = json.loads(details.read_text())["address"]

        def add_worker(*more):
            return stack.enter_context(
                running(
                    "dask",
                    "worker",
                    address,
                    "--nthreads",
                    1,
                    "--no-nanny",
                    "--local-directory",
                    tmp_path,
                    *local,
                    *more,
                )
            )

        yield address, add_worker


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(large, clean_run, cluster, tmp_path):
    from distributed import Client

    address, add_worker = cluster
    doomed, _ = add_worker(), add_worker()
    with Client(address) as client:
        client.wait_for_workers(2, timeout=120)
    with running(
        "rhetorica", "analyze", large, "-o", tmp_path / "study", "--model", "fast", "--scheduler", address
    ) as process:
        wait_for(lambda: any(Study(tmp_path / "study").shards.glob("*.parquet")))
        doomed.kill()
        assert process.wait(300) == 0
    assert tables_of(tmp_path / "study") == clean_run


def test_a_worker_with_a_different_model_is_refused(cluster, trained, tmp_path):
    address, add_worker = cluster
    shutil.copytree(trained("lexicon"), tmp_path / "weights/fast")
    (tmp_path / "other.py").write_text(
        f"import pathlib, rhetorica.bundle.manifest as m\nm.BUILT_IN = pathlib.Path({str(tmp_path / 'weights')!r})\n"
    )
    add_worker("--preload", tmp_path / "other.py")
    with pytest.raises(InputError, match="different model"):
        score(["hello"], model="fast", scheduler=address)
