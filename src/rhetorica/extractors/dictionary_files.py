"""Reading LIWC's .dic and .dicx, NRC's and eMFD's tables, and the built-in word lists."""

import csv
import re
import tomllib
from pathlib import Path

from rhetorica.errors import InputError
from rhetorica.extractors.dictionary import Condition, Dictionary, Weights
from rhetorica.progress import log
from rhetorica.schema import POLES_OF
from rhetorica.text.encodings import read_text

WORD_LISTS = Path(__file__).parent / "wordlists"
EMOTIONS = "anger anticipation disgust fear joy sadness surprise trust positive negative".split()
_CONDITION = r"(?:\(([^()]+)\)|<([^<>]+)>)(\d+)(?:/(\d+))?"
_EMFD_NAMES = dict(
    zip(("care", "fairness", "loyalty", "authority", "sanctity"), POLES_OF.values(), strict=True)
)


def built_in_lists(name: str, language: str) -> dict[str, list[str]]:
    """Each category's terms, with those of its children."""
    content = tomllib.loads((WORD_LISTS / f"{name}_{language}.toml").read_text("utf-8"))
    parents = content.pop("parents", {})
    lists = {
        category: [term.replace("_", " ") for term in terms.split()] for category, terms in content.items()
    }
    for parent, children in parents.items():
        lists[parent] = lists.get(parent, []) + [term for child in children for term in lists[child]]
    return lists


def built_in_dictionary(name: str, language: str) -> Dictionary:
    lists = built_in_lists(name, language)
    terms: dict[str, Weights] = {}
    for category, members in lists.items():
        for term in members:
            terms.setdefault(term, {})[category] = 1
    return Dictionary(list(lists), terms, lemma_language=language)


def read_dictionary(path: str | Path, language: str = "en") -> Dictionary:
    """Recognised by content. `language` picks the word column of a translated NRC table."""
    lines = read_text(Path(path)).splitlines()
    filled = [line for line in lines if line.strip()]
    try:
        if sum(line.strip() == "%" for line in filled) >= 2:
            dictionary = _dic(lines, path)
        else:
            separator = max("\t,;", key="".join(filled[:3]).count)
            dictionary = _table(list(csv.reader(filled, delimiter=separator)), language)
    except (ValueError, IndexError, csv.Error) as error:
        if isinstance(error, InputError):
            raise
        dictionary = Dictionary([], {})
    if not any(dictionary.terms.values()) and not dictionary.conditions:
        raise InputError(
            "no dictionary entries were found",
            "Give a LIWC .dic or .dicx, an NRC lexicon or eMFD's table.",
            path,
        )
    return dictionary


def _dic(lines: list[str], path: str | Path) -> Dictionary:
    first, second = [place for place, line in enumerate(lines) if line.strip() == "%"][:2]
    names = {}
    for number, line in enumerate(lines[first + 1 : second], first + 2):
        if match := re.match(r"\s*(\d+)\s+([^\s(][^\t(]*)", line):
            names[int(match[1])] = match[2].strip()
        elif line.strip():
            raise InputError("this is not a category", "Write its number, a tab and its name.", path, number)
    undeclared: set[int] = set()

    def weights(ids: list[str]) -> Weights:
        numbers = [int(each) for each in ids if each]
        undeclared.update(set(numbers) - names.keys())
        return {names[number]: 1 for number in numbers if number in names}

    def condition(term: str, offset: int, tests: str, then: Weights, otherwise: Weights | None) -> Condition:
        words = [test for test in tests.split() if not test.isdigit()]
        categories = list(weights([test for test in tests.split() if test.isdigit()]))
        return Condition(term, offset, words, categories, then, otherwise)

    terms: dict[str, Weights] = {}
    conditions = []
    for number, line in enumerate(lines[second + 1 :], second + 2):
        if not line.strip():
            continue
        entry = line.strip().lower()
        # A tab ends the term, even one such as "catch 22"; without one, the first number does.
        match = re.fullmatch(r"([^\t]+)\t(.*)" if "\t" in entry else r"(.+?) +((?:[\d<]|\(\d).*)", entry)
        if match is None or re.sub(rf"{_CONDITION}|[\d\s,]", "", match[2]):
            raise InputError(
                "this is not an entry", "Write a term, a tab and its categories' numbers.", path, number
            )
        term, ids = match[1].strip(), match[2]
        plain = weights(re.findall(r"\d+", re.sub(_CONDITION, "", ids)))
        if preceded := re.fullmatch(r"\(([\w' ]+)\)\s+(\S+)", term):
            conditions.append(condition(preceded[2], -1, preceded[1], plain, None))
            continue
        terms.setdefault(term, {}).update(plain)
        for before, after, then, otherwise in re.findall(_CONDITION, ids):
            conditions.append(
                condition(term, -1 if before else 1, before or after, weights([then]), weights([otherwise]))
            )
    if undeclared:
        log.warning(
            "%s: entries use categories that are not declared, and these are ignored: %s.",
            path,
            sorted(undeclared),
        )
    return Dictionary(list(dict.fromkeys(names.values())), terms, conditions)


def _weight(cell: str) -> float:
    return 1.0 if cell.strip().lower() == "x" else float(cell.replace(",", ".").strip() or 0)


def _table(rows: list[list[str]], language: str) -> Dictionary:
    header = [name.strip().lower() for name in rows[0]]
    terms: dict[str, Weights] = {}

    def add(term: str, weights: Weights) -> None:
        terms.setdefault(term.strip().lower(), {}).update(
            {name: value for name, value in weights.items() if value}
        )

    if "care_p" in header:
        for row in rows[1:]:
            cells = dict(zip(header, row, strict=False))
            poles = {name: pair[_weight(cells[f"{name}_sent"]) < 0] for name, pair in _EMFD_NAMES.items()}
            add(cells["word"], {pole: _weight(cells[f"{name}_p"]) for name, pole in poles.items()})
        return Dictionary([pole for pair in POLES_OF.values() for pole in pair], terms)
    if header[0] != "dicterm" and set(EMOTIONS) <= set(header):
        tongue = {"en": "english", "es": "spanish"}[language]
        others = [place for place, name in enumerate(header) if name not in EMOTIONS]
        word = next((place for place in others if tongue in header[place]), others[-1])
        for row in rows[1:]:
            add(row[word], {emotion: _weight(row[header.index(emotion)]) for emotion in EMOTIONS})
        return Dictionary(EMOTIONS, terms, lemma_language=language)
    if header[0] == "dicterm":
        categories = [name.strip() for name in rows[0][1:]]
        for term, *cells_of_term in rows[1:]:
            add(term, dict(zip(categories, map(_weight, cells_of_term), strict=False)))
        return Dictionary([name for name in categories if name], terms)
    # NRC's older files open with a page of notes.
    for row in rows:
        if len(row) == 3 and row[1] in EMOTIONS:
            add(row[0], {row[1]: _weight(row[2])})
    return Dictionary(
        EMOTIONS, {term: found for term, found in terms.items() if found}, lemma_language=language
    )
