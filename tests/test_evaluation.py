import json

import krippendorff
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference
from statsmodels.stats import inter_rater

from rhetorica import InputError, agreement, evaluate
from rhetorica.evaluation import metrics
from rhetorica.evaluation.agreement import agreement_of
from rhetorica.evaluation.corpus import read_corpus

seeds = st.integers(0, 10**6).map(np.random.default_rng)


@given(seeds)
def test_metrics_match_scikit_learn(random):
    gold, scores, weights = random.random(80) < 0.4, random.random(80).round(1), random.integers(1, 4, 80)
    found = metrics.binary_scores(gold, scores > 0.5, scores, weights[None] * 1.0)
    assert found["auc"][0] == pytest.approx(reference.roc_auc_score(gold, scores, sample_weight=weights))
    for name in ("accuracy", "precision", "recall", "f1"):
        assert found[name][0] == pytest.approx(
            getattr(reference, f"{name}_score")(gold, scores > 0.5, sample_weight=weights)
        )
    classes, predicted = random.integers(0, 5, (2, 80))
    found = metrics.class_scores(classes, predicted, 11, weights[None] * 1.0)
    for average in ("macro", "weighted"):
        assert found[f"{average}_f1"][0] == pytest.approx(
            reference.f1_score(classes, predicted, average=average, sample_weight=weights)
        )


def test_calibration_error_is_the_gap_within_bins():
    gold, probabilities = np.array([True, False, False, False]), np.array([0.95, 0.95, 0.05, 0.05])
    assert metrics.binary_scores(gold, gold, probabilities, np.ones((1, 4)))["calibration_error"][
        0
    ] == pytest.approx(0.25)


@given(seeds)
def test_agreement_matches_independent_libraries(random):
    ratings = np.where(
        random.random((40, 3)) < 0.5, random.integers(0, 3, (40, 1)), random.integers(0, 3, (40, 3))
    )
    assert agreement_of(ratings.tolist())["fleiss_kappa"] == pytest.approx(
        inter_rater.fleiss_kappa(inter_rater.aggregate_raters(ratings)[0])
    )
    pair = agreement_of(ratings[:, :2].tolist())
    assert pair["cohen_kappa"] == pytest.approx(reference.cohen_kappa_score(*ratings.T[:2]))
    assert pair["pabak"] == pytest.approx((3 * (ratings[:, 0] == ratings[:, 1]).mean() - 1) / 2)
    gaps = random.random(ratings.shape) < 0.2
    expected = krippendorff.alpha(np.where(gaps, np.nan, ratings).T, level_of_measurement="nominal")
    assert agreement_of(np.where(gaps, None, ratings).tolist())["krippendorff_alpha"] == pytest.approx(
        expected
    )


def test_agreement_is_the_same_however_the_answers_are_laid_out(tmp_path):
    files = {
        "a.csv": "id,hate\n1,1\n2,0\n3,0\n4,1\n",
        "b.csv": "ID;Hate\n4;no\n3;No\n2;no\n1;YES\n",
        "wide.csv": "id,first,second\n1,1,1\n2,0,0\n3,0,0\n4,1,0\n",
        "long.csv": "id,coder,label\n"
        + "".join(
            f"{item},{coder},{answer}\n"
            for coder, answers in (("a", "1001"), ("b", "1000"))
            for item, answer in enumerate(answers)
        ),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    found = agreement([tmp_path / "a.csv", tmp_path / "b.csv"])["hate"]
    assert found["cohen_kappa"] == pytest.approx(0.5)
    assert found == agreement(tmp_path / "wide.csv")["label"] == agreement(tmp_path / "long.csv")["label"]
    with pytest.raises(InputError, match="two coders"):
        agreement(tmp_path / "a.csv")


def test_the_official_mftc_file(tmp_path):
    def tweet(*answers):
        return {
            "tweet_id": "1",
            "tweet_text": " ".join(answers),
            "annotations": [{"annotator": str(n), "annotation": a} for n, a in enumerate(answers)],
        }

    (tmp_path / "MFTC.json").write_text(
        json.dumps(
            [
                {
                    "Corpus": "ALM",
                    "Tweets": [tweet("care,purity", "care", "nm"), tweet("harm", "loyalty", "cheating")],
                }
            ]
        )
    )
    rows = read_corpus(tmp_path / "MFTC.json").rows
    assert rows.select("domain", "care", "purity", "non_moral").rows() == [("ALM", 1, 0, 0), ("ALM", 0, 0, 1)]
    assert read_corpus(tmp_path / "MFTC.json", "any").rows["purity_degradation"].to_list() == [1, 0]


def test_the_official_mfrc_file_has_foundations_only(tmp_path):
    answers = ['"Care,Equality"', "Care", "Thin Morality"]
    (tmp_path / "mfrc.csv").write_text(
        "text,subreddit,bucket,annotator,annotation,confidence\n"
        + "".join(f"one post,s,b,a{n},{a},Confident\n" for n, a in enumerate(answers))
    )
    columns = ("care_harm", "fairness_cheating", "care", "hate")
    assert read_corpus(tmp_path / "mfrc.csv").rows.select(columns).rows() == [(1, 0, None, None)]
    assert read_corpus(tmp_path / "mfrc.csv", "any").rows.select(columns).rows() == [(1, 1, None, None)]


def test_hatecheck_is_broken_down_by_function_and_target(trained, tmp_path):
    (tmp_path / "cases.csv").write_text(
        "functionality,case_id,test_case,label_gold,target_ident\nf1,1,they loathe the people,hateful,x\nf2,2,the garden today,non-hateful,y\n"
    )
    by = evaluate(tmp_path / "cases.csv", model=trained("encoder"), resamples=10)["sets"][0]["by"]
    assert by["functionality"]["f1"]["labels"]["hate"]["accuracy"]["value"] == 1 and list(
        by["target_ident"]
    ) == ["x", "y"]


def test_drop_comparison_and_breakdown(trained, corpus, tmp_path, run):
    rows = pl.read_csv(corpus / "test.csv")
    rows.with_columns(pl.col("labels").shuffle(0), domain=pl.lit("<b>odd</b>")).write_csv(
        tmp_path / "far.csv"
    )
    command = (
        "evaluate",
        corpus / "test.csv",
        tmp_path / "far.csv",
        "--model",
        trained("lexicon"),
        "--compare",
        "fast",
        "--by",
        "domain",
        "--resamples",
        100,
    )
    near, far = json.loads(run(*command, "--json")[1])["sets"]
    assert far["drop"]["single_label.accuracy"]["low"] > 0.7
    assert near["comparison"]["single_label.accuracy"]["p_value"] < 0.05
    assert [part["rows"] for part in near["by"]["domain"].values()] == [100, 100]
    assert np.sum(near["single_label"]["confusion"]["gold_by_predicted"]) == 200
    assert "majority baseline" in run(*command, "-o", tmp_path / "page.html")[1]
    page = (tmp_path / "page.html").read_text()
    assert "<svg" in page and "<b>odd" not in page


def test_intervals_widen_when_authors_cluster(trained, corpus, tmp_path):
    rows = (
        pl.read_csv(corpus / "test.csv")
        .with_row_index()
        .with_columns(labels=pl.when(pl.col("index") < 100).then("labels").otherwise(pl.lit("care")))
    )

    def width(table):
        table.write_csv(tmp_path / "rows.csv")
        found = evaluate(tmp_path / "rows.csv", model=trained("lexicon"))["sets"][0]["single_label"][
            "accuracy"
        ]
        return found["high"] - found["low"]

    assert width(rows.with_columns(author=pl.col("index") // 20)) > 2 * width(rows)


def test_evaluating_on_training_rows_is_called_out(trained, corpus, run):
    assert (
        "flatters" in run("evaluate", corpus / "dev.csv", "--model", trained("lexicon"), "--resamples", 0)[2]
    )
