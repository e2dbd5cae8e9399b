"""Moral foundations and hate in exports of posts, with evidence and uncertainty."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rhetorica.errors import InputError

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "agreement",
    "analyze",
    "audit",
    "convert",
    "evaluate",
    "features",
    "profile",
    "score",
    "serve",
    "train",
]

if TYPE_CHECKING:
    from rhetorica.api import audit
    from rhetorica.api.analysis import analyze
    from rhetorica.api.evaluation import agreement, evaluate
    from rhetorica.api.tables import convert, features, profile, score
    from rhetorica.api.training import train
    from rhetorica.service.server import serve

_HOMES = {
    "analyze": "api.analysis",
    "train": "api.training",
    "serve": "service.server",
    **dict.fromkeys(("agreement", "evaluate"), "api.evaluation"),
    **dict.fromkeys(("convert", "features", "profile", "score"), "api.tables"),
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that importing the package, and `--help`, cost nothing.
    if name == "audit":
        return import_module("rhetorica.api.audit")
    if name in _HOMES:
        return getattr(import_module(f"rhetorica.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'rhetorica' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
