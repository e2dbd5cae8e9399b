"""The matcher's speed beside the `liwc` package, and the built-in emotion lists beside NRC's."""

import json
import re
import statistics
import timeit
from collections import Counter
from importlib.resources import files

import liwc
import polars as pl
from common import arguments, print_table, texts_of

import rhetorica
from rhetorica.extractors.dictionary_files import EMOTIONS, read_dictionary
from rhetorica.extractors.matcher import Matcher
from rhetorica.text.tokens import Tokens

if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    texts = texts_of(options.data, "moral/mftc", "moral/mfrc", "hate/dynahate", "hate/davidson")

    # The package cannot read phrases, so both get MFD 2.0's single words.
    dictionary, path = read_dictionary(options.data / "lexicons/moral/mfd2.0.dic"), options.work / "words.dic"
    number = {name: str(place) for place, name in enumerate(dictionary.categories, 1)}
    entries = (
        "\t".join([term, *map(number.get, found)])
        for term, found in dictionary.terms.items()
        if term.isalpha()
    )
    path.write_text("\n".join(["%", *(f"{place}\t{name}" for name, place in number.items()), "%", *entries]))
    parse, words, as_list = liwc.load_token_parser(path)[0], read_dictionary(path), texts.to_list()
    counters = {
        "`liwc`": lambda: sum(
            Counter(name for word in re.findall(r"\w+", text.lower()) for name in parse(word)).total()
            for text in as_list
        ),
        # A new matcher each time, so that it remembers no word.
        "Rhetorica": lambda: int(Matcher(words).count(Tokens.of(texts)).sum()),
    }
    rows = []
    for name, count in counters.items():
        seconds = statistics.median(timeit.repeat(count, number=1, repeat=5))
        rows.append({"Counter": name, "Posts/s": f"{len(texts) / seconds:,.0f}", "Matches": f"{count():,}"})
    print_table(f"Counting {len(texts):,} posts", rows)

    nrc = json.loads((files("nrclex") / "data/nrc_en.json").read_text())
    (options.work / "nrc.txt").write_text(
        "".join(f"{word}\t{emotion}\t1\n" for word, found in nrc.items() for emotion in found)
    )
    authors = options.data / "authors/pan21/train/en"
    ours, theirs = (
        rhetorica.features(authors, set="emotion", language="en", nrc=each)
        for each in (None, options.work / "nrc.txt")
    )
    correlations = {
        name: f"{pl.select(pl.corr(ours[f'emotion_{name}'], theirs[f'emotion_{name}'])).item():.2f}"
        for name in EMOTIONS
    }
    print_table("Pearson correlation with NRC's counts, by author", [correlations])
