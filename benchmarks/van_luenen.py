"""Van Luenen's Tables 3 and 4: train on MFTC's six topics; test on MFTC, Reddit and Stormfront."""

import gzip
import json
import re
import statistics
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from common import DICTIONARIES, arguments, corpus, print_table

import rhetorica
from rhetorica.evaluation.corpus import read_corpus
from rhetorica.text.fingerprints import text_fingerprints


def six_topics(data: Path, split: str, work: Path) -> Path:
    with gzip.open(corpus(data, "moral/mftc", split), "rt") as file:
        (work / f"mftc-{split}.jsonl").write_text(
            "".join(line for line in file if json.loads(line)["domain"] != "davidson")
        )
    return work / f"mftc-{split}.jsonl"


def drop_shared_texts(train: Path, test: Path) -> None:
    own, held = (text_fingerprints(read_corpus(path).rows["text"]) for path in (train, test))
    train.write_text("".join(compress(train.read_text().splitlines(True), ~np.isin(own, held))))


def spacy_vectors(vocab: Path, target: Path) -> Path:
    """Write a spaCy model's vectors in word2vec's binary format."""
    from spacy.strings import hash_string

    table, rows = np.load(vocab / "vectors"), msgspec.msgpack.decode((vocab / "key2row").read_bytes())
    words = (
        word for word in json.loads((vocab / "strings.json").read_text()) if word.isalpha() and word.islower()
    )
    found = sorted((rows[key], word) for word in words if (key := hash_string(word)) in rows)
    entries = (word.encode() + b" " + table[row].astype("<f4").tobytes() for row, word in found)
    target.write_bytes(f"{len(found)} {table.shape[1]}\n".encode() + b"".join(entries))
    return target


def wordnet_entities(nouns: Path, target: Path) -> Path:
    """WordNet's named entities, less any name that is also an ordinary word."""
    synsets = []
    for path in nouns.parent.glob("data.*"):
        for line in path.read_text().splitlines():
            if line[0] != " ":
                fields, gloss = line.split(" | ", 1)
                parts = fields.split()
                names = [
                    re.sub(r"\(.*", "", name).replace("_", " ")
                    for name in parts[4 : 4 + 2 * int(parts[3], 16) : 2]
                ]
                synsets.append(("@i" in parts, names, gloss.strip()))
    ordinary = {name.lower() for named, names, _ in synsets if not named for name in names}
    with target.open("w") as file:
        for named, names, gloss in synsets:
            if named and (
                names := [name for name in names if len(name) > 3 and name.lower() not in ordinary]
            ):
                print(json.dumps({"title": names[0], "aliases": names[1:], "abstract": gloss}), file=file)
    return target


def measured(model: str | Path, tests: dict[str, Path]) -> dict[str, list[float]]:
    """Accuracy, weighted F1, and loyalty's recall, on the single-label rows of each test set."""
    figures = {}
    for name, result in zip(
        tests, rhetorica.evaluate(list(tests.values()), model=model, resamples=0)["sets"], strict=True
    ):
        found = result["single_label"]
        loyalty = next(
            place for place, label in enumerate(found["confusion"]["classes"]) if label.startswith("loyalty")
        )
        row = found["confusion"]["gold_by_predicted"][loyalty]
        figures[name] = [
            found["accuracy"]["value"],
            found["weighted_f1"]["value"],
            row[loyalty] / sum(row),
            found["majority_baseline"]["value"],
        ]
    return figures


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "--vectors", type=Path, required=True, help="a word2vec file, or a spaCy model's vocab folder"
    )
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet/data.noun"))
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    data, work = options.data, options.work / "van-luenen"
    work.mkdir(parents=True, exist_ok=True)
    train, dev, test = (six_topics(data, split, work) for split in ("train", "dev", "test"))
    drop_shared_texts(train, test)
    tests = {
        "MFTC": test,
        "Reddit": corpus(data, "moral/mfrc", "test"),
        "Stormfront": corpus(data, "moral/stormfront", "test"),
    }
    vectors = (
        spacy_vectors(options.vectors, work / "vectors.bin") if options.vectors.is_dir() else options.vectors
    )
    knowledge, mfd = wordnet_entities(options.wordnet, work / "wordnet.jsonl"), data / "lexicons/moral"
    plans = {
        **{
            f"lexicon, {name}": ("lexicon", 1, {"lexicon": mfd / file}) for name, file in DICTIONARIES.items()
        },
        "word2vec-lstm": ("word2vec-lstm", options.runs, {"vectors": vectors}),
        "bert-lstm": ("bert-lstm", options.runs, {}),
        "word2vec-lstm + WordNet": (
            "word2vec-lstm",
            options.runs,
            {"vectors": vectors, "knowledge": knowledge},
        ),
        "word2vec-lstm + MFD 2.0": ("word2vec-lstm", 1, {"vectors": vectors, "lexicon": mfd / "mfd2.0.dic"}),
        "word2vec-lstm, rate 0.1, 20 epochs": (
            "word2vec-lstm",
            1,
            {"vectors": vectors, "learning_rate": 0.1, "patience": 0},
        ),
        "bert-lstm + WordNet": ("bert-lstm", 1, {"knowledge": knowledge}),
    }
    results = {}
    for name, (recipe, runs, settings) in plans.items():
        for seed in range(runs):
            # Each finished run is kept, so that a stopped benchmark carries on.
            kept = work / f"{name} {seed}.json"
            if not kept.exists():
                with TemporaryDirectory(dir=work) as model:
                    rhetorica.train(recipe, train, model, dev=dev, seed=seed, **settings)
                    kept.write_text(json.dumps(measured(model, tests)))
            results.setdefault(name, []).append(json.loads(kept.read_text()))
    results["default"] = [measured("default", tests)]

    def cell(runs: list[dict], name: str, place: int) -> str:
        values = [run[name][place] for run in runs]
        return f"{statistics.fmean(values):.3f}" + (
            f" ± {statistics.stdev(values):.3f}" if len(values) > 1 else ""
        )

    for place, title in enumerate(("Accuracy", "Weighted F1", "Recall of loyalty")):
        print_table(
            title,
            [
                {"Model": model, "Seeds": len(runs), **{name: cell(runs, name, place) for name in tests}}
                for model, runs in results.items()
            ],
        )
    print_table("Always non-moral", [{name: cell(results["default"], name, 3) for name in tests}])


if __name__ == "__main__":
    main()
