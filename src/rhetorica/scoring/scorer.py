"""The one scorer behind Python, the command line, HTTP and the cluster."""

import hashlib
from functools import lru_cache
from pathlib import Path
from threading import Lock

import msgspec
import numpy as np
import polars as pl

from rhetorica import __version__
from rhetorica.bundle.manifest import find_model, read_manifest
from rhetorica.cores import map_slices
from rhetorica.models.calibration import calibrated
from rhetorica.models.loading import check_post_model, load_post_model
from rhetorica.models.protocols import PostModel
from rhetorica.models.runtime import check_device
from rhetorica.schema import CLASS_COLUMNS, CLASS_NAMES, LABELS, SCORES
from rhetorica.text.language import detect_languages

_CLASS_PLACES = [LABELS.index(column) for column in CLASS_COLUMNS]


@lru_cache(maxsize=4096)
def _label_names(bits: int) -> str:
    return "|".join(label for place, label in enumerate(LABELS) if bits >> place & 1)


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
        bits = (passed @ (1 << np.arange(len(LABELS)))).tolist()
        scored = (places >= 0).tolist()
        columns = [
            languages,
            [
                "ok" if ok else "unsupported_language" if code else "empty"
                for ok, code in zip(scored, codes, strict=True)
            ],
            *np.ascontiguousarray(probabilities.T),
            pl.Series([*CLASS_NAMES, None]).gather(best),
            pl.Series(
                [_label_names(row) if ok else None for row, ok in zip(bits, scored, strict=True)],
                dtype=pl.String,
            ).str.extract_all(r"\w+"),
        ]
        return pl.DataFrame(dict(zip(SCORES, columns, strict=True)), SCORES, nan_to_null=True)


def load_scorer(model: str | Path = "default", device: str = "cpu") -> Scorer:
    """Kept between calls, until the model's folder changes."""
    folders = tuple(folder.resolve() for folder in find_model(model))
    stamps = tuple((path.name, path.stat().st_mtime_ns) for folder in folders for path in folder.iterdir())
    return _cached(folders, device, stamps)


@lru_cache(maxsize=3)
def _cached(folders: tuple[Path, ...], device: str, _stamps: object) -> Scorer:
    return Scorer(folders, device)
