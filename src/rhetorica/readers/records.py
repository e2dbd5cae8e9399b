"""What the format readers hand on: records with their place in the file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

Record = dict[str, Any]
# The line that a record starts on, or minus its number where lines say nothing; and the record.
Records = Iterator[tuple[int, Record]]
# The key under which a chat's message carries the chat's own fields.
CHAT = "\0chat"


class Post(NamedTuple):
    """A post in the producer's own types, before times are read."""

    id: Any
    author: Any
    time: Any
    group: Any
    text: Any
    repost: Any = False
    private_group: bool = False


@dataclass(frozen=True)
class Platform:
    """A producer's field map. `post` returns a string to skip a record for that reason."""

    recognises: Callable[[Record], bool]
    post: Callable[[Record], Post | str]
    # Splits a record that holds several posts, such as a page of results.
    unpack: Callable[[Record], Iterable[Record]] | None = None


def flattened(record: Record, prefix: str = "") -> Record:
    """Nested objects' fields under dotted names."""
    flat: Record = {}
    for name, value in record.items():
        if type(value) is dict:
            flat |= flattened(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat
