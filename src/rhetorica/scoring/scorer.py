"""The one scorer behind Python, the command line, HTTP and the cluster."""

import hashlib
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock

import msgspec
import numpy as np
import polars as pl

from rhetorica import __version__
from rhetorica.bundle.manifest import find_model, is_built_in, read_manifest
from rhetorica.cores import map_slices
from rhetorica.models.calibration import calibrated
from rhetorica.models.loading import check_post_model, load_post_model
from rhetorica.models.protocols import PostModel
from rhetorica.models.runtime import check_device
from rhetorica.schema import CLASS_COLUMNS, CLASS_NAMES, LABELS
from rhetorica.text.language import detect_languages

_STATUSES = ("empty", "unsupported_language", "ok")
_CLASS_PLACES = [LABELS.index(column) for column in CLASS_COLUMNS]


_CLASS_NAMES = np.array([*CLASS_NAMES, None], object)


def _label_lists(passed: np.ndarray, scored: np.ndarray) -> pl.Series:
    """Built once for each combination that occurs, since lists are slow to make."""
    bits = np.where(scored, passed @ (1 << np.arange(len(LABELS))), -1)
    combinations, rows = np.unique(bits, return_inverse=True)
    names = [
        None if each < 0 else " ".join(label for place, label in enumerate(LABELS) if each >> place & 1)
        for each in combinations.tolist()
    ]
    return pl.Series(names, dtype=pl.String).str.extract_all(r"[a-z_]+")[rows]


class Scorer:
    def __init__(self, folders: tuple[Path, ...], device: str = "cpu") -> None:
        self.folders, self.device = folders, device
        self.manifests = [read_manifest(folder) for folder in folders]
        for folder, manifest in zip(folders, self.manifests, strict=True):
            check_post_model(folder, manifest)
        check_device(device)
        self.labels = [label for label in LABELS if any(label in each.labels for each in self.manifests)]
        self.sha256 = hashlib.sha256(msgspec.json.encode(self.manifests)).hexdigest()
        self.fingerprint = f"{__version__} {self.sha256} {device}"
        self._place_of = {
            language: place
            for place, manifest in reversed(list(enumerate(self.manifests)))
            for language in manifest.languages
        }
        self.languages = sorted(self._place_of)
        self._models: dict[int, PostModel] = {}
        self._loading = Lock()

    def _model(self, place: int) -> PostModel:
        with self._loading:
            if place not in self._models:
                self._models[place] = load_post_model(self.folders[place], self.manifests[place], self.device)
            return self._models[place]

    def scores(
        self, texts: pl.Series, threads: int | None = None, language: str | None = None
    ) -> pl.DataFrame:
        """A row a text, with the columns of `schema.SCORES`. `language` skips the language check."""
        return pl.concat(map_slices(lambda part: self._scores(part, language), texts, threads))

    def _scores(self, texts: pl.Series, language: str | None) -> pl.DataFrame:
        languages = (
            pl.Series([language] * len(texts), dtype=pl.String) if language else detect_languages(texts)
        )
        codes = languages.to_list()
        places = np.array([self._place_of.get(code, -1) for code in codes], int)
        probabilities = np.full((len(texts), len(LABELS)), np.nan)
        passed = np.zeros(probabilities.shape, bool)
        for place in np.unique(places[places >= 0]):
            rows, model = np.flatnonzero(places == place), self._model(int(place))
            probabilities[rows] = calibrated(model.manifest, model.logits(texts.gather(rows)))
            passed[rows] = probabilities[rows] >= [
                model.manifest.thresholds.get(label, 0.5) for label in LABELS
            ]

        contenders = np.nan_to_num(probabilities[:, _CLASS_PLACES], nan=-1)
        best = np.where(contenders[:, :-1].max(1) >= 0, contenders.argmax(1), len(CLASS_NAMES))
        statuses = [
            _STATUSES[(place >= 0) + (code is not None)]
            for place, code in zip(places.tolist(), codes, strict=True)
        ]
        return pl.DataFrame(
            [
                languages.alias("lang"),
                pl.Series("status", statuses, pl.String),
                *(
                    pl.Series(*column, nan_to_null=True)
                    for column in zip(LABELS, probabilities.T.copy(), strict=True)
                ),
                pl.Series("moral_label", _CLASS_NAMES[best].tolist(), pl.String),
                _label_lists(passed, places >= 0).alias("labels"),
            ]
        )


def load_scorer(model: str | Path = "default", device: str = "cpu") -> Scorer:
    """Kept between calls, until the model's folder changes."""
    if is_built_in(model):
        return _built_in(model, device)
    folders = tuple(folder.resolve() for folder in find_model(model))
    stamps = tuple((path.name, path.stat().st_mtime_ns) for folder in folders for path in folder.iterdir())
    return _cached(folders, device, stamps)


@cache
def _built_in(name: str, device: str) -> Scorer:
    return Scorer(tuple(find_model(name)), device)


@lru_cache(maxsize=3)
def _cached(folders: tuple[Path, ...], device: str, _stamps: object) -> Scorer:
    return Scorer(folders, device)
