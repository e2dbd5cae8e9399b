"""Invented posts whose labels follow from one cue word, so that a tiny model can learn them."""

import numpy as np
import polars as pl

CUES = {
    "care": "kind",
    "harm": "cruel",
    "fairness": "equal",
    "cheating": "fraud",
    "loyalty": "loyal",
    "betrayal": "traitor",
    "authority": "obey",
    "subversion": "riot",
    "purity": "sacred",
    "degradation": "filthy",
    "non-moral": "weather",
}
HATE_CUE = "loathe"
FILLER = "the and this that with people today house street morning table window door garden they have".split()
VOCABULARY = [*CUES.values(), HATE_CUE, *FILLER]


def sentence(random, *cues):
    words = [*random.choice(FILLER, random.integers(5, 9)), *cues]
    return " ".join(["the", *random.permutation(words)])


def labelled_posts(size, seed):
    random = np.random.default_rng(seed)
    rows = []
    for number in range(size):
        label, hate = list(CUES)[number % len(CUES)], random.random() < 0.2
        text = sentence(random, CUES[label], *[HATE_CUE] * hate)
        rows.append({"text": text, "labels": label, "hate": int(hate), "domain": "ab"[number % 2]})
    return pl.DataFrame(rows)


def timelines(hate_rates, posts_each, seed=0, groups=("north", "south")):
    """An author for each rate, posting through the first months of 2024."""
    random = np.random.default_rng(seed)
    rows = [
        {
            "id": f"{author}-{number}",
            "author": f"writer{author:03}",
            "time": f"2024-{number % 6 + 1:02}-{author % 28 + 1:02}",
            "group": groups[author % len(groups)],
            "text": sentence(
                random, random.choice(list(CUES.values())), *[HATE_CUE] * (number < rate * posts_each)
            ),
        }
        for author, rate in enumerate(hate_rates)
        for number in range(posts_each)
    ]
    return pl.DataFrame(rows)


def write_vectors(path, words=VOCABULARY, binary=True):
    vectors = np.random.default_rng(0).normal(size=(len(words), 24)).astype("<f4")
    cells = [row.tobytes() if binary else " ".join(map(str, row)).encode() for row in vectors]
    entries = (word.encode() + b" " + cell + b"\n" for word, cell in zip(words, cells, strict=True))
    path.write_bytes(f"{len(words)} 24\n".encode() + b"".join(entries))
    return vectors


def write_moral_dic(path):
    poles = list(CUES)[:10]
    categories = [f"{number}\t{pole}" for number, pole in enumerate(poles, 1)]
    entries = [f"{CUES[pole]}*\t{number}" for number, pole in enumerate(poles, 1)]
    path.write_text("\n".join(["%", *categories, "%", *entries]))


def write_pan(folder, authors=24, posts_each=12, language="en", seed=0, flip_class=False):
    """Every other author is a spreader."""
    random = np.random.default_rng(seed)
    (folder / language).mkdir(parents=True)
    opening = "que de los niños en la casa por las mañanas está muy bien " * 2 if language == "es" else ""
    truth = []
    for number in range(authors):
        name, label = f"{language}{seed}x{number:02}", number % 2
        texts = [
            opening + sentence(random, *[HATE_CUE] * (label and place % 2)) for place in range(posts_each)
        ]
        documents = "".join(f"<document><![CDATA[{text} #URL#]]></document>" for text in texts)
        root = f'<author lang="{language}" class="{label ^ flip_class}"><documents>{documents}</documents></author>'
        (folder / language / f"{name}.xml").write_text(root)
        truth.append(f"{name}:::{label}")
    (folder / language / "truth.txt").write_text("\n".join(truth))
    return folder
