"""Folders written by released versions must open whole. Add to tests/released; never regenerate it."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from rhetorica import audit, score

RELEASED = Path(__file__).parent / "released/1"


@pytest.mark.parametrize("recipe", ["encoder", "fast", "lexicon"])
def test_a_stored_model_gives_the_scores_it_gave(recipe):
    stored = json.loads((RELEASED / "scores.json").read_text())
    found = score(stored["texts"], model=RELEASED / recipe)["care_harm"].to_list()
    assert found == pytest.approx(stored[recipe], abs=0.02)


def test_a_stored_study_keeps_its_posts_and_its_coding(tmp_path):
    study = shutil.copytree(RELEASED / "study", tmp_path / "study")
    assert audit.apply(study)["coded_posts"] == 30
    before, after = (pl.read_csv(folder / "groups.csv") for folder in (RELEASED / "study", study))
    assert after["share"].to_list() == pytest.approx(before["share"].to_list()) and after["corrected"].any()
