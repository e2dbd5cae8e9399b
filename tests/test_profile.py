import json
import shutil

import invented
import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer

from rhetorica import InputError, evaluate, profile, train
from rhetorica.aggregate.authors import harmless_baseline, spreader_probabilities
from rhetorica.bundle.manifest import Manifest
from rhetorica.extractors import ngrams
from rhetorica.models.ensemble import predict
from rhetorica.training import cervero, learners


def test_verdicts_come_with_rates_and_evidence(trained):
    posts = pl.concat(
        [
            invented.timelines([0, 0.01, 0.1], 200),
            invented.timelines([1], 4).with_columns(author=pl.lit("brief")),
        ]
    )
    posts = posts.with_columns(repost=pl.col("id").is_in(["2-0", "2-1", "2-199"]))
    rows = {row["author"]: row for row in profile(posts, model=trained("encoder")).to_dicts()}
    assert {name: row["verdict"] for name, row in rows.items()} == {
        "writer002": "review",
        "writer001": "no_sign",
        "writer000": "no_sign",
        "brief": "too_few_posts",
    }
    found = rows["writer002"]
    assert (
        list(rows)[0] == "writer002"
        and found["hate_rate_low"] < found["hate_rate"] == 0.1 < found["hate_rate_high"]
    )
    assert (found["posts"], found["reposts"], found["hateful_posts"], found["hateful_reposts"]) == (
        200,
        3,
        20,
        2,
    )
    assert len(found["evidence"]) == 5 and all(2 <= int(name[2:]) < 20 for name in found["evidence"])


def chance(scores, language="en", models=()):
    rows = pl.DataFrame({"author": "a", "lang": language, "wording": range(len(scores)), "hate": scores})
    return spreader_probabilities(rows, models)["spreader"][0]


def test_a_longer_harmless_timeline_is_no_more_suspect():
    def with_alarms(posts, alarms):
        return chance([0.6] * alarms + [0.01] * (posts - alarms))

    assert with_alarms(2000, 40) == pytest.approx(with_alarms(200, 4))
    assert with_alarms(200, 0) < with_alarms(200, 4) < 0.1 < 0.5 < with_alarms(200, 25)


def test_an_account_whose_every_post_scores_a_little_high_is_not_accused():
    assert chance([0.08] * 200) < 0.5 < chance([0.01] * 180 + [0.71] * 20) < chance([0.7] * 200)


def test_a_models_own_false_alarms_excuse_an_account_in_that_language_alone():
    harmless = [0.01] * 180 + [0.8] * 20
    baselines = {"es": harmless_baseline(pl.Series(harmless))}
    noisy = Manifest(
        recipe="fast", languages=["en", "es"], labels=["hate"], cleaning="words", baselines=baselines
    )
    assert chance(harmless, "es", [noisy]) < 0.1 < 0.9 < chance(harmless, "en", [noisy])
    assert chance([0.01] * 140 + [0.8] * 60, "es", [noisy]) > 0.9


def test_posts_without_an_author_are_nobodys(trained):
    posts = invented.timelines([1, 1], 12).with_columns(pl.col("author").replace("writer000", "[deleted]"))
    assert profile(posts, model=trained("encoder"))["author"].to_list() == ["writer001"]
    with pytest.raises(InputError, match="--author"):
        profile(["no author here"])


@pytest.fixture(scope="module")
def pan(tmp_path_factory):
    root = tmp_path_factory.mktemp("pan")
    for name, seed, flip in (("train", 0, False), ("test", 1, False), ("flipped", 1, True)):
        for language in ("en", "es"):
            invented.write_pan(root / name, language=language, seed=seed, flip_class=flip)
    return root


@pytest.mark.parametrize("recipe", ["cervero", "spreader"])
def test_an_author_recipe_learns_both_languages_and_ignores_the_class_attribute(recipe, pan, tmp_path):
    options = {"model": "fast"} if recipe == "spreader" else {}
    tables = train(recipe, pan / "train", tmp_path / "model", folds=2, **options)
    moved = shutil.move(tmp_path / "model", tmp_path / "moved")
    authors = profile(pan / "test", model=moved, pan_output=tmp_path / "answers")
    assert authors.equals(profile(pan / "flipped", model=moved))
    assert evaluate(pan / "test", model=moved, resamples=10)["sets"][0]["spreader"]["accuracy"]["value"] > 0.9
    assert (tmp_path / "answers/es/es1x01.xml").read_text() == '<author id="es1x01" lang="es" type="1" />\n'
    assert not any("personality" in name for name in authors.columns)
    if recipe == "cervero":
        assert len(tables["Ablation (best fold mean, which flatters): en"]) == 15


@pytest.mark.parametrize("recipe", ["cervero", "spreader"])
def test_nested_cross_validation_does_not_flatter_random_labels(recipe, tmp_path, run, monkeypatch):
    monkeypatch.setattr(cervero, "_QUICK", dict.fromkeys(cervero._QUICK, 1))
    folder = invented.write_pan(tmp_path / "pan", authors=40, posts_each=4)
    labels = np.random.default_rng(0).permutation(40) % 2
    (folder / "en/truth.txt").write_text(
        "\n".join(f"en0x{number:02}:::{label}" for number, label in enumerate(labels))
    )
    _, out, _ = run("train", recipe, folder, "--folds", 2, "--nested", 1, "--json", "-o", tmp_path / "model")
    assert json.loads(out)["Nested cross-validation: en"][0]["accuracy low"] < 0.55


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[1:], "1 authors have no label"),
        (lambda lines: [*lines, "ghost:::1"], "1 labels have no author"),
        (lambda lines: [line[:-1] + "1" for line in lines], "all of one class"),
        (lambda lines: lines, "too few authors for 10 folds"),
    ],
)
def test_bad_labels_get_a_clear_message(tmp_path, change, message):
    truth = invented.write_pan(tmp_path / "pan", authors=8) / "en/truth.txt"
    truth.write_text("\n".join(change(truth.read_text().splitlines())))
    with pytest.raises(InputError, match=message):
        train("cervero", tmp_path / "pan", tmp_path / "model")


def test_pan_answers_never_overwrite_posts_or_leave_their_folder(tmp_path):
    folder = invented.write_pan(tmp_path / "pan", authors=2)
    with pytest.raises(InputError, match="holds posts"):
        profile(folder, pan_output=folder)
    with pytest.raises(InputError, match="cannot be a file name"):
        profile(pl.DataFrame({"author": ["../up"], "text": ["hello"]}), pan_output=tmp_path / "answers")


def test_tf_idf_and_stored_forests_match_scikit_learn():
    posts = invented.timelines([0, 1] * 15, 1)
    counts = ngrams.ngram_counts(posts, "alphanumeric")
    matrix = ngrams.count_matrix(counts, ngrams.shared_terms(counts, 3), 30)
    rows = ngrams.tf_idf(matrix, ngrams.smoothed_idf(matrix))
    expected = TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True).fit_transform(posts["text"])
    np.testing.assert_allclose(rows.toarray(), expected.toarray())
    labels = np.arange(30) % 2
    forest = RandomForestClassifier(10, random_state=0).fit(rows, labels)
    np.testing.assert_allclose(
        predict(learners.forest(rows, labels, 0, n_estimators=10), rows), forest.predict_proba(rows)[:, 1]
    )
