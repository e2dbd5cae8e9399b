"""Author profiling: the untrained verdict on assembled timelines and PAN 2021, and both author recipes."""

import numpy as np
import polars as pl
from common import arguments, corpus, print_table

import rhetorica
from rhetorica.aggregate.profiling import Profiler
from rhetorica.evaluation.corpus import read_corpus
from rhetorica.report.pages import with_interval

CORPORA = [
    "hate/stormfront",
    "hate/davidson",
    "hate/hatexplain",
    "hate/measuring_hate_speech",
    "hate/dynahate",
    "hate/hascosva",
]
ACCOUNTS, POSTS = 500, 200


def review_share(scored: pl.DataFrame, hateful_posts: int, model: str) -> str:
    random = np.random.default_rng(0)
    harmless, hateful = (np.flatnonzero(scored["gold"] == value) for value in (0, 1))
    rows = [
        np.concatenate(
            [
                random.choice(harmless, POSTS - hateful_posts, False),
                random.choice(hateful, hateful_posts, False),
            ]
        )
        for _ in range(ACCOUNTS)
    ]
    timelines = scored[np.concatenate(rows)].with_columns(
        author=(pl.int_range(pl.len()) // POSTS).cast(pl.String)
    )
    return f"{(Profiler(model).authors([timelines])['verdict'] == 'review').mean():.1%}"


def timelines(options) -> None:
    table = {}
    for model in ("default", "fast"):
        scored = {}
        for name in CORPORA:
            rows = read_corpus(corpus(options.data, name, options.split)).rows.drop_nulls("hate")
            scored[name[5:]] = rhetorica.score(rows["text"], model=model).with_columns(gold=rows["hate"])
        scored["the five English, pooled"] = pl.concat(list(scored.values())[:-1])
        for name, posts in scored.items():
            table.setdefault(name, {"Rows from": name}).update(
                {
                    f"{model}, harmless": review_share(posts, 0, model),
                    f"{model}, one in ten hateful": review_share(posts, POSTS // 10, model),
                }
            )
    print_table(f"Share of {POSTS}-post accounts sent to review", list(table.values()))


def held_out(folder, model) -> list[dict]:
    shown = ("accuracy", "auc", "recall", "false_alarm_rate")
    return [
        {"Set": result["name"], **{name: with_interval(result["spreader"][name]) for name in shown}}
        for result in rhetorica.evaluate(folder, model=model)["sets"]
    ]


def untrained(options) -> None:
    print_table("`profile` with no training", held_out(options.data / "authors/pan21/train", "default"))


def print_tables(tables: dict) -> None:
    for title, rows in tables.items():
        print_table(
            title,
            [
                {name: round(value, 3) if isinstance(value, float) else value for name, value in row.items()}
                for row in rows
            ],
        )


def spreader(options) -> None:
    print_tables(
        rhetorica.train(
            "spreader", options.data / "authors/pan21/train", options.work / "spreader", nested=10
        )
    )


def cervero_2020(options) -> None:
    rhetorica.train("cervero", options.data / "authors/pan20/train", options.work / "cervero-2020")
    print_table(
        "`cervero` on PAN 2020's test set",
        held_out(options.data / "authors/pan20/test", options.work / "cervero-2020"),
    )


def cervero_2021(options) -> None:
    print_tables(
        rhetorica.train(
            "cervero", options.data / "authors/pan21/train", options.work / "cervero-2021", nested=1
        )
    )


PARTS = {part.__name__: part for part in (timelines, untrained, spreader, cervero_2020, cervero_2021)}

if __name__ == "__main__":
    parser = arguments(__doc__, PARTS)
    parser.add_argument("--split", default="test", help="the rows that timelines are assembled from")
    chosen = parser.parse_args()
    for name in chosen.only:
        PARTS[name](chosen)
