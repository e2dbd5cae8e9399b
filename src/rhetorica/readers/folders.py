"""Which files of a folder hold posts."""

import os
import re
from pathlib import Path

from rhetorica.readers.platforms.x_archive import TWEET_FILE

DATA_SUFFIXES = {
    *("", ".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".xml", ".xlsx", ".xls"),
    *(".parquet", ".gz", ".zst", ".bz2", ".xz"),
}
_NOT_POSTS = re.compile(r"(?i)(readme|licen[cs]e|truth)(\.\w+)?$|~\$")


def files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files to read, in name order, and those passed over."""
    wanted: list[Path] = []
    passed_over: list[Path] = []

    def refuse(error: OSError) -> None:
        raise error

    for parent, subfolders, names in os.walk(folder, onerror=refuse, followlinks=True):
        names = [name for name in names if not name.startswith(".")]
        # An export of one of these kinds has many files, of which only some are posts.
        only = [name for name in names if TWEET_FILE.fullmatch(name) or name.startswith("utterances.json")]
        only = only or [name for name in names if name == "result.json" and len(subfolders) + 1 >= len(names)]
        is_study = "run.json" in names and "private" in subfolders
        is_archive_root = "Your archive.html" in names
        subfolders[:] = [
            name
            for name in subfolders
            if not (
                only or is_study or name.startswith((".", "__MACOSX")) or (is_archive_root and name != "data")
            )
        ]
        for name in names:
            path = Path(parent, name)
            is_data = path.suffix.lower() in DATA_SUFFIXES and not _NOT_POSTS.match(name) and not is_study
            (wanted if (name in only if only else is_data) else passed_over).append(path)
    return sorted(wanted), sorted(passed_over)
