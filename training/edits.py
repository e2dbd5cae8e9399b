"""Cheap changes to a text. Most change its meaning too, so a teacher must label the result."""

import re
import tomllib
import unicodedata
from pathlib import Path
from random import Random

_LOOKALIKES = dict(zip("aeiost", "431057", strict=True))


class GroupNames:
    """Names of groups, in lists whose members can stand in each other's place."""

    def __init__(self, language: str, protected_only: bool = False) -> None:
        lists = tomllib.loads(Path(__file__).with_name("groups.toml").read_text("utf-8"))[language]
        kinds = [kind["groups"] + ([] if protected_only else kind["others"]) for kind in lists.values()]
        self._peers = {name: names for names in kinds for name in names}
        longest_first = sorted(self._peers, key=len, reverse=True)
        self._pattern = re.compile(rf"\b(?:{'|'.join(longest_first)})\b")

    def swapped(self, text: str, random: Random) -> str:
        names = self._pattern.findall(text.lower())
        if not names:
            return text
        old = random.choice(names)
        return re.sub(rf"(?i)\b{old}\b", random.choice(self._peers[old]), text)


def cropped(text: str, random: Random) -> str:
    """One sentence or clause where there are several; otherwise a run of words."""
    clauses = [clause for clause in re.split(r"(?<=[.!?,;:])\s+", text) if clause.count(" ") >= 2]
    if len(clauses) > 1:
        return random.choice(clauses)
    words = text.split()
    length = random.randint(min(3, len(words)), len(words))
    start = random.randint(0, len(words) - length)
    return " ".join(words[start : start + length])


def spliced(first: str, second: str, random: Random) -> str:
    """Two texts side by side, or the start of one running into the end of the other."""
    if random.random() < 0.5:
        return " ".join(random.sample([first, second], 2))
    head, tail = first.split(), second.split()
    return " ".join(head[: random.randint(1, len(head) or 1)] + tail[random.randrange(len(tail) or 1) :])


def misspelled(text: str, random: Random) -> str:
    """The same words, with slips of the finger or disguises. The meaning stays."""
    words = text.split()
    long_words = [place for place, word in enumerate(words) if len(word) > 3]
    for place in random.sample(long_words, min(len(long_words), 1 + len(words) // 15)):
        word = words[place]
        at = random.randrange(1, len(word) - 1)
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        words[place] = random.choice(
            [
                head + tail,
                head + tail[0] + letter + tail[1:],
                head + letter * random.randint(2, 3) + tail,
                f"{head} {letter}{tail}",
                " ".join(word),
                "".join(_LOOKALIKES.get(each, each) if random.random() < 0.6 else each for each in word),
                word + "\0",
                "\0" + word,
            ]
        )
    return re.sub(" ?\0 ?", "", " ".join(words))


def unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub("[\u0301\u0308]", "", unicodedata.normalize("NFD", text)))
