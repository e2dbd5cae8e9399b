"""Profiling authors with a post model alone, or with a trained author model."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from rhetorica.aggregate.authors import author_table
from rhetorica.aggregate.ledger import Ledger
from rhetorica.bundle.manifest import POST_MODEL, find_model, read_manifest
from rhetorica.errors import InputError
from rhetorica.models.loading import AUTHOR_RECIPES, load_author_model
from rhetorica.progress import log
from rhetorica.text.language import main_languages


class Profiler:
    def __init__(self, model: str | Path) -> None:
        folders = {folder: read_manifest(folder) for folder in find_model(model)}
        trained = {
            folder: manifest for folder, manifest in folders.items() if manifest.recipe in AUTHOR_RECIPES
        }
        self._models = {
            manifest.languages[0]: load_author_model(folder, manifest) for folder, manifest in trained.items()
        }
        self.post_model, self._manifests = model, list(folders.values())
        if trained:
            own = Path(model, POST_MODEL)
            shared = own if own.exists() else next(iter(trained)).parent / POST_MODEL
            if not shared.exists() and any(manifest.recipe == "spreader" for manifest in trained.values()):
                raise InputError(
                    "the model's copy of its post model is missing", "Copy the whole model folder.", shared
                )
            self.post_model = shared if shared.exists() else "default"
        elif not any("hate" in manifest.labels for manifest in folders.values()):
            raise InputError(
                f"the model {model} does not score hate", "Profile with `default`, or train one that does."
            )

    def _judge(self, rows: pl.DataFrame) -> pl.DataFrame:
        verdicts = [pl.DataFrame(schema={"author": pl.String, "spreader": pl.Float64})]
        rows = rows.sort("row").join(
            main_languages(rows).rename({"lang": "main"}), on="author", maintain_order="left"
        )
        for (language,), posts in rows.partition_by("main", as_dict=True).items():
            authors = posts["author"].unique(maintain_order=True)
            if language in self._models:
                verdicts.append(
                    pl.DataFrame({"author": authors, "spreader": self._models[language].probabilities(posts)})
                )
            else:
                log.warning(
                    "%d authors write in %r, which the model was not trained on: no verdict.",
                    len(authors),
                    language,
                )
        return pl.concat(verdicts)

    def authors(self, scored: Iterable[pl.DataFrame], scratch: Path | None = None) -> pl.DataFrame:
        with Ledger(scratch, keep_text=bool(self._models)) as ledger:
            posts = sum(len(batch) for batch in ledger.recording(scored))
            table = author_table(
                ledger.by_author.parts(), self._manifests, self._judge if self._models else None
            )
        if table.is_empty():
            raise InputError("no post has an author", "Name the author column with --author.")
        if unnamed := posts - int(table["posts"].sum()):
            log.info("%s posts have no author, and are in no row.", f"{unnamed:,}")
        return table.drop("evidence_rows")
