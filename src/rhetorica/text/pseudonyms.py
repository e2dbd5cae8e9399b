"""Replacing who wrote a post, and whom and what it names, with keyed pseudonyms."""

import hmac
import os
import re
import secrets
from collections.abc import Set
from pathlib import Path

import polars as pl

from rhetorica.errors import InputError
from rhetorica.text.cleaning import LINK, MENTION, rewrite_matching

_BARE_LINK = r"\b(?:[\w-]{1,63}\.){1,5}[a-z]{2,6}/\S+|\b(?:at|tg)://\S+"
_EMAIL = r"\b[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w"
_NAMING = re.compile(rf"(?i)(?P<link>{LINK}|{_BARE_LINK})|{_EMAIL}|/?(?:{MENTION})")
_SHORTEST_KEY = 16


def default_key_file() -> Path:
    from platformdirs import user_config_path

    return user_config_path("rhetorica") / "pseudonym.key"


class Pseudonyms:
    def __init__(self, key_file: str | Path | None = None) -> None:
        path = Path(key_file) if key_file else default_key_file()
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                file.write(secrets.token_hex(32))
        self._key = path.read_bytes().strip()
        if len(self._key) < _SHORTEST_KEY:
            remedy = "Name a file that does not exist yet, and a key is made there."
            raise InputError(f"the key is shorter than {_SHORTEST_KEY} bytes", remedy, path)

    def of(self, kind: str, value: str) -> str:
        return f"{kind}_{hmac.digest(self._key, f'{kind}:{value}'.encode(), 'sha256').hex()[:16]}"

    def _replacement(self, match: re.Match[str]) -> str:
        if match["link"]:
            return f"https://link.invalid/{self.of('link', match[0])}"
        return "@" + self.of("user", re.sub(r"^/?u/|^/?<?@!?|>$", "", match[0].lower()))

    def _column(self, kind: str, values: pl.Series) -> pl.Series:
        names = {value: self.of(kind, value) for value in values.drop_nulls().unique()}
        return values.replace(names)

    def applied(self, posts: pl.DataFrame, private_groups: Set[str]) -> pl.DataFrame:
        """A handle gets the same pseudonym as an author and as a mention."""
        groups = posts["group"].drop_nulls().unique()
        personal = {
            name: self.of("group", name) for name in groups if name in private_groups or name[:2] == "u_"
        }
        return posts.with_columns(
            self._column("post", posts["id"]),
            self._column("user", posts["author"].str.to_lowercase().str.strip_prefix("@")),
            posts["group"].replace(personal),
            rewrite_matching(
                posts["text"], r"(?i)[@/]|www\.", lambda text: _NAMING.sub(self._replacement, text)
            ),
        )
