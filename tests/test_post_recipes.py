"""The contract that every post model must meet, and training's own checks."""

import json
import shutil

import invented
import numpy as np
import polars as pl
import pytest

import rhetorica
from rhetorica import InputError, evaluate, score, train
from rhetorica.models.loading import POST_RECIPES
from rhetorica.schema import LABELS, SCORED_POST
from rhetorica.text.cleaning import van_luenen
from rhetorica.training import fitting
from rhetorica.training.single_label import double_sampled

every_recipe = pytest.mark.parametrize("recipe", POST_RECIPES)


@every_recipe
def test_it_learns_and_its_folder_can_move(recipe, trained, corpus, tmp_path):
    moved = shutil.copytree(trained(recipe), tmp_path / "moved")
    result = evaluate(corpus / "test.csv", model=moved, resamples=0)["sets"][0]
    assert result["single_label"]["accuracy"]["value"] > 0.9
    assert {path.suffix for path in moved.iterdir()} <= {".json", ".onnx", ".safetensors", ".parquet", ".u64"}


@pytest.mark.parametrize("recipe", [*POST_RECIPES, "built-in default", "built-in fast"])
def test_a_score_does_not_depend_on_its_neighbours(recipe, trained, example):
    model = recipe.split()[1] if " " in recipe else trained(recipe)
    texts = [
        *rhetorica.convert(example)["text"][:25],
        *invented.labelled_posts(25, 9)["text"],
        "the kind people. " * 99,
    ]
    together = score(texts, model=model)
    assert together.schema == SCORED_POST
    assert together.drop("id").equals(pl.concat(score([text], model=model) for text in texts).drop("id"))
    assert together.drop("id").equals(score(texts[::-1], model=model, workers=1).drop("id").reverse())


@every_recipe
def test_labels_follow_the_thresholds_and_unknown_labels_are_null(recipe, trained, corpus):
    manifest = json.loads((trained(recipe) / "manifest.json").read_text())
    for row in score(corpus / "test.csv", model=trained(recipe)).filter(status="ok").to_dicts():
        assert [label for label in LABELS if row[label] is not None] == [
            label for label in LABELS if label in manifest["labels"]
        ]
        assert set(row["labels"]) == {
            label for label, at in manifest["thresholds"].items() if row[label] >= at
        }


@every_recipe
def test_it_can_run_a_study(recipe, trained, tmp_path):
    study = rhetorica.analyze(invented.timelines([0] * 12, 6), tmp_path / "study", model=trained(recipe))
    assert "care/harm" in (study / "report.html").read_text()


def test_a_changed_or_newer_folder_is_refused(trained, tmp_path):
    folder = shutil.copytree(trained("lexicon"), tmp_path / "model")
    (folder / "dictionary.json").write_text("{}")
    with pytest.raises(InputError, match="differs from the manifest"):
        score(["hello"], model=folder)
    (folder / "manifest.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="Upgrade"):
        score(["hello"], model=folder)


def test_training_resumes_to_the_same_weights(corpus, tiny_bert, tmp_path, monkeypatch):
    def job(name):
        train("encoder", corpus / "dev.csv", tmp_path / name, encoder=str(tiny_bert), epochs=2, batch_size=32)
        return (tmp_path / name / "model.onnx").read_bytes()

    whole = job("whole")
    pad, calls = fitting.pad, []

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 9:
            raise KeyboardInterrupt
        return pad(*arguments)

    monkeypatch.setattr(fitting, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(fitting, "pad", interrupted)
    with pytest.raises(KeyboardInterrupt):
        job("resumed")
    assert not (tmp_path / "resumed").exists()
    assert job("resumed") == whole and len(calls) == 13


@pytest.mark.parametrize("rate", [0, 0.1, 0.5])
def test_dropout_on_a_processor_keeps_the_networks_own_rate(rate):
    import torch

    from rhetorica.training.hardware import use_pooled_dropout

    network = torch.nn.Sequential(torch.nn.Dropout(rate))
    use_pooled_dropout(network)
    assert (network(torch.ones(100_000)) == 0).float().mean() == pytest.approx(rate, abs=0.01)


def test_a_batch_that_overflows_leaves_the_weights_alone():
    import torch

    weight = torch.nn.Parameter(torch.ones(1))
    optimiser = torch.optim.SGD([weight], lr=0.125)
    for gradient in (np.nan, np.inf, 4):
        (gradient * weight).sum().backward()
        fitting.take_step(optimiser)
    assert weight.item() == 0.5


def test_a_label_that_a_corpus_lacks_is_masked():
    import torch

    logits = torch.zeros(1, 2, requires_grad=True)
    fitting.masked_loss(logits, torch.tensor([[1.0, np.nan]])).backward()
    assert logits.grad[0, 0] < 0 == logits.grad[0, 1]


def test_adapting_keeps_what_the_new_rows_do_not_teach(trained, corpus, tmp_path):
    invented.labelled_posts(100, 7).select("text", "hate").write_csv(tmp_path / "coded.csv")
    train("encoder", tmp_path / "coded.csv", tmp_path / "adapted", encoder=str(trained("encoder")), epochs=1)
    result = evaluate(corpus / "test.csv", model=tmp_path / "adapted", resamples=0)["sets"][0]
    assert (
        result["single_label"]["accuracy"]["value"] > 0.9 and result["labels"]["hate"]["auc"]["value"] > 0.95
    )


def test_a_teacher_supplies_the_labels_of_plain_text(trained, corpus, tiny_bert, tmp_path):
    invented.labelled_posts(700, 8).select("text").write_csv(tmp_path / "plain.csv")
    options = {
        "encoder": str(tiny_bert),
        "teacher": [trained("encoder")],
        "epochs": 12,
        "learning_rate": 6e-3,
        "batch_size": 32,
    }
    results = train("fast", tmp_path / "plain.csv", tmp_path / "student", dev=corpus / "dev.csv", **options)[
        "Results"
    ]
    assert next(row["mean"] for row in results if row["measure"] == "single_label.accuracy") > 0.9


def test_runs_give_a_mean_and_spread(corpus, tmp_path, run):
    invented.write_vectors(tmp_path / "vectors.txt", binary=False)
    status, out, _ = run(
        "train",
        "word2vec-lstm",
        corpus / "dev.csv",
        "--test",
        corpus / "test.csv",
        "--vectors",
        tmp_path / "vectors.txt",
        "--epochs",
        1,
        "--runs",
        2,
        "--json",
        "-o",
        tmp_path / "model",
    )
    row = next(row for row in json.loads(out)["Results"] if row["set"].startswith("test"))
    assert status == 0 and row["runs"] == 2 and row["sd"] > 0


def test_bad_training_data_gets_its_message_first(corpus, tmp_path, run):
    (tmp_path / "odd.csv").write_text("text,label\none,care\ntwo,liberty\n")
    status, _, err = run("train", "bert-lstm", tmp_path / "odd.csv", "-o", tmp_path / "model")
    assert status == 2 and "row 2 has the label 'liberty'" in err
    status, _, err = run(
        "train", "bert-lstm", corpus / "dev.csv", "--test", corpus / "dev.csv", "-o", tmp_path / "model"
    )
    assert status == 2 and "shared with the dev or test rows" in err
    assert not (tmp_path / "model").exists()
    pl.read_csv(corpus / "dev.csv").filter(pl.col("labels") != "purity").write_csv(tmp_path / "gap.csv")
    assert (
        "Empty class: no training row is purity"
        in run("train", "lexicon", tmp_path / "gap.csv", "-o", tmp_path / "model")[2]
    )


def test_training_never_replaces_a_folder_that_is_not_a_model(corpus, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(InputError, match="other than a model"):
        train("lexicon", corpus / "dev.csv", tmp_path)


def test_the_papers_cleaning_and_double_sampling():
    text = "@you I've 2 cats &amp; can't STOP! #BLM https://example.org"
    assert van_luenen(pl.Series([text]))[0] == "i have cats and can not stop blm"
    targets = np.eye(2)[[0] * 1000 + [1] * 999]
    assert targets[double_sampled(targets)].sum(0).tolist() == [1000, 1998]
