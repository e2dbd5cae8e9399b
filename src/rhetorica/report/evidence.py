"""private/evidence.html."""

from typing import Any

import polars as pl

from rhetorica.aggregate.exemplars import Exemplars
from rhetorica.report.pages import render


def evidence_page(
    accounts: pl.DataFrame,
    to_review: int,
    exemplars: Exemplars,
    marks: dict[int, list[tuple[str, bool]]],
    public_names: dict[str, str],
) -> str:
    """`marks` holds each evidence post's text in pieces, by its row."""
    groups: dict[str, dict[str, dict[str, Any]]] = {group: {} for group in public_names}
    for post in exemplars.typical.iter_rows(named=True):
        groups[post["group"]].setdefault(post["label"], {"posts": [], "phrases": []})["posts"].append(post)
    for group, label, phrases in exemplars.phrases.iter_rows():
        groups[group].setdefault(label, {"posts": []})["phrases"] = phrases
    return render(
        "evidence.html",
        accounts=accounts.to_dicts(),
        to_review=to_review,
        posts={post["row"]: post for post in exemplars.evidence.iter_rows(named=True)},
        marks=marks,
        groups={group: appeals for group, appeals in groups.items() if appeals},
        public_names=public_names,
    )
