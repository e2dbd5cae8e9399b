"""Evaluating post models on labelled corpora."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from rhetorica.bundle.seen import seen_texts
from rhetorica.errors import InputError
from rhetorica.evaluation.corpus import Corpus
from rhetorica.evaluation.metrics import Scores, bootstrap, figure, two_sided_p
from rhetorica.evaluation.tasks import Outcome
from rhetorica.progress import log
from rhetorica.schema import LABELS
from rhetorica.scoring.scorer import Scorer
from rhetorica.text.fingerprints import is_among

HEADLINES = (
    "single_label.accuracy",
    "single_label.weighted_f1",
    "single_label.macro_f1",
    "foundations.macro_f1",
    "foundations.macro_auc",
    "labels.hate.accuracy",
    "labels.hate.macro_f1",
    "labels.hate.auc",
)
_HATECHECK_COLUMNS = ("functionality", "target", "target_ident")
_MOST_SLICES = 200


def nested(flat: dict[str, Any]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for path, value in flat.items():
        *parents, name = path.split(".")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[name] = value
    return tree


def _clusters(rows: pl.DataFrame) -> np.ndarray:
    alone = "\0" + pl.int_range(pl.len()).cast(pl.String)
    keys = pl.col("author").fill_null(alone) if "author" in rows else alone
    return rows.select(keys.rank("dense")).to_series().to_numpy()


def _scores(scorer: Scorer, corpus: Corpus) -> tuple[pl.DataFrame, int]:
    """No labelled row is dropped: those that `score` would refuse are counted, and read all the same."""
    texts = corpus.rows["text"]
    scores = scorer.scores(texts)
    refused = scores["status"] != "ok"
    usual = scores.filter(~refused)["lang"].mode().sort()
    again = scorer.scores(texts.filter(refused), language=usual[0] if len(usual) else scorer.languages[0])
    order = pl.concat([(~refused).arg_true(), refused.arg_true()]).arg_sort()
    return pl.concat([scores.filter(~refused), again])[order], int(refused.sum())


def _checked_scores(scorer: Scorer, corpus: Corpus) -> pl.DataFrame:
    if not set(corpus.labels) & set(scorer.labels):
        cause = f"its labels ({', '.join(corpus.labels) or 'none'}) are not among the model's"
        raise InputError(cause, "Name the label column with --label, or choose another --model.", corpus.path)
    if shared := int(is_among(corpus.rows["text"], seen_texts(scorer.folders)).sum()):
        log.warning(
            "%s: %d texts were in the model's training or dev rows, which flatters it.", corpus.name, shared
        )
    scores, refused = _scores(scorer, corpus)
    if refused > len(scores) / 2:
        cause = f"most of its texts are empty or not in the model's languages ({', '.join(scorer.languages)})"
        raise InputError(cause, "Check --text, or choose another --model.", corpus.path)
    return scores


def headline_values(corpus: Corpus, scorer: Scorer) -> dict[str, float]:
    """The main figures without intervals."""
    found = Outcome(corpus.rows, _scores(scorer, corpus)[0], scorer.labels).scores(
        np.ones((1, len(corpus.rows)))
    )
    return {
        name: round(float(found[name][0]), 4)
        for name in HEADLINES
        if name in found and not np.isnan(found[name][0])
    }


def _slice_columns(corpus: Corpus, by: str | None) -> list[str]:
    columns = [name for name in _HATECHECK_COLUMNS if name in corpus.rows and "functionality" in corpus.rows]
    if by and by.lower() in corpus.rows:
        if corpus.rows[by.lower()].n_unique() > _MOST_SLICES:
            raise InputError(
                f"{by!r} has over {_MOST_SLICES} values", "Break down by a coarser column.", corpus.path
            )
        columns.append(by.lower())
    return list(dict.fromkeys(columns))


def evaluate_posts(
    corpora: Sequence[Corpus], scorer: Scorer, rival: Scorer | None, by: str | None, resamples: int, seed: int
) -> list[dict[str, Any]]:
    """A result for each corpus. The first counts as in-domain, and the others show their drop from it."""
    if by and not any(by.lower() in corpus.rows for corpus in corpora):
        columns = sorted({name for corpus in corpora for name in corpus.rows.columns} - set(LABELS))
        raise InputError(f"no test set has a column {by!r}", f"Give --by one of: {', '.join(columns)}.")

    def measure(
        model: Scorer, gold: pl.DataFrame, scores: pl.DataFrame, seed: int
    ) -> tuple[dict[str, Any], Scores]:
        outcome = Outcome(gold, scores, model.labels)
        draws = bootstrap(outcome.scores, _clusters(gold), resamples, seed)
        figures = {name: figure(values) for name, values in draws.items()}
        return {"rows": len(gold), **nested(outcome.counts() | figures)}, draws

    results, in_domain = [], None
    for place, corpus in enumerate(corpora):
        scores = _checked_scores(scorer, corpus)
        result, draws = measure(scorer, corpus.rows, scores, seed + place)
        result = {
            "name": corpus.name,
            "resampled_by": "author" if "author" in corpus.rows else "row",
            **result,
        }
        for column in _slice_columns(corpus, by):
            values = corpus.rows[column].cast(pl.String).fill_null("(none)")
            result.setdefault("by", {})[column] = {
                value: measure(
                    scorer, corpus.rows.filter(values == value), scores.filter(values == value), seed
                )[0]
                for value in values.unique().sort()
            }
        if in_domain is not None:
            result["drop"] = {
                name: figure(in_domain[name] - draws[name])
                for name in HEADLINES
                if name in draws and name in in_domain
            }
        in_domain = draws if in_domain is None else in_domain
        if rival:
            # The same seed gives the same resamples, which is what pairs the test.
            _, others = measure(rival, corpus.rows, _checked_scores(rival, corpus), seed + place)
            result["comparison"] = comparison(draws, others, HEADLINES)
        results.append(result)
    return results


def comparison(own: Scores, others: Scores, names: Sequence[str]) -> dict[str, Any]:
    return {
        name: {
            "other": figure(others[name]),
            "difference": figure(own[name] - others[name]),
            "p_value": two_sided_p(own[name] - others[name]),
        }
        for name in names
        if name in own and name in others
    }
