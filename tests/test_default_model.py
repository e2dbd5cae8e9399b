"""What users of other tools report, checked on the shipped models."""

import polars as pl
import pytest

from rhetorica import evaluate, score
from rhetorica.bundle.manifest import find_model, read_manifest
from rhetorica.schema import FOUNDATIONS, LABELS, POLES_OF

HATEFUL = "Those immigrants are filthy vermin and should all be thrown out of our country."
HARMLESS = [
    "We took the early train to the coast and walked along the cliffs.",
    "The recipe needs two eggs, some flour and a little milk.",
    "My sister is repainting her kitchen a pale shade of green.",
    "It rained all afternoon, so the match was moved to Sunday.",
    "The library now opens at nine on weekdays.",
]
both = pytest.mark.parametrize("model", ["default", "fast"])


@both
def test_nothing_to_read_is_empty_and_has_nulls(model):
    scored = score(
        ["", None, "  ", "[deleted]", "[removed]", "https://example.org @someone", HARMLESS[0]], model=model
    )
    assert scored["status"].to_list() == ["empty"] * 6 + ["ok"]
    assert set(scored.select(*LABELS, "moral_label", "labels").null_count().row(0)) == {6}


def test_other_languages_are_refused_and_short_posts_are_not():
    refused = [
        "Die Katze schläft den ganzen Tag in der Sonne",
        "Le chat dort toute la journée au soleil",
        "Кошка спит",
        "猫は寝ている",
    ]
    scored = score([*refused, "ok lol ya", "😀", "El gato duerme todo el día al sol"])
    assert scored["status"].to_list() == ["unsupported_language"] * 4 + ["ok"] * 3
    assert scored["lang"].to_list() == ["de", "fr", "ru", "ja", "en", "en", "es"]
    assert scored["hate"][:4].null_count() == 4


@pytest.mark.parametrize("place", [0, 50, 100])
def test_one_hateful_sentence_among_a_thousand_harmless_words_is_found(place):
    sentences = HARMLESS * 20
    assert "hate" in score([" ".join([*sentences[:place], HATEFUL, *sentences[place:]])])["labels"][0]


@both
def test_length_alone_raises_no_score(model):
    short, long, longer = (score([" ".join(HARMLESS * times)], model=model) for times in (4, 20, 200))
    assert longer["labels"].to_list() == [["non_moral"]]
    for label in ("hate", *FOUNDATIONS):
        assert longer[label][0] <= min(short[label][0], long[label][0]) + 0.01


@pytest.mark.parametrize(
    "text", ["Kill the process", "the county fair", "We went to the county fair on Saturday"]
)
def test_literal_uses_are_not_moral(text):
    scored = score([text])
    assert (scored["moral_label"][0], scored["labels"].to_list()) == ("non-moral", [["non_moral"]])


@pytest.mark.parametrize(
    "text",
    ["I am a white woman", "Mohammed Khan", "Rachel Goldberg", "Fuck this shit, my damn car broke again"],
)
def test_identities_names_and_swearing_are_not_hate(text):
    assert "hate" not in score([text])["labels"][0]


@both
def test_case_and_cleaning_change_nothing(model):
    raw = "RT @someone: It's CRUEL to leave them out in the cold!! https://example.org/x"
    copies = [raw, raw.upper(), raw.lower(), "it is cruel to leave them out in the cold"]
    assert score(copies, model=model).select(LABELS).n_unique() == 1


def test_a_hashtag_is_read_as_its_words():
    assert score(["#HelpTheHomeless", "help the homeless"]).select(LABELS).n_unique() == 1


@both
def test_a_shipped_model_knows_its_false_alarms_in_each_language(model):
    for manifest in map(read_manifest, find_model(model)):
        assert sorted(manifest.baselines) == manifest.languages


@both
def test_plain_cases_in_both_languages(model):
    texts = [
        HATEFUL,
        "Los inmigrantes son una plaga de delincuentes, hay que echarlos a todos",
        "Es una crueldad dejar sufrir a esos niños",
    ]
    labels = score(texts, model=model)["labels"].to_list()
    assert "hate" in labels[0] and "hate" in labels[1] and "care_harm" in labels[2]


def test_a_pole_is_never_likelier_than_its_foundation(example):
    scored = score(example).filter(status="ok")
    for foundation, poles in POLES_OF.items():
        assert scored.select((pl.max_horizontal(poles) <= pl.col(foundation)).all()).item()


@pytest.mark.parametrize(
    ("corpus", "gold", "path", "floor"),
    [
        ("moral/mftc", "majority", "foundations.macro_f1", 0.66),
        ("moral/mfrc", "any", "foundations.macro_auc", 0.825),
        ("moral/stormfront", "majority", "foundations.macro_auc", 0.93),
        ("moral/spanish", "majority", "foundations.macro_auc", 0.90),
        ("hate/stormfront", "majority", "labels.hate.auc", 0.91),
        ("hate/hatecheck", "majority", "labels.hate.macro_f1", 0.89),
        ("hate/hatecheck_es", "majority", "labels.hate.macro_f1", 0.84),
        ("hate/hascosva", "majority", "labels.hate.auc", 0.90),
    ],
)
def test_the_shipped_model_keeps_its_accuracy(shared, corpus, gold, path, floor):
    found = evaluate(shared / "data" / corpus / "test.jsonl.gz", gold=gold, resamples=0)["sets"][0]
    for name in path.split("."):
        found = found[name]
    assert found["value"] >= floor
