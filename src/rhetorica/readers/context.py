"""What every reader is given: the user's choices, and the account of the rows."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from rhetorica.errors import InputError

MAX_RECORD_BYTES = 32 * 2**20
MAX_NESTING = 100
MAX_WORKBOOK_BYTES = 2**30
BATCH_ROWS = 8192
BATCH_CHARACTERS = 8 * 2**20
_MOST_LISTED = 1000


@dataclass(frozen=True)
class ReadOptions:
    """Column names (`none` for no column), and how to treat dates and damage."""

    text: str | None = None
    author: str | None = None
    time: str | None = None
    group: str | None = None
    id: str | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    skip_damaged: bool = False

    def __post_init__(self) -> None:
        if self.date_order not in (None, "day-first", "month-first"):
            raise InputError(f"{self.date_order!r} is not a date order", "Use day-first or month-first.")

    @property
    def named(self) -> dict[str, str]:
        roles = ("text", "author", "time", "group", "id")
        return {role: getattr(self, role) for role in roles if getattr(self, role)}


@dataclass
class Tally:
    """Rows read = rows kept + rows skipped, by reason."""

    kept: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    damaged: list[str] = field(default_factory=list)
    ignored_files: list[Path] = field(default_factory=list)
    private_groups: set[str] = field(default_factory=set)

    @property
    def read(self) -> int:
        return self.kept + self.skipped.total()

    def summary(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.most_common())
        counts = f"Read {self.read:,} rows: {self.kept:,} kept, {self.skipped.total():,} skipped"
        lines = [f"{counts} ({reasons})." if reasons else f"{counts}."]
        lines += [f"  damaged: {place}" for place in self.damaged]
        if self.ignored_files:
            names = ", ".join(path.name for path in self.ignored_files[:5])
            lines.append(
                f"Passed over {len(self.ignored_files):,} files that hold no posts, such as {names}."
            )
        return "\n".join(lines)


@dataclass(frozen=True)
class Reading:
    """One file being read."""

    path: Path
    name: str
    options: ReadOptions
    tally: Tally

    def error(self, cause: str, remedy: str, line: int | None = None) -> InputError:
        if line and line < 0:
            return InputError(cause, remedy, f"{self.name}, record {-line}")
        return InputError(cause, remedy, self.name, line)

    def damaged(self, cause: str, line: int | None, remedy: str = "Mend the record") -> None:
        """Stop, unless the user chose to step over damaged records."""
        if not self.options.skip_damaged:
            raise self.error(cause, f"{remedy}, or step over it with --skip-damaged.", line)
        self.tally.skipped["damaged"] += 1
        if len(self.tally.damaged) < _MOST_LISTED:
            self.tally.damaged.append(str(self.error(cause, "", line)))

    def too_large(self, line: int | None) -> InputError:
        cause = f"a record is over the limit of {MAX_RECORD_BYTES >> 20} MiB"
        return self.error(cause, "Check for a missing line break or closing quote.", line)
