"""The model card's figures: the shipped models and the peers, on the same test rows."""

from functools import cache

import numpy as np
import polars as pl
from common import arguments, corpus, print_table
from peers import PEERS
from van_luenen import six_topics

import rhetorica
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
    ("Stormfront moral (model-labelled), macro AUC", "moral/stormfront", "majority", "foundations.macro_auc"),
    ("Spanish moral (model-labelled), macro AUC", "moral/spanish", "majority", "foundations.macro_auc"),
    ("MFTCXplain (unseen), macro AUC", "moral/mftcxplain", "majority", "foundations.macro_auc"),
    ("Stormfront hate, AUC", "hate/stormfront", "majority", "labels.hate.auc"),
    ("Stormfront hate, precision", "hate/stormfront", "majority", "labels.hate.precision"),
    ("Stormfront hate, recall", "hate/stormfront", "majority", "labels.hate.recall"),
    ("Stormfront hate, calibration error", "hate/stormfront", "majority", "labels.hate.calibration_error"),
    ("HateCheck English, macro F1", "hate/hatecheck", "majority", "labels.hate.macro_f1"),
    ("HateCheck English, AUC", "hate/hatecheck", "majority", "labels.hate.auc"),
    ("HateCheck Spanish, macro F1", "hate/hatecheck_es", "majority", "labels.hate.macro_f1"),
    ("HaSCoSVa, AUC", "hate/hascosva", "majority", "labels.hate.auc"),
]
BESIDE_PEERS = {"hate/stormfront": "auc", "hate/hatecheck": "auc"}
HARMLESS = {
    "Harmless mention": "ident_",
    "Negated hate": "negate_neg",
    "Counter-speech": "counter_",
    "Swearing": "profanity_nh",
}

if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    options.work.mkdir(parents=True, exist_ok=True)

    @cache
    def result(model: str, name: str, gold: str) -> dict:
        path = (
            six_topics(options.data, "test", options.work)
            if name == "six topics"
            else corpus(options.data, name, "test")
        )
        return rhetorica.evaluate(path, model=model, gold=gold)["sets"][0]

    def at(found: dict, path: str) -> str:
        for name in path.split("."):
            found = found[name]
        return with_interval(found)

    print_table(
        "Test figures",
        [
            {"Measure": title, **{model: at(result(model, name, gold), path) for model in MODELS}}
            for title, name, gold, path in MEASURES
        ],
    )

    rows = []
    for name in ("hate/hatecheck", "hate/hatecheck_es"):
        cases = read_corpus(corpus(options.data, name, "test")).rows
        cases = cases.with_columns(
            flag=rhetorica.score(cases["text"])["labels"].list.contains("hate").fill_null(False)
        )
        for title, prefix in HARMLESS.items():
            chosen = cases.filter(pl.col("functionality").str.starts_with(prefix))
            target, worst = (
                chosen.group_by("target").agg(pl.col("flag").mean()).sort("flag", "target").row(-1)
            )
            rows.append(
                {
                    "Cases": f"{title} ({name[5:]})",
                    "Rows": len(chosen),
                    "Flagged": f"{chosen['flag'].mean():.0%}",
                    "Worst target": f"{target}: {worst:.0%}" if target else "–",
                }
            )
    print_table("False alarms of `default`", rows)

    rows = []
    for peer in ("Detoxify", "hatesonar"):
        score, row = PEERS[peer](), {"Peer": peer}
        for name, measure in BESIDE_PEERS.items():
            cases = read_corpus(corpus(options.data, name, "test")).rows.drop_nulls("hate")
            gold, scores = cases["hate"].to_numpy() == 1, np.array(score(cases["text"].to_list()))
            clusters = cases["author"].to_numpy() if "author" in cases else np.arange(len(cases))
            draws = bootstrap(
                lambda weights, gold=gold, scores=scores: binary_scores(gold, scores >= 0.5, scores, weights),
                clusters,
                500,
                0,
            )
            row[f"{name} {measure}"] = with_interval(figure(draws[measure]))
        rows.append(row)
    print_table("Peers on the same rows", rows)
