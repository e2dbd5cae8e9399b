"""Everything a study says about groups and periods."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
import polars as pl

from rhetorica.aggregate import comparison, validated
from rhetorica.aggregate.intervals import wilson, with_shares
from rhetorica.aggregate.ledger import Ledger, flagged
from rhetorica.aggregate.moments import Moments, of_the_rest
from rhetorica.errors import InputError
from rhetorica.schema import AUDITED, FOUNDATIONS

FEWEST_AUTHORS = 5
# Stands in for the rule above where an export names no authors at all.
FEWEST_ANONYMOUS_POSTS = 20
PERIODS = {"day": "1d", "week": "1w", "month": "1mo", "year": "1y"}
_LONGEST_SPAN_IN_DAYS = {"day": 21, "week": 120, "month": 1830}
_FEWEST_FOR_A_NOTICE = 10


@dataclass(frozen=True)
class Summary:
    """Each table has a row a cell and label, and `safe` says whether a report may show it."""

    period: str
    groups: pl.DataFrame
    overall: pl.DataFrame
    trends: pl.DataFrame
    overall_trends: pl.DataFrame
    among_hateful: pl.DataFrame
    differences: pl.DataFrame
    notices: pl.DataFrame
    public_names: dict[str, str]
    anonymous: bool


def check_period(period: str | None) -> None:
    if period is not None and period not in PERIODS:
        raise InputError(f"{period!r} is not a period", f"Use {', '.join(PERIODS)}.")


def choose_period(days: Counter[int]) -> str:
    """By the span of the middle 98% of posts, so that one stray date does not decide."""
    if not days:
        return "month"
    first, last = np.quantile(list(days), [0.01, 0.99], weights=list(days.values()), method="inverted_cdf")
    return next((name for name, span in _LONGEST_SPAN_IN_DAYS.items() if last - first <= span), "year")


def _survey(ledger: Ledger, private: Set[str]) -> tuple[bool, pl.Expr, dict[str, str]]:
    """Whether nobody is named; which rows may count in totals; and what to call groups in public."""
    named_after_member = pl.col("author").str.to_lowercase() == pl.col("group").str.to_lowercase()
    sizes = pl.concat(
        rows.filter("ok")
        .group_by("group")
        .agg(
            posts=pl.len(),
            authors=pl.col("author").drop_nulls().n_unique(),
            personal=named_after_member.any(),
        )
        for rows in ledger.by_author.parts()
    )
    sizes = sizes.group_by("group").agg(pl.col("posts", "authors").sum(), pl.col("personal").any())
    anonymous = sizes["authors"].sum() == 0
    small = sizes.filter(~_safe(anonymous))
    in_small = pl.col("group").is_in(small["group"].implode())
    pool = pl.DataFrame(
        {
            "posts": small["posts"].sum(),
            "authors": sum(
                rows.filter(in_small, "ok")["author"].drop_nulls().n_unique()
                for rows in ledger.by_author.parts()
                if len(small)
            ),
        }
    )
    # Otherwise a total, less the groups that are shown, would give away the few that are not.
    counted = pl.lit(True) if pool.select(_safe(anonymous)).item() else ~in_small
    names, masked = {}, 0
    for group, personal in (
        sizes.sort("posts", "group", descending=[True, False]).select("group", "personal").iter_rows()
    ):
        hide = personal or group in private or group.startswith("u_")
        masked += hide
        names[group] = f"Private group {masked}" if hide else group
    return anonymous, counted, names


def _safe(anonymous: bool) -> pl.Expr:
    return pl.col("posts") >= FEWEST_ANONYMOUS_POSTS if anonymous else pl.col("authors") >= FEWEST_AUTHORS


def summarise(
    ledger: Ledger,
    labels: Sequence[str],
    private_groups: Set[str],
    period: str | None = None,
    coded: pl.DataFrame | None = None,
) -> Summary:
    """`coded` holds an audit's answers, which then correct the figures."""
    period = period or choose_period(ledger.days)
    start = pl.col("day").dt.truncate(PERIODS[period]).alias("period")
    anonymous, counted, public_names = _survey(ledger, private_groups)
    values = {label: flagged(label) for label in labels}
    if coded is not None:
        values |= {
            validated.mean_of(label): pl.col(label).fill_null(0) for label in AUDITED if label in labels
        }
    foundations = {label: flagged(label) for label in FOUNDATIONS if label in labels} or {
        "hate": flagged("hate")
    }
    groups, uncounted = Moments(["group"], values, detailed=True), Moments(["group"], values, detailed=True)
    overall, overall_trends = Moments(["all"], values), Moments(["all", "period"], values)
    trends = Moments(["group", "period"], values)
    hateful, all_hateful = Moments(["group"], foundations), Moments(["group"], foundations)
    for part in ledger.by_author.parts():
        scored = part.filter("ok").with_columns(start, all=pl.lit(True))
        rows = scored.filter(counted)
        groups.add(rows)
        uncounted.add(scored.filter(~counted))
        overall.add(rows)
        overall_trends.add(rows.drop_nulls("period"))
        trends.add(scored.drop_nulls("period"))
        hateful.add(rows.filter(flagged("hate")))
        all_hateful.add(rows.filter(flagged("hate")).with_columns(group=pl.lit(None, pl.String)))

    def shares(*tables: pl.DataFrame) -> pl.DataFrame:
        return with_shares(pl.concat(tables)).with_columns(safe=_safe(anonymous), corrected=False, coded=0)

    tables = {
        "groups": shares(groups.table(), uncounted.table()).sort("group", maintain_order=True),
        "overall": shares(overall.table()),
        "trends": shares(trends.table()),
        "overall_trends": shares(overall_trends.table()),
        "rest": shares(of_the_rest(groups.table(), overall.table())),
    }
    if coded is not None:
        coded = coded.with_columns(start, all=counted)
        tables = {
            name: validated.corrected(table, coded, is_rest=name == "rest") for name, table in tables.items()
        }
    habit = pl.when(pl.col("authors") > 0).then(pl.col("habitual") / pl.col("authors"))
    low, high = wilson(habit, pl.col("authors"))
    tables["groups"] = tables["groups"].with_columns(author_share=habit, author_low=low, author_high=high)
    return Summary(
        period=period,
        differences=comparison.against_the_rest(tables["groups"], tables.pop("rest")),
        among_hateful=shares(all_hateful.table(), hateful.table()),
        notices=_notices(tables["groups"], ledger, labels),
        public_names=public_names,
        anonymous=anonymous,
        **tables,
    )


def _notices(groups: pl.DataFrame, ledger: Ledger, labels: Sequence[str]) -> pl.DataFrame:
    """Figures that rest mostly on a few accounts, or much on copies of the same texts."""
    watched = [label for label in AUDITED if label in labels]
    extra_copies = pl.concat(
        part.group_by("group", "key")
        .agg(pl.col("flags").first(), extra=pl.len() - 1)
        .filter(pl.col("extra") > 0)
        .group_by("group")
        .agg(**{label: (pl.col("extra") * flagged(label)).sum() for label in watched})
        for part in ledger.by_wording.parts()
    )
    copies = (
        extra_copies.group_by("group")
        .sum()
        .unpivot(index="group", variable_name="label", value_name="copies")
    )
    cells = groups.filter(pl.col("label").is_in(watched), pl.col("y") >= _FEWEST_FOR_A_NOTICE)
    cells = cells.join(copies, on=["group", "label"], how="left", maintain_order="left")
    # In a small group, three accounts write half of anything.
    most = (7 / pl.col("clusters")).clip(0.5, 0.9)
    cells = cells.with_columns(
        few_accounts=pl.col("top") > most * pl.col("y"),
        copied=pl.col("copies").fill_null(0) > pl.col("y") / 4,
    )
    return cells.filter(pl.col("few_accounts") | pl.col("copied")).select(
        "group", "label", "few_accounts", "copied", "safe"
    )
