"""The one exception that users are meant to see."""

import importlib.util
from pathlib import Path


class InputError(ValueError):
    """Something the user can put right: where it is, what is wrong, and what to do."""

    def __init__(
        self, cause: str, remedy: str = "", file: str | Path | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, remedy, file, line)
        self.cause, self.remedy, self.file, self.line = cause, remedy, file, line

    def __str__(self) -> str:
        place = [str(self.file)] if self.file else []
        if self.line:
            place.append(f"line {self.line}")
        prefix = ", ".join(place) + ": " if place else ""
        return f"{prefix}{self.cause.rstrip('.')}. {self.remedy}".strip()


def require_extra(extra: str, *modules: str) -> None:
    missing = [name for name in modules if importlib.util.find_spec(name) is None]
    if missing:
        raise InputError(
            f"this needs the `{extra}` extra ({', '.join(missing)} is not installed)",
            f'In the Rhetorica folder, run: pip install ".[{extra}]"',
        )
