"""The scripts in training/, which make the shipped models."""

import dataclasses
import tomllib
from pathlib import Path
from random import Random

import corpora
import edits
import encoders
import group_round
import numpy as np
import polars as pl
import pytest
import students
import teachers
import transfer
from hypothesis import given
from hypothesis import strategies as st

from rhetorica.evaluation.corpus import Corpus, read_corpus
from rhetorica.schema import LABELS
from rhetorica.text.fingerprints import text_fingerprints
from rhetorica.text.subwords import SubwordReader
from rhetorica.training.fitting import Schedule


@pytest.fixture
def rows(corpus):
    train, dev = (read_corpus(corpus / f"{split}.csv") for split in ("train", "dev"))
    return corpora.Corpora(
        [corpora.Source("invented", "es", train, dev)], text_fingerprints(dev.rows["text"])
    )


@pytest.mark.parametrize("path", sorted(corpora.HERE.glob("*/*.tsv")), ids=lambda path: path.name)
def test_our_own_rows_are_read_whole_and_credited_to_a_model(path):
    read = read_corpus(path, text="id" if path.parent.name == "labelled" else "text")
    assert len(read.rows) == len(path.read_text("utf-8").splitlines()) - 1
    assert read.rows["hate" if path.parent.name == "harmless" else "care"].null_count() == 0
    terms = tomllib.loads((corpora.HERE / "terms.toml").read_text("utf-8"))
    assert "model-labelled" in terms[f"{path.parent.name}/{path.stem}"]["labelled_by"]


def test_a_swap_changes_one_group_wherever_it_is_named():
    names = edits.GroupNames("en")
    swaps = {names.swapped("Black women vote, as black women should", Random(seed)) for seed in range(30)}
    assert len(swaps) > 10
    for text in swaps:
        first, second = text.removesuffix(" should").split(" vote, as ")
        assert first == second
    assert names.swapped("The mentor is human", Random(0)) == "The mentor is human"


@given(st.text(" abcdefé.,", max_size=60), st.integers(0, 99))
def test_edits_take_any_text_and_invent_no_words(text, seed):
    assert edits.cropped(text, Random(seed)).replace(" ", "") in text.replace(" ", "")
    assert set(edits.spliced(text, "x y", Random(seed)).split()) <= {*text.split(), "x", "y"}
    assert set(edits.misspelled(text, Random(seed))) <= {*text, *" 431057"}


def test_accents_go_and_the_tilde_stays():
    assert edits.unaccented("el niño pingüino está aquí") == "el niño pinguino esta aqui"


def test_batches_hold_each_row_once_and_keep_to_their_size():
    lengths = [[0] * size for size in (3, 50, 7, 7, 1, 20, 9)]
    batches = list(encoders.batches_by_length(lengths, 21))
    assert sorted(sum(batches, [])) == list(range(7))
    assert all(len(batch) == 1 or len(batch) * len(lengths[batch[0]]) <= 21 for batch in batches)


def test_no_variant_is_a_dev_text(rows, monkeypatch):
    dev = rows.sources[0].dev.rows["text"]
    monkeypatch.setattr(transfer, "_VARIANTS", {"es": 2000})
    monkeypatch.setattr(transfer, "refilled", lambda *_: dev.str.to_uppercase().to_list())
    texts = transfer.transfer_texts(rows, "es")["text"]
    assert len(texts) > len(rows.texts("es")) and texts.is_unique().all()
    assert not np.isin(text_fingerprints(texts), rows.held_out).any()


def test_a_student_comes_to_agree_with_its_teacher(rows, tiny_bert, tmp_path):
    schedule, dev = Schedule(14, 6e-3, 32, 0), rows.sources[0].dev.rows["text"]
    teacher = teachers.trained(
        teachers.Teacher(str(tiny_bert), ("es",), schedule), rows, tmp_path / "teacher"
    )
    lessons = pl.DataFrame(
        {"text": rows.texts("es"), "logits": encoders.logits_of(*teacher, rows.texts("es"))}
    )
    student = dataclasses.replace(students.STUDENTS["fast"], encoder=str(tiny_bert), shares={"es": 1})
    network, tokenizer = students.untrained(student, rows)
    students.teach(network, SubwordReader(tokenizer), lessons, schedule, tmp_path / "student")
    taught, learned = (
        encoders.logits_of(*teacher, dev),
        encoders.logits_of(network, SubwordReader(tokenizer), dev),
    )
    hate = LABELS.index("hate")
    assert np.corrcoef(taught[:, hate], learned[:, hate])[0, 1] > 0.8


def test_the_last_round_calls_only_harmless_rows_harmless(rows, tiny_bert, monkeypatch):
    posts = pl.DataFrame({"text": ["los gitanos cantan", "odio a los gitanos"], "hate": [0.0, 1.0]})
    source = dataclasses.replace(rows.sources[0], name="harmless/es", train=Corpus("own", Path(), posts))
    both = dataclasses.replace(rows, sources=[*rows.sources, source])
    assert both.texts("es").equals(rows.texts("es"))

    monkeypatch.setattr(group_round, "_HARMLESS_ROWS", 200)
    monkeypatch.setattr(group_round, "_REPLAYED_ROWS", 1)
    network, tokenizer = students.untrained(
        dataclasses.replace(students.STUDENTS["fast"], encoder=str(tiny_bert)), rows
    )
    earlier = pl.DataFrame({"text": ["earlier"], "logits": np.ones((1, len(LABELS)), np.float32)})
    lessons = group_round.group_lessons(network, SubwordReader(tokenizer), both, "es", earlier)
    texts, hate = lessons["text"][:-1], lessons["logits"].to_numpy()[:, LABELS.index("hate")]
    assert texts.str.ends_with(" cantan").all() and texts.n_unique() > 20
    assert not texts.str.contains("políticos|mosquitos").any()
    assert (hate[:-1] <= -5).all() and hate[-1] == 1
