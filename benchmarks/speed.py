"""Time every command through each interface, beside the peers. Run it on a quiet machine."""

import asyncio
import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import polars as pl
from common import RHETORICA, arguments, background, posts, print_table, texts_of, timed
from peers import PEERS

import rhetorica
from rhetorica.service.scoring import MAX_POSTS

COMMANDS = ("score", "profile", "analyze", "convert", "features")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Bench:
    def __init__(self, data: Path, work: Path, large: int) -> None:
        self.work, self.large = work, large
        self.texts = {
            "mixed": texts_of(data, "moral/mftc", "moral/mfrc"),
            "tweets": texts_of(data, "moral/mftc", "hate/davidson"),
            "forum": texts_of(data, "moral/mfrc"),
            "Spanish": texts_of(data, "hate/hascosva", "hate/offendes"),
        }
        work.mkdir(parents=True, exist_ok=True)

    def file(self, kind: str, count: int, authors: int | None = None) -> Path:
        path = self.work / f"{kind}-{count}.csv"
        if not path.exists():
            with path.open("wb") as file:
                for first in range(0, count, 500_000):
                    table = posts(
                        self.texts[kind],
                        min(500_000, count - first),
                        first,
                        authors or count // 20,
                        5 if kind == "forum" else 1,
                    )
                    table.write_csv(file, include_header=not first)
        return path

    def output(self, command: str) -> Path:
        shutil.rmtree(self.work / "study", ignore_errors=True)
        return self.work / ("study" if command == "analyze" else "out.parquet")

    def command(self, name: str, source: Path, *options) -> tuple[float, float]:
        return timed([*RHETORICA, name, source, "-o", self.output(name), "-q", *options])

    @contextmanager
    def server(self, model: str):
        command = [*RHETORICA, "serve", "--port", 0, "--model", model]
        with background(command, stderr=subprocess.PIPE, text=True, cwd=self.work) as process:
            address = re.search(r"http://[\d.:]+", process.stderr.readline())[0]
            with httpx.Client(base_url=address, timeout=None, trust_env=False) as client:
                yield client
        shutil.rmtree(self.work / "rhetorica-studies", ignore_errors=True)


def seconds_of(work, *values) -> float:
    start = time.perf_counter()
    work(*values)
    return time.perf_counter() - start


def against_peers(bench: Bench) -> None:
    """Rhetorica's whole command, start-up included, against the transformers' scoring alone."""
    rows, rates = [], {}
    for kind, peer, count in (
        ("mixed", "Detoxify", 1000),
        ("Spanish", "Detoxify", 400),
        ("mixed", "Mformer", 200),
    ):
        texts = pl.read_csv(bench.file(kind, 19_000 if kind == "Spanish" else 20_000))["text"].to_list()
        score = PEERS[peer]()
        score(texts[:8])
        rates[kind, peer] = count / seconds_of(score, texts[:count])
        rows.append(
            {"Tool": peer, "Input": kind, "Posts": f"{count:,}", "Posts/s": f"{rates[kind, peer]:.1f}"}
        )
    source = bench.file("mixed", 200_000)
    seconds, memory = timed(
        [sys.executable, Path(__file__).with_name("peers.py"), "hatesonar", source, bench.work / "out.csv"]
    )
    rates["mixed", "hatesonar"] = 200_000 / seconds
    rows.append(
        {
            "Tool": "hatesonar",
            "Input": "mixed",
            "Posts": "200,000",
            "Posts/s": f"{200_000 / seconds:,.0f}",
            "Peak MB": round(memory),
        }
    )
    for model, kind, count, peer in (
        ("default", "mixed", 20_000, "Detoxify"),
        ("default", "Spanish", 19_000, "Detoxify"),
        ("fast", "mixed", 200_000, "hatesonar"),
    ):
        seconds, memory = bench.command("score", bench.file(kind, count), "--model", model)
        ratio = f"{count / seconds / rates[kind, peer]:.1f}x {peer}"
        rows.append(
            {
                "Tool": f"`{model}`",
                "Input": kind,
                "Posts": f"{count:,}",
                "Posts/s": f"{count / seconds:,.0f}",
                "Peak MB": round(memory),
                "Against": ratio,
            }
        )
    print_table("Against the peers", rows)
    print_table(
        "Start-up", [{"`--help`": f"{min(timed([*RHETORICA, '--help'])[0] for _ in range(5)):.2f} s"}]
    )


def over_http(client: httpx.Client, command: str, source: Path) -> float | None:
    if command == "analyze":

        def upload() -> None:
            client.post("/v1/studies", content=source.read_bytes()).raise_for_status()
            while client.get("/v1/studies").json()[-1]["state"] == "running":
                time.sleep(0.03)

        return seconds_of(upload)
    table = pl.read_csv(source)
    if command not in ("score", "profile") or (command == "profile" and len(table) > MAX_POSTS):
        return None
    bodies = [f'{{"posts":{part.write_json()}}}' for part in table.iter_slices(MAX_POSTS // 2)]
    headers = {"content-type": "application/json"}
    return sum(
        seconds_of(
            lambda body=body: client.post(f"/v1/{command}", content=body, headers=headers).raise_for_status()
        )
        for body in bodies
    )


def every_interface(bench: Bench) -> None:
    """Seconds. Python and HTTP are warm; the command starts cold."""
    rows = []
    for model, large in (("default", bench.large // 100), ("fast", bench.large)):
        with bench.server(model) as client:
            for kind, count in (
                ("tweets", 1),
                ("tweets", 1000),
                ("tweets", large),
                ("forum", large // 40),
            ):
                source = bench.file(kind, count)
                for command in COMMANDS if model == "fast" else COMMANDS[:3]:
                    options = {"model": model} if command in COMMANDS[:3] else {}

                    def in_python(command=command, source=source, options=options) -> None:
                        getattr(rhetorica, command)(source, bench.output(command), **options)

                    if count == 1:
                        in_python()
                    cold, memory = bench.command(
                        command, source, *(f"--model={name}" for name in options.values())
                    )
                    http = over_http(client, command, source)
                    row = {
                        "Command": command,
                        "Model": options.get("model", "–"),
                        "Input": kind,
                        "Posts": f"{count:,}",
                    }
                    rows.append(
                        row
                        | {
                            "Python": f"{seconds_of(in_python):.3f}",
                            "Command line": f"{cold:.2f}",
                            "HTTP": f"{http:.3f}" if http else "–",
                            "Peak MB": round(memory),
                        }
                    )
    print_table("Every interface", sorted(rows, key=lambda row: COMMANDS.index(row["Command"])))


@contextmanager
def cluster(work: Path):
    details, quiet = work / "scheduler.json", {"stderr": subprocess.DEVNULL}
    details.unlink(missing_ok=True)
    dask = [sys.executable, "-m", "dask"]
    with ExitStack() as stack:
        stack.enter_context(
            background([*dask, "scheduler", "--port", 0, "--scheduler-file", details, *LOOPBACK], **quiet)
        )
        for _ in range(2):
            stack.enter_context(
                background(
                    [*dask, "worker", "--scheduler-file", details, "--nthreads", 1, "--no-nanny", *LOOPBACK],
                    **quiet,
                )
            )
        time.sleep(8)
        yield json.loads(details.read_text())["address"]


def scaling(bench: Bench) -> None:
    rows = []

    def add(name: str, command: str, model: str, count: int, *options) -> None:
        seconds, memory = bench.command(command, bench.file("mixed", count), "--model", model, *options)
        rows.append(
            {
                "Run": f"`{command}`, {name}",
                "Model": model,
                "Posts": f"{count:,}",
                "Seconds": f"{seconds:.1f}",
                "Posts/s": f"{count / seconds:,.0f}",
                "Peak MB": round(memory),
            }
        )

    for model, count in (("default", bench.large // 50), ("fast", bench.large)):
        add("one worker", "score", model, count, "--workers", 1)
        add("two workers", "score", model, count, "--workers", 2)
        with cluster(bench.work) as address:
            add("Dask, two workers", "score", model, count, "--scheduler", address)
    for count in (bench.large, 10 * bench.large):
        add("two workers", "analyze", "fast", count, "--workers", 2)
    print_table("Scaling", rows)


def service(bench: Bench) -> None:
    texts = bench.texts["mixed"].to_list()

    async def crowd(address: httpx.URL) -> list[bool]:
        deadline, outcomes = time.monotonic() + 60, []

        async def one_client(number: int) -> None:
            async with httpx.AsyncClient(
                base_url=address, timeout=30, trust_env=False, verify=False
            ) as client:
                for text in texts[number::50]:
                    if time.monotonic() < deadline:
                        response = await client.post("/v1/score", json={"texts": [text]})
                        outcomes.append(
                            response.status_code == 200 and response.json()["posts"][0]["text"] == text
                        )

        await asyncio.gather(*map(one_client, range(50)))
        return outcomes

    with bench.server("default") as client:
        times = [
            seconds_of(lambda text=text: client.post("/v1/score", json={"texts": [text]}))
            for text in texts[:500]
        ]
        outcomes = asyncio.run(crowd(client.base_url))
    print_table(
        "Service",
        [
            {
                "One post, median": f"{1000 * statistics.median(times):.1f} ms",
                "50 clients, 60 s: answered": f"{sum(outcomes):,}",
                "Lost": outcomes.count(False),
            }
        ],
    )


def reading(bench: Bench) -> None:
    extras = {
        f"field_{number}": value
        for number, value in enumerate([None, False, "t5_abcde", 12, "a link/to/somewhere/"] * 8)
    }

    def reddit(count: int) -> Path:
        with (bench.work / "reddit.jsonl").open("wb") as file:
            for part in pl.read_csv(bench.file("mixed", count)).iter_slices(100_000):
                part = part.rename({"text": "body", "time": "created_utc", "group": "subreddit"})
                part.with_columns(
                    pl.col("id").cast(pl.String), **{name: pl.lit(value) for name, value in extras.items()}
                ).write_ndjson(file)
        return bench.work / "reddit.jsonl"

    def telegram(count: int) -> Path:
        with (bench.work / "telegram.json").open("w") as file:
            file.write('{"name": "Chat", "type": "public_supergroup", "messages": [')
            for part in pl.read_csv(bench.file("mixed", count // 2)).iter_slices(100_000):
                entities = pl.concat_list(pl.struct(type=pl.lit("plain"), text="text"))
                messages = part.select(
                    "id",
                    "text",
                    type=pl.lit("message"),
                    date=pl.from_epoch("time"),
                    date_unixtime="time",
                    from_id="author",
                    text_entities=entities,
                )
                file.write((messages.write_json()[1:-1] + ",") * 5)
            file.write('{"id": 0, "type": "service"}]}')
        return bench.work / "telegram.json"

    rows = []
    for name, make in (
        ("CSV", lambda count: bench.file("mixed", count)),
        ("Reddit, 45 fields", reddit),
        ("Telegram, one document", telegram),
    ):
        for count in (bench.large // 10, bench.large):
            source = make(count)
            seconds, memory = bench.command("convert", source)
            read = pl.scan_parquet(bench.work / "out.parquet").select(pl.len()).collect().item()
            rows.append(
                {
                    "Input": name,
                    "MB": round(source.stat().st_size / 1e6),
                    "Posts": f"{read:,}",
                    "Posts/s": f"{read / seconds:,.0f}",
                    "Peak MB": round(memory),
                }
            )
    print_table("`convert` to Parquet", rows)


PARTS = {part.__name__: part for part in (against_peers, every_interface, scaling, service, reading)}

if __name__ == "__main__":
    parser = arguments(__doc__, PARTS)
    parser.add_argument("--large", type=int, default=1_000_000, help="posts in a large input for `fast`")
    chosen = parser.parse_args()
    for name in chosen.only:
        PARTS[name](Bench(chosen.data, chosen.work.absolute(), chosen.large))
