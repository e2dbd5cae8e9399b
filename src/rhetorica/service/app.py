"""The web application."""

from pathlib import Path
from typing import Any

import polars as pl
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from rhetorica import __version__
from rhetorica.errors import InputError
from rhetorica.report.pages import render
from rhetorica.scoring.scorer import load_scorer
from rhetorica.service.coding import coding_routes
from rhetorica.service.guard import Guard
from rhetorica.service.scoring import scoring_routes
from rhetorica.service.studies import Studies, study_routes


def create_app(
    study: str | Path | None = None, token: str | None = None, model: str | Path = "default"
) -> FastAPI:
    if study and not Path(study).is_dir():
        raise InputError("there is no such folder", "Name a study, or leave the folder out.", study)
    scorer = load_scorer(model)
    for language in scorer.languages:
        scorer.scores(pl.Series(["warm up"]), language=language)
    studies = Studies.at(Path(study) if study else None, model)

    # FastAPI's own documentation pages load scripts from the internet.
    app = FastAPI(title="Rhetorica", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token)
    for routes in (scoring_routes(model), study_routes(studies), coding_routes(studies)):
        app.include_router(routes)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))

    @app.exception_handler(InputError)
    async def bad_input(_: Request, error: InputError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    async def bad_request(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:3])
        return JSONResponse({"detail": "; ".join(faults).encode(errors="replace").decode()}, 422)

    @app.get("/health", summary="Check that the service is up")
    async def health() -> dict[str, Any]:
        return {"status": "ok", "version": __version__, "model": scorer.sha256, "languages": scorer.languages}

    @app.get("/", include_in_schema=False)
    async def home() -> HTMLResponse:
        return HTMLResponse(render("home.html"))

    @app.get("/code/{study}", include_in_schema=False)
    async def code(study: str) -> HTMLResponse:
        studies.folder_of(study)
        return HTMLResponse(render("coding.html", study=study))

    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return HTMLResponse(render("openapi.html", api=app.openapi()))

    return app
