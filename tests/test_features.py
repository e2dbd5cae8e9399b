import invented
import numpy as np
import polars as pl
import pytest

from rhetorica import InputError, features
from rhetorica.extractors.dictionary_files import EMOTIONS, built_in_lists, read_dictionary
from rhetorica.extractors.vectors import read_vectors

DIC = """%
01\tmoral
2 pronoun
7\tverb
9\tfiller
%
harm\t\t1
harm*\t7
harmon*\t9
kind\t<of>9/1
kind of blue\t2
like\t(02)7/9
i 2
war\t1
war\t7 55
war crime*\t1
catch 22\t9
(i) mean*\t9
mean\t1
niño\t2
"""


def counts(tmp_path, content, text, encoding="utf-8", name="liwc", **options):
    (tmp_path / "file").write_bytes(content.encode(encoding))
    chosen = {"liwc": "psycholinguistic", "nrc": "emotion"}[name]
    row = (
        features([text], set=chosen, **{"language": "en", name: tmp_path / "file", **options})
        .drop("id", "author", "lang")
        .row(0, named=True)
    )
    return {column.removeprefix(f"{chosen}_"): value for column, value in row.items() if value}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HARM!", {"moral": 1}),
        ("harmful harmony", {"verb": 1, "filler": 1}),
        ("kind", {"moral": 1}),
        ("kind of", {"filler": 1}),
        ("kind of blue", {"pronoun": 1}),
        ("I like", {"pronoun": 1, "verb": 1}),
        ("so like", {"filler": 1}),
        ("war", {"moral": 1, "verb": 1}),
        ("war crimes", {"moral": 1}),
        ("catch 22", {"filler": 1}),
        ("so mean, I mean", {"moral": 1, "pronoun": 1, "filler": 1}),
        ("@harm https://example.org/harm", {}),
    ],
)
def test_the_rules_of_a_dic(tmp_path, text, expected):
    assert counts(tmp_path, DIC, text) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_dic_as_it_is_really_saved(tmp_path, encoding, ending):
    assert counts(tmp_path, DIC.replace("\n", ending), "niño harm", encoding) == {"pronoun": 1, "moral": 1}


def test_a_phrase_does_not_span_two_posts(tmp_path):
    (tmp_path / "d.dic").write_text(DIC)
    table = features(["war", "crime"], set="psycholinguistic", liwc=tmp_path / "d.dic")
    assert table["psycholinguistic_verb"].to_list() == [1, 0]


def test_dicx_and_both_layouts_of_nrc(tmp_path):
    assert counts(tmp_path, "DicTerm,A,B\nna,X,\nnull,,0.5\n", "na null null") == {"A": 1, "B": 1}
    assert counts(tmp_path, "Notes\n\nstorm\tfear\t1\nstorm\tjoy\t0\n", "storms", name="nrc") == {"fear": 1}
    wide = "\t".join(["English Word", *EMOTIONS, "Spanish Word"]) + "\nstorm\t1" + "\t0" * 9 + "\ttormenta\n"
    assert counts(tmp_path, wide, "tormenta", name="nrc", language="es") == {"anger": 1}
    with pytest.raises(InputError, match="no dictionary entries"):
        counts(tmp_path, "just some words", "text")


def test_the_published_moral_dictionaries(shared):
    for name in ("mft_original.dic", "mfd2.0.dic", "emfd_scoring.csv"):
        path = shared / "data/lexicons/moral" / name
        assert len(read_dictionary(path).terms) > 300
        assert (
            features(["They kill and betray"], set="moral", moral_dictionary=path)
            .select(pl.sum_horizontal("^moral_.*$"))
            .item()
            > 0
        )


def test_style_is_the_same_from_raw_posts_and_from_pan_placeholders():
    raw = ["RT @a: Cats run... #pets https://example.org", "@b a cat runs 👍🏽 …"]
    pan = ["RT #USER#: Cats run... #HASHTAG# #URL#", "#USER# a cat runs 👍🏽 …"]
    table = features(
        pl.DataFrame({"author": ["raw", "raw", "pan", "pan"], "text": raw + pan}), set="style"
    ).drop("author", "lang", "posts")
    assert table.width == 17 and table.n_unique() == 1
    row = {name.removeprefix("style_"): value for name, value in table.row(0, named=True).items()}
    assert [row[name] for name in ("retweets", "urls", "hashtags", "mentions", "ellipses", "emoji")] == [
        1,
        1,
        1,
        2,
        2,
        1,
    ]
    assert [row[f"words_{name}"] for name in ("min", "max", "mean", "sd", "range")] == [4, 6, 5, 1, 2]
    assert row["type_token_ratio"] == pytest.approx(4 / 6, abs=1e-5)


@pytest.mark.parametrize("binary", [True, False])
def test_personality_is_the_mean_cosine_to_each_poles_adjectives(tmp_path, binary):
    poles = built_in_lists("personality", "en")
    words = ["boat", "rope", *dict.fromkeys(word for adjectives in poles.values() for word in adjectives)]
    vectors = invented.write_vectors(tmp_path / "vectors", words, binary)
    unit = dict(zip(words, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))
    expected = np.mean(
        [
            unit[word] @ unit[adjective]
            for word in ("boat", "boat", "rope")
            for adjective in poles["openness_low"]
        ]
    )
    table = features(
        ["Boat boat rope unheard"], set="personality", vectors=tmp_path / "vectors", language="en"
    )
    assert table["personality_openness_low"][0] == pytest.approx(expected, abs=1e-5)
    (tmp_path / "vectors").write_bytes((tmp_path / "vectors").read_bytes()[:-500])
    with pytest.raises(InputError, match="truncated"):
        read_vectors(tmp_path / "vectors")


def test_built_in_lists_serve_both_languages_and_leave_others_null():
    table = features(
        [
            "I am so afraid of the dark",
            "Tengo mucho miedo de la noche",
            "Ich habe große Angst vor der dunklen Nacht",
            "",
        ]
    )
    assert table["emotion_fear"].fill_null(-1).sign().to_list() == [1, 1, -1, -1]
    assert table["personality_stability_low"][0] > table["personality_stability_high"][0]


def test_no_identity_word_carries_an_emotion():
    english = "black white asian lesbian gay trans queer immigrant refugee foreigner muslim jew christian woman man disabled deaf blind"
    spanish = "negro negra blanco gitano lesbiana gay trans inmigrante refugiado extranjero musulmán judío mujer hombre discapacitado sordo"
    for language, text in (("en", english), ("es", spanish)):
        assert (
            features([text], set="emotion", language=language)
            .select(pl.sum_horizontal("^emotion_.*$"))
            .item()
            == 0
        )
