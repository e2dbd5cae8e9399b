"""The `lexicon` recipe: count a dictionary's words. Training only turns counts into probabilities."""

from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar

from rhetorica.bundle.manifest import Manifest
from rhetorica.extractors.matcher import Matcher
from rhetorica.models.classes import softmax
from rhetorica.models.lexicon import class_scores
from rhetorica.schema import MORAL_LABELS
from rhetorica.text.tokens import Tokens
from rhetorica.training.finishing import finish
from rhetorica.training.job import Job
from rhetorica.training.single_label import class_rows, learnable_classes, save_moral_dictionary

# Below one, so that a single match outweighs non-moral, as in the classic count.
_ONE_MATCH_WINS = 0.5


def train_lexicon(job: Job, folder: Path, *, seed: int, lexicon: str | Path | None = None) -> None:
    texts, targets = class_rows(job.train, "training")
    learnable_classes(targets)
    dictionary = save_moral_dictionary(lexicon, job.languages[0], folder)
    counts = Matcher(dictionary).count(Tokens.of(texts)).toarray()

    bar = _ONE_MATCH_WINS
    if (counts % 1).any():
        # eMFD gives nearly every word some weight, so its bar has to be learned.
        bars = np.quantile(counts.max(1), np.linspace(0.05, 0.95, 19))
        bar = float(
            max(
                bars,
                key=lambda bar: targets[np.arange(len(counts)), class_scores(counts, 1, bar).argmax(1)].sum(),
            )
        )

    def loss(sharpness: float) -> float:
        return float(-(targets * np.log(softmax(class_scores(counts, sharpness, bar)) + 1e-12)).sum())

    options = {"sharpness": float(minimize_scalar(loss, bounds=(0.5, 20)).x), "bar": bar}
    manifest = Manifest(
        recipe="lexicon", languages=job.languages, labels=list(MORAL_LABELS), cleaning="none", options=options
    )
    finish(folder, manifest, job, calibrate=False)
