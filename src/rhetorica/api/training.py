"""Training a model by recipe."""

import inspect
import statistics
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from rhetorica.api.evaluation import Files, as_paths
from rhetorica.bundle.manifest import check_replaceable
from rhetorica.errors import InputError, require_extra
from rhetorica.files import remove, whole_folder
from rhetorica.models.loading import AUTHOR_RECIPES
from rhetorica.progress import log
from rhetorica.training.author_job import Tables
from rhetorica.training.finishing import record_metrics
from rhetorica.training.job import prepare

_RECIPES = {
    "lexicon": "lexicon.train_lexicon",
    "word2vec-lstm": "lstm.train_word2vec_lstm",
    "bert-lstm": "lstm.train_bert_lstm",
    "encoder": "encoder.train_encoder",
    "fast": "fast.train_fast",
    "cervero": "cervero.train_cervero",
    "spreader": "spreader.train_spreader",
}
_WITHOUT_TORCH = ("lexicon", *AUTHOR_RECIPES)
_POSITIVE = ("epochs", "learning_rate", "batch_size", "layers", "vocabulary", "runs")


def train(
    recipe: str,
    files: Files,
    output: str | Path,
    *,
    dev: Files = (),
    test: Files = (),
    runs: int = 1,
    seed: int = 0,
    text: str | None = None,
    label: str | None = None,
    languages: Sequence[str] | None = None,
    terms: str | Path | None = None,
    **options: Any,
) -> Tables:
    """Write a model folder, and return tables of results by title. `options` are the recipe's own."""
    trainer, output = _trainer(recipe), Path(output)
    for name, value in {**options, "runs": runs}.items():
        if name in _POSITIVE and value is not None and value <= 0:
            raise InputError(f"{_flag(name)} is {value}", "Give a number above 0.")
    check_replaceable(output)
    if recipe in AUTHOR_RECIPES:
        unused = {
            "dev": dev,
            "test": test,
            "runs": runs > 1,
            "label": label,
            "languages": languages,
            "terms": terms,
        }
        _check_options(recipe, trainer, [*options, *(name for name, given in unused.items() if given)])
        with whole_folder(output) as folder:
            return dict(trainer(as_paths(files), folder, seed=seed, text=text, **options))

    _check_options(recipe, trainer, list(options))
    job = prepare(
        as_paths(files),
        as_paths(dev),
        as_paths(test),
        output,
        text=text,
        label=label,
        terms=terms,
        languages=languages,
        seed=seed,
    )
    results = []
    with whole_folder(output) as folder:
        for run in range(runs):
            if runs > 1:
                log.info("Run %d of %d.", run + 1, runs)
            place = folder / "extra run" if run else folder
            place.mkdir(exist_ok=True)
            trainer(job, place, seed=seed + run, **options)
            results.append(record_metrics(place, job))
            remove(folder / "extra run")
    remove(job.checkpoint)
    return {"Results": [_over_runs(key, [result[key] for result in results]) for key in results[0]]}


def _over_runs(key: tuple[str, str], values: list[float]) -> dict[str, Any]:
    spread = statistics.stdev(values) if len(values) > 1 else None
    return {
        "set": key[0],
        "measure": key[1],
        "mean": statistics.fmean(values),
        "sd": spread,
        "runs": len(values),
    }


def _trainer(recipe: str) -> Callable[..., Any]:
    if recipe not in _RECIPES:
        raise InputError(f"there is no recipe {recipe!r}", f"Use one of: {', '.join(_RECIPES)}.")
    if recipe not in _WITHOUT_TORCH:
        require_extra("train", "torch", "transformers", "onnx", "onnxscript")
    module, function = _RECIPES[recipe].split(".")
    trainer: Callable[..., Any] = getattr(import_module(f"rhetorica.training.{module}"), function)
    return trainer


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _check_options(recipe: str, trainer: Callable[..., Any], given: list[str]) -> None:
    own = [
        name for name, each in inspect.signature(trainer).parameters.items() if each.kind is each.KEYWORD_ONLY
    ]
    for name in given:
        if name not in own:
            raise InputError(
                f"the {recipe} recipe takes no {_flag(name)}",
                f"Its own options are {', '.join(map(_flag, own))}.",
            )
