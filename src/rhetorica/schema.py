"""The names and types of the tables that every layer shares."""

import polars as pl

POLES_OF = {
    "care_harm": ("care", "harm"),
    "fairness_cheating": ("fairness", "cheating"),
    "loyalty_betrayal": ("loyalty", "betrayal"),
    "authority_subversion": ("authority", "subversion"),
    "purity_degradation": ("purity", "degradation"),
}
FOUNDATIONS = tuple(POLES_OF)
POLES = tuple(pole for pair in POLES_OF.values() for pole in pair)
MORAL_LABELS = (*POLES, *FOUNDATIONS, "non_moral")
LABELS = (*MORAL_LABELS, "hate")
HATE = LABELS.index("hate")
# What coders are asked for in an audit.
AUDITED = ("hate", *FOUNDATIONS)

# The 11-way task: the columns that compete, and what `moral_label` calls each.
CLASS_COLUMNS = (*POLES, "non_moral")
CLASS_NAMES = (*POLES, "non-moral")

# `hate` is calibrated for a collection in which this share of posts is hateful.
REFERENCE_HATE_RATE = 0.1

TIME = pl.Datetime("us", "UTC")
POST = pl.Schema(
    {
        "id": pl.String(),
        "author": pl.String(),
        "time": TIME,
        "group": pl.String(),
        "text": pl.String(),
        "repost": pl.Boolean(),
    }
)
SCORES = pl.Schema(
    {
        "lang": pl.String(),
        "status": pl.String(),
        **dict.fromkeys(LABELS, pl.Float64()),
        "moral_label": pl.String(),
        "labels": pl.List(pl.String()),
    }
)
SCORED_POST = pl.Schema({**POST, **SCORES})
AUTHOR = pl.Schema(
    {
        **dict.fromkeys(("author", "lang"), pl.String()),
        **dict.fromkeys(("posts", "reposts", "hateful_posts"), pl.Int64()),
        **dict.fromkeys(("hate_rate", "hate_rate_low", "hate_rate_high", "spreader"), pl.Float64()),
        "verdict": pl.String(),
        "evidence": pl.List(pl.String()),
        **dict.fromkeys(FOUNDATIONS, pl.Float64()),
        **dict.fromkeys(("scored_posts", "hateful_reposts"), pl.Int64()),
    }
)
