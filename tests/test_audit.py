import json

import invented
import polars as pl
import pytest

from rhetorica import InputError, analyze, audit, train
from rhetorica.schema import AUDITED

POSTS = invented.timelines([0.1] * 120, 20).with_columns(id=(pl.int_range(pl.len()) + 10**18).cast(pl.String))
# The coders find hate that the model knows nothing of.
HATEFUL = pl.col("text").str.contains("loathe|filthy|cruel")
TRUTH = POSTS.select(HATEFUL.mean()).item()


@pytest.fixture
def study(trained, tmp_path):
    return analyze(POSTS, tmp_path / "study", model=trained("encoder"))


def coded(sheet):
    return sheet.with_columns(
        hate=HATEFUL.cast(pl.Int8), care_harm=pl.col("text").str.contains("kind|cruel").cast(pl.Int8)
    )


def saved(sheet, path, **options):
    sheet.write_csv(path, **options)
    return path


def hate_rows(study, table="groups.csv"):
    return pl.read_csv(study / table).filter(label="hate")


def test_the_sheet_is_blind_seeded_and_never_overwritten(study, tmp_path):
    sheet = audit.sample(study, 50, tmp_path / "sheet.xlsx")
    assert sheet.columns == ["id", "text", *AUDITED] and set(sheet.select(AUDITED).null_count().row(0)) == {
        50
    }
    assert sheet.equals(audit.sample(study, 50)) and not sheet.equals(audit.sample(study, 50, seed=1))
    assert set(sheet["id"]) < set(audit.sample(study, 80)["id"])
    assert "not coded" in (tmp_path / "sheet.guide.txt").read_text()
    with pytest.raises(InputError, match="may hold someone's coding"):
        audit.sample(study, 50, tmp_path / "sheet.xlsx")


def test_an_audit_corrects_the_study(study, tmp_path, run):
    assert (hate_rows(study)["high"] < TRUTH).all()
    sheet = coded(audit.sample(study, 400))
    # As a spreadsheet gives it back: sorted, with semicolons, words, and its long ids rounded.
    words = sheet.sort("text").with_columns(
        pl.col("hate").replace_strict({1: "Yes", 0: "no"}), id=pl.lit("1E+18")
    )
    sheets = (
        saved(sheet, tmp_path / "first.csv"),
        saved(words.rename(str.upper), tmp_path / "second.csv", separator=";"),
    )
    found = json.loads(run("audit", "apply", study, *sheets, "--json")[1])["labels"]
    assert found["hate"]["agreement"]["cohen_kappa"] == 1 and found["hate"]["recall"]["high"] < 0.6
    rows = hate_rows(study)
    assert rows["corrected"].all() and (rows["low"] < TRUTH).all() and (rows["high"] > TRUTH).all()
    assert hate_rows(study, "trends.csv")["corrected"].all()
    assert not pl.read_csv(study / "groups.csv").filter(label="purity_degradation")["corrected"].any()
    assert "Validated on this data" in (study / "report.html").read_text()


def test_coding_survives_bad_sheets_and_later_runs(study, trained, tmp_path):
    sheet = coded(audit.sample(study, 100))
    audit.apply(study, saved(sheet, tmp_path / "coder.csv"))
    corrected = hate_rows(study)
    bad_sheets = {
        "line 2.*'maybe' under hate": sheet.with_columns(hate=pl.lit("maybe")),
        "not in this study's sample": sheet.with_columns(id=pl.lit("stranger"), text=pl.lit("unheard of")),
        "another post's text": sheet.with_columns(pl.col("id").reverse()),
        "no cell is coded": audit.sample(study, 100),
    }
    for message, bad in bad_sheets.items():
        with pytest.raises(InputError, match=message):
            audit.apply(study, saved(bad, tmp_path / "coder.csv"))
    assert hate_rows(study).equals(corrected)
    analyze(POSTS.head(500), study, model=trained("encoder"))
    assert not hate_rows(study)["corrected"].any()
    analyze(POSTS, study, model=trained("encoder"))
    assert hate_rows(study).equals(corrected)


def test_ids_that_repeat_are_told_apart(trained, tmp_path):
    study = analyze(
        POSTS.head(60).with_columns(id=pl.lit("-1")), tmp_path / "study", model=trained("encoder")
    )
    audit.sample(study, 100, tmp_path / "blank.csv")
    sheet = coded(pl.read_csv(tmp_path / "blank.csv", infer_schema=False))
    assert audit.apply(study, saved(sheet, tmp_path / "coder.csv"))["coded_posts"] == 60


def test_rows_that_trained_a_model_never_validate_it(study, trained, tmp_path):
    sheet = coded(audit.sample(study, 150))
    audit.apply(study, saved(sheet, tmp_path / "coder.csv"))
    train(
        "encoder",
        saved(sheet.head(100), tmp_path / "lessons.csv"),
        tmp_path / "adapted",
        encoder=str(trained("encoder")),
        epochs=1,
    )
    analyze(POSTS, study, model=tmp_path / "adapted")
    assert json.loads((study / "run.json").read_text())["audit"]["coded_posts"] == 50
    assert not set(audit.sample(study, 300)["text"]) & set(sheet["text"][:100])
