import numpy as np
import polars as pl
import pytest
from statsmodels.api import OLS, add_constant
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from rhetorica.aggregate.comparison import against_the_rest
from rhetorica.aggregate.correction import Coded, prediction_powered
from rhetorica.aggregate.intervals import benjamini_hochberg, wilson, with_shares
from rhetorica.aggregate.moments import Moments, of_the_rest
from rhetorica.aggregate.sampling import draw_sample
from rhetorica.models.calibration import sigmoid
from rhetorica.schema import AUDITED


def community(random, level, authors=300):
    """Posts whose authors differ both in how much they post and in how often they have the label."""
    author = np.repeat(np.arange(authors), random.geometric(1 / 12, authors))
    return author, (random.random(len(author)) < sigmoid(level + random.normal(size=authors))[author]) * 1.0


def truth_at(level):
    return sigmoid(level + np.random.default_rng(0).normal(size=10**6)).mean()


def sums(keys, rows, detailed=False):
    moments = Moments(keys, {"hate": pl.col("value")}, detailed)
    for part in (
        rows.with_columns(author=pl.col("key")).with_columns(part=pl.col("key") % 3).partition_by("part")
    ):
        moments.add(part)
    return moments.table()


def test_clustered_intervals_cover_the_truth():
    random = np.random.default_rng(1)
    worlds = [community(random, -2.5, 100) for _ in range(1000)]
    rows = pl.concat(
        pl.DataFrame({"group": number, "key": author, "value": value})
        for number, (author, value) in enumerate(worlds)
    )
    shares = with_shares(sums(["group"], rows))
    assert 0.93 <= ((shares["low"] <= truth_at(-2.5)) & (shares["high"] >= truth_at(-2.5))).mean() <= 0.97


def test_a_share_of_nought_has_an_interval_like_its_neighbours():
    rows = pl.concat(
        pl.DataFrame({"group": count, "key": np.arange(100) // 10, "value": np.arange(100) < count})
        for count in (0, 1)
    )
    none, one = with_shares(sums(["group"], rows))["high"]
    assert 0.04 < none < one < 0.15


def test_a_difference_allows_for_authors_who_post_in_both_groups():
    random = np.random.default_rng(2)
    author, value = community(random, -1)
    inside = random.random(len(author)) < 0.4
    rows = pl.DataFrame({"group": np.where(inside, "a", "b"), "all": True, "key": author, "value": value})
    groups = sums(["group"], rows, detailed=True)
    tables = (
        with_shares(table).with_columns(safe=True, corrected=False)
        for table in (groups, of_the_rest(groups, sums(["all"], rows)))
    )
    found = against_the_rest(*tables).row(0, named=True)
    fit = OLS(value, add_constant(inside * 1.0)).fit(cov_type="cluster", cov_kwds={"groups": author})
    assert (found["low"], found["high"]) == pytest.approx(tuple(fit.conf_int()[1]), abs=0.003)


def test_wilson_and_the_false_discovery_rate_match_statsmodels():
    low, high = wilson(pl.lit(0.1), pl.lit(30))
    assert pl.select(low=low, high=high).row(0) == pytest.approx(proportion_confint(3, 30, method="wilson"))
    p = np.random.default_rng(0).random(50) ** 3
    np.testing.assert_allclose(benjamini_hochberg(p), multipletests(p, method="fdr_bh")[1])


@pytest.mark.parametrize("level", [-1, -2.5, -4.3], ids=["30%", "10%", "2%"])
def test_corrected_intervals_cover_the_truth_though_the_model_is_biased(level):
    random, truth, covered = np.random.default_rng(3), truth_at(level), []
    for seed in range(1000):
        author, value = community(random, level)
        scores = sigmoid(
            1.2 * (2.5 * value + random.normal(size=len(value)) + 0.3 * random.normal(size=300)[author]) - 3.5
        )
        posts = pl.DataFrame({"row": np.arange(len(value)), "group": "a", **dict.fromkeys(AUDITED, scores)})
        rows, weights = draw_sample(lambda posts=posts: [posts], 300, seed).select("row", "weight")
        variance = (np.bincount(author, scores - scores.mean()) ** 2).sum() / len(value) ** 2
        found = prediction_powered(
            scores.mean(), variance, Coded(scores[rows], value[rows], weights.to_numpy(), author[rows])
        )
        covered.append(found.low <= truth <= found.high)
    assert 0.93 <= np.mean(covered) <= 0.97


def test_unclustered_estimates_match_ppi_python():
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    random = np.random.default_rng(4)
    value = (random.random(50_000) < 0.3) * 1.0
    scores = sigmoid(3 * value + random.normal(size=len(value)) - 1)
    found = prediction_powered(
        scores.mean(),
        scores.var() / len(scores),
        Coded(scores[:500], value[:500], np.ones(500), np.arange(500)),
    )
    assert found.share == pytest.approx(ppi_mean_pointestimate(value[:500], scores[:500], scores, lam=1)[0])
    assert (found.low, found.high) == pytest.approx(
        np.ravel(ppi_mean_ci(value[:500], scores[:500], scores, alpha=0.05, lam=1)), abs=0.002
    )
