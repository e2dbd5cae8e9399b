"""Opening a model folder as the right kind of model."""

from pathlib import Path

from rhetorica.bundle.manifest import Manifest
from rhetorica.errors import InputError
from rhetorica.models.protocols import AuthorModel, PostModel

AUTHOR_RECIPES = ("cervero", "spreader")
POST_RECIPES = ("lexicon", "word2vec-lstm", "bert-lstm", "encoder", "fast")


def check_post_model(folder: Path, manifest: Manifest) -> None:
    if manifest.recipe in AUTHOR_RECIPES:
        raise InputError("this model scores authors, not posts", "Use it with `rhetorica profile`.", folder)
    if manifest.recipe not in POST_RECIPES:
        raise InputError(f"the recipe {manifest.recipe!r} is unknown", "Upgrade Rhetorica.", folder)


def load_post_model(folder: Path, manifest: Manifest, device: str = "cpu") -> PostModel:
    check_post_model(folder, manifest)
    # Each kind is imported when it is needed, which keeps a cold start short.
    match manifest.recipe:
        case "encoder":
            from rhetorica.models.encoder import Encoder

            return Encoder(folder, manifest, device)
        case "fast":
            from rhetorica.models.convolution import Convolution

            return Convolution(folder, manifest, device)
        case "word2vec-lstm" | "bert-lstm":
            from rhetorica.models.lstm import Lstm

            return Lstm(folder, manifest, device)
        case _:
            from rhetorica.models.lexicon import WordCount

            return WordCount(folder, manifest)


def load_author_model(folder: Path, manifest: Manifest) -> AuthorModel:
    if manifest.recipe == "cervero":
        from rhetorica.models.ensemble import Ensemble

        return Ensemble(folder, manifest)
    from rhetorica.models.spreader import Spreader

    return Spreader(folder, manifest)
