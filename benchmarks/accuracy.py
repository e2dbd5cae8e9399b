"""The model card's figures: the shipped models and the peers, on the same test rows."""

from functools import cache, partial, reduce
from pathlib import Path

import numpy as np
import polars as pl
from common import DICTIONARIES, arguments, corpus, print_table
from peers import PEERS
from van_luenen import six_topics

import rhetorica
from rhetorica.aggregate.intervals import wilson
from rhetorica.evaluation.corpus import read_corpus
from rhetorica.evaluation.metrics import binary_scores, bootstrap, figure
from rhetorica.report.pages import with_interval

MODELS = ("default", "fast")
MEASURES = [
    ("MFTC, macro F1 of five foundations", "moral/mftc", "majority", "foundations.macro_f1"),
    ("MFTC, macro AUC", "moral/mftc", "majority", "foundations.macro_auc"),
    ("MFTC, 11-way accuracy, six topics", "six topics", "majority", "single_label.accuracy"),
    ("MFTC, calibration error", "moral/mftc", "majority", "foundations.calibration_error"),
    ("MFRC, macro AUC, any vote", "moral/mfrc", "any", "foundations.macro_auc"),
    ("MFRC, macro F1, majority", "moral/mfrc", "majority", "foundations.macro_f1"),
    ("MFRC, calibration error", "moral/mfrc", "majority", "foundations.calibration_error"),
    ("Stormfront moral (model-labelled), macro AUC", "moral/stormfront", "majority", "foundations.macro_auc"),
    ("Spanish moral (model-labelled), macro AUC", "moral/spanish", "majority", "foundations.macro_auc"),
    ("MFTCXplain (unseen), macro AUC", "moral/mftcxplain", "majority", "foundations.macro_auc"),
    ("MoralEvents (unseen), macro AUC", "moral/moralevents", "majority", "foundations.macro_auc"),
    ("Stormfront hate, AUC", "hate/stormfront", "majority", "labels.hate.auc"),
    ("Stormfront hate, precision", "hate/stormfront", "majority", "labels.hate.precision"),
    ("Stormfront hate, recall", "hate/stormfront", "majority", "labels.hate.recall"),
    ("Stormfront hate, calibration error", "hate/stormfront", "majority", "labels.hate.calibration_error"),
    ("HateCheck English, macro F1", "hate/hatecheck", "majority", "labels.hate.macro_f1"),
    ("HateCheck English, AUC", "hate/hatecheck", "majority", "labels.hate.auc"),
    ("HateCheck Spanish, macro F1", "hate/hatecheck_es", "majority", "labels.hate.macro_f1"),
    ("HaSCoSVa, AUC", "hate/hascosva", "majority", "labels.hate.auc"),
    ("HaSCoSVa, calibration error", "hate/hascosva", "majority", "labels.hate.calibration_error"),
]
BESIDE_PEERS = ("hate/stormfront", "hate/hatecheck")
HARMLESS = {
    "Harmless mention": "ident_",
    "Negated hate": "negate_neg",
    "Counter-speech": "counter_",
    "Swearing": "profanity_nh",
}

DIALECT = Path(__file__).with_name("dialect.tsv")


@cache
def result(model: str | Path, path: Path, gold: str) -> dict:
    return rhetorica.evaluate(path, model=model, gold=gold)["sets"][0]


def measured(options, model: str | Path, name: str, gold: str, measure: str) -> str:
    is_part = name == "six topics"
    path = six_topics(options.data, "test", options.work) if is_part else corpus(options.data, name, "test")
    return with_interval(reduce(dict.get, measure.split("."), result(model, path, gold)))


def shipped(options) -> None:
    rows = [
        {"Measure": title, **{model: measured(options, model, *measure) for model in MODELS}}
        for title, *measure in MEASURES
    ]
    print_table("Test figures", rows)


def flags(texts: pl.Series) -> pl.Series:
    return rhetorica.score(texts)["labels"].list.contains("hate").fill_null(False)


def share(flagged: pl.Series) -> str:
    low, high = (pl.select(end).item() for end in wilson(pl.lit(flagged.mean()), pl.lit(len(flagged))))
    return f"{flagged.mean():.0%} ({100 * low:.0f} to {100 * high:.0f})"


def false_alarms(options) -> None:
    rows = {title: {"Cases": title} for title in HARMLESS}
    for language, name in {"English": "hate/hatecheck", "Spanish": "hate/hatecheck_es"}.items():
        cases = read_corpus(corpus(options.data, name, "test")).rows
        cases = cases.with_columns(flag=flags(cases["text"]))
        for title, prefix in HARMLESS.items():
            chosen = cases.filter(pl.col("functionality").str.starts_with(prefix))
            targets = chosen.group_by("target").agg(pl.col("flag").sum(), pl.len())
            target, count, size = targets.sort(pl.col("flag") / pl.col("len"), "target").row(-1)
            rows[title][language] = share(chosen["flag"])
            rows[title][f"Worst {language} target"] = (
                f"{target}, {count} of {size}" if target and count else "–"
            )
    print_table("False alarms of `default`", list(rows.values()))

    rows = [
        {"Kind": kind, "Pairs": len(pairs), **{side: share(flags(pairs[side])) for side in pairs.columns[1:]}}
        for (kind,), pairs in pl.read_csv(DIALECT, separator="\t").group_by("kind", maintain_order=True)
    ]
    print_table("Harmless posts flagged, by dialect", rows)


def hate_peers(options) -> None:
    rows = []
    for peer in ("Detoxify", "hatesonar"):
        score, row = PEERS[peer](), {"Peer": peer}
        for name in BESIDE_PEERS:
            cases = read_corpus(corpus(options.data, name, "test")).rows.drop_nulls("hate")
            gold, scores = cases["hate"].to_numpy() == 1, np.array(score(cases["text"].to_list()))
            clusters = cases["author"].to_numpy() if "author" in cases else np.arange(len(cases))
            draws = bootstrap(partial(binary_scores, gold, scores >= 0.5, scores), clusters, 500, 0)
            row |= {f"{name} {each}": with_interval(figure(draws[each])) for each in ("auc", "macro_f1")}
        rows.append(row)
    print_table("Hate peers on the same rows", rows)


def moral_peers(options) -> None:
    train, dev = (corpus(options.data, "moral/mftc", split) for split in ("train", "dev"))
    for file in DICTIONARIES.values():
        lexicon = options.data / "lexicons/moral" / file
        rhetorica.train("lexicon", train, options.work / file, dev=dev, lexicon=lexicon)
    rows = [
        {"Measure": title}
        | {peer: measured(options, options.work / file, *measure) for peer, file in DICTIONARIES.items()}
        for title, *measure in MEASURES
        if "macro AUC" in title and "Spanish" not in title
    ]
    print_table("Dictionaries on the same rows", rows)


PARTS = {part.__name__: part for part in (shipped, false_alarms, hate_peers, moral_peers)}

if __name__ == "__main__":
    parser = arguments(__doc__, PARTS)
    chosen = parser.parse_args()
    chosen.work.mkdir(parents=True, exist_ok=True)
    for name in chosen.only:
        PARTS[name](chosen)
