"""The template environment. Autoescaping is what keeps a post's text from becoming markup."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rhetorica import __version__
from rhetorica.schema import AUDITED, FOUNDATIONS, POLES_OF


def percent(share: float | None) -> str:
    if share is None:
        return "–"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def label_name(label: str) -> str:
    return "non-moral" if label == "non_moral" else label.replace("_", "/")


def with_interval(figure: dict[str, Any] | None) -> str:
    if not figure or figure["value"] is None:
        return "–"
    interval = "" if figure["low"] is None else f" ({figure['low']:.3f} to {figure['high']:.3f})"
    return f"{figure['value']:.3f}{interval}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("rhetorica.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": percent,
        "name": label_name,
        "figure": with_interval,
        "count": "{:,}".format,
        "decimal": lambda value: "–" if value is None else f"{value:.2f}",
    }
    environment.globals |= {
        "version": __version__,
        "FOUNDATIONS": FOUNDATIONS,
        "POLES_OF": POLES_OF,
        "AUDITED": AUDITED,
    }
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)
