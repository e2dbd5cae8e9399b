"""Finding the columns of a post among a table's headers."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from rhetorica.readers.context import Reading

# For each role, tiers of names from the most telling to the least.
_NAMES = {
    "text": (
        "fulltext textocompleto",
        "text texto",
        "body content message comment tweet post selftext tweettext posttext commenttext messagetext "
        "commentbody postbody postcontent messagecontent tweetcontent rawcontent textoriginal "
        "contenido mensaje comentario publicacion tuit cuerpo",
        "sentence utterance testcase caption texts posts tweets comments messages frase",
    ),
    "author": (
        "authorid userid accountid fromid senderid idautor idusuario iddeusuario",
        "author autor autora",
        "user username screenname handle account speaker sender from authorname authorusername "
        "userscreenname authorhandle usuario usuaria nombredeusuario cuenta remitente",
    ),
    "time": (
        "createdat createdutc timestamp datetime fechayhora fechahora",
        "time date fecha",
        "created publishedat published postedat posted postdate dateposted datecreated createdtime "
        "sentat unixtimestamp epoch fechadepublicacion fechadecreacion",
    ),
    "group": (
        "group grupo",
        "community subreddit channel forum subforum board chat groupname channelname chatname "
        "comunidad canal foro",
    ),
    "id": ("idstr", "id", "postid tweetid messageid commentid statusid identificador idpublicacion"),
    "repost": ("repost isrepost retweet isretweet",),
    "clock": ("time hora hour",),
    "day": ("date fecha day dia",),
}
_TIERS = {role: [tier.split() for tier in tiers] for role, tiers in _NAMES.items()}
_KNOWN = {name for tiers in _TIERS.values() for tier in tiers for name in tier}


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """A header without its case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name[:200]).casefold())


def recognised(cells: Sequence[Any], reading: Reading) -> int:
    """How many of a row's cells look like headers."""
    wanted = {folded(name) for name in reading.options.named.values()}
    return len({folded(cell) for cell in cells if isinstance(cell, str)} & (_KNOWN | wanted) - {""})


def find_column(name: str, headers: Sequence[str], reading: Reading, role: str) -> str:
    if name in headers:
        return name
    for header in headers:
        if folded(header) == folded(name):
            return header
    raise reading.error(f"there is no column {name!r}", f"Give --{role} one of: {_listed(headers)}.")


def named_columns(headers: Sequence[str], reading: Reading) -> dict[str, str | None]:
    return {
        role: None if name == "none" and role != "text" else find_column(name, headers, reading, role)
        for role, name in reading.options.named.items()
    }


def usual_column(role: str, headers: Sequence[str]) -> list[str]:
    """The headers in the best tier that has any."""
    for tier in _TIERS[role]:
        if found := [header for name in tier for header in headers if folded(header) == name]:
            return found
    return []


def choose_columns(
    headers: Sequence[str], values: Callable[[str], list[Any]], reading: Reading
) -> dict[str, str | None]:
    """Each role's header, or None. `values` gives a sample of a column."""
    chosen = named_columns(headers, reading)
    free = [header for header in headers if header not in chosen.values()]
    if "text" not in chosen:
        chosen["text"] = _text_column(free, values, reading)
    free = [header for header in free if header != chosen["text"]]
    for role in _TIERS:
        chosen.setdefault(role, next(iter(usual_column(role, free)), None))
    if "time" in reading.options.named and chosen["time"] not in (chosen["clock"], chosen["day"]):
        chosen["day"] = None
    if chosen["day"] is None or chosen["clock"] is None:
        chosen["day"] = chosen["clock"] = None
    return chosen


def _text_column(headers: Sequence[str], values: Callable[[str], list[Any]], reading: Reading) -> str:
    def is_prose(header: str) -> bool:
        cells = [cell for cell in values(header) if isinstance(cell, str) and cell]
        return sum(len(re.findall(r"[^\W\d]{2,}\s", cell[:200])) for cell in cells) > 1.5 * len(cells)

    def is_count(header: str) -> bool:
        cells = [str(cell) for cell in values(header) if cell not in (None, "")]
        return bool(cells) and all(cell.isdigit() for cell in cells)

    candidates = usual_column("text", headers)
    if len(candidates) > 1 or (candidates and folded(candidates[0]) not in ("text", "texto")):
        candidates = [header for header in candidates if not is_count(header)]
    candidates = candidates or [
        header for header in headers if is_prose(header) and folded(header) not in _KNOWN
    ]
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise reading.error(
            f"the text could be in any of {_listed(candidates)}", "Name its column with --text."
        )
    raise reading.error(
        "no text column was found", f"Name it with --text. The columns are: {_listed(headers)}."
    )


def _listed(headers: Sequence[str]) -> str:
    return ", ".join(repr(header[:40]) for header in headers[:40])
