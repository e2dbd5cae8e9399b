"""A model folder: a manifest, and the weight files that it lists. Loading one never runs code."""

from pathlib import Path
from typing import Any

import msgspec

from rhetorica.errors import InputError
from rhetorica.files import sha256

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
# An author model keeps a copy of the post model whose scores it learned from.
POST_MODEL = "posts"
BUILT_IN = Path(__file__).parent.parent / "weights"


class DataSource(msgspec.Struct, frozen=True):
    name: str
    rows: int
    sha256: str
    labelled_by: str = "not stated"
    terms: str = "not stated"


class Baseline(msgspec.Struct, frozen=True):
    """How a model's cubed `hate` scores fall on harmless posts."""

    level: float  # their mean, divided by what their median accounts for
    variance_per_mean: float


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    recipe: str
    languages: list[str]
    labels: list[str]
    cleaning: str
    thresholds: dict[str, float] = {}
    # label -> slope and intercept, applied to the logit
    calibration: dict[str, tuple[float, float]] = {}
    # By language. Left out when unset, so that a model without them keeps its hash.
    baselines: dict[str, Baseline] | msgspec.UnsetType = msgspec.UNSET
    options: dict[str, Any] = {}
    training_data: list[DataSource] = []
    metrics: dict[str, Any] = {}
    hashes: dict[str, str] = {}


def write_manifest(folder: Path, manifest: Manifest) -> None:
    files = sorted(path for path in folder.iterdir() if path.is_file() and path.name != MANIFEST)
    manifest = msgspec.structs.replace(manifest, hashes={path.name: sha256(path) for path in files})
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    restore = "Copy the model folder again, or train it again."
    try:
        content = msgspec.json.decode(path.read_bytes(), type=dict)
        if content.get("format_version") != FORMAT_VERSION:
            cause = f"the model has format version {content.get('format_version')}, not {FORMAT_VERSION}"
            raise InputError(cause, "Upgrade Rhetorica.", path)
        manifest = msgspec.convert(content, Manifest)
    except msgspec.DecodeError as error:
        raise InputError(f"the manifest is damaged ({error})", restore, path) from None
    for name, digest in manifest.hashes.items():
        file = folder / name
        if file.parent != folder or not file.is_file() or sha256(file) != digest:
            raise InputError("this file is missing or differs from the manifest", restore, file)
    return manifest


def is_built_in(name: str | Path) -> bool:
    return name in ("default", "fast")


def find_model(name: str | Path) -> list[Path]:
    """The folders behind a model's name: one, or one for each language."""
    root = BUILT_IN / name if is_built_in(name) else Path(name)
    if (root / MANIFEST).is_file():
        return [root]
    folders = sorted(path.parent for path in root.glob(f"[a-z][a-z]/{MANIFEST}"))
    if not folders:
        remedy = "Name a built-in model (default, fast) or a folder made by `rhetorica train`."
        raise InputError(f"there is no model {str(name)!r}", remedy)
    return folders


def check_replaceable(folder: Path) -> None:
    """Refuse to train into a folder that holds anything but a model."""
    if not folder.exists():
        return
    if folder.is_dir():
        entries = [path for path in folder.iterdir() if path.name != ".DS_Store"]
        if (folder / MANIFEST).is_file():
            if {path.name for path in entries} <= {MANIFEST, *read_manifest(folder).hashes}:
                return
        elif all(path.is_dir() and (len(path.name) == 2 or path.name == POST_MODEL) for path in entries):
            for path in entries:
                check_replaceable(path)
            return
    raise InputError("this holds something other than a model", "Choose a new or empty folder.", folder)
