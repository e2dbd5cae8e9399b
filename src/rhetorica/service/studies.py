"""Analysing an uploaded export, and serving studies."""

import re
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse

from rhetorica.api.analysis import analyze
from rhetorica.errors import InputError
from rhetorica.progress import log, posts_scored
from rhetorica.runs.study import RUN
from rhetorica.service.guard import UPLOAD_PATH

SERVED_STUDY = "study"
_FILES = {
    "report.html": "report.html",
    "evidence.html": "private/evidence.html",
    "groups.csv": "groups.csv",
    "trends.csv": "trends.csv",
    "authors.csv": "private/authors.csv",
}


@dataclass
class Job:
    name: str
    source: str
    folder: Path
    state: str = "running"
    posts: int = 0
    error: str | None = None

    def describe(self) -> dict[str, Any]:
        return vars(self) | {"folder": str(self.folder)}


@dataclass
class Studies:
    """The study being served, and those made from uploads, which are kept in `home`."""

    home: Path
    model: str | Path
    jobs: dict[str, Job] = field(default_factory=dict)

    @classmethod
    def at(cls, folder: Path | None, model: str | Path) -> "Studies":
        is_study = folder is not None and (folder / RUN).exists()
        studies = cls(
            Path("rhetorica-studies").absolute() if is_study or folder is None else folder.absolute(), model
        )
        found = (
            {SERVED_STUDY: folder}
            if folder and is_study
            else {path.parent.name: path.parent for path in sorted(studies.home.glob(f"*/{RUN}"))}
        )
        studies.jobs = {
            name: Job(name, path.resolve().name, path.absolute(), "done") for name, path in found.items()
        }
        return studies

    def folder_of(self, name: str) -> Path:
        if name not in self.jobs or self.jobs[name].state != "done":
            raise HTTPException(404, "There is no such finished study.")
        return self.jobs[name].folder

    def begin(self, source: str) -> Job:
        if any(job.state == "running" for job in self.jobs.values()):
            raise HTTPException(
                429, "Another export is being analysed. Try again when it is done.", {"Retry-After": "10"}
            )
        names = (f"upload-{number}" for number in range(1, 10**6))
        name = next(name for name in names if name not in self.jobs and not (self.home / name).exists())
        self.jobs[name] = Job(name, source, self.home / name)
        return self.jobs[name]

    def run(self, job: Job, scratch: tempfile.TemporaryDirectory[str], options: dict[str, Any]) -> None:
        posts_scored.set(lambda count: setattr(job, "posts", count))
        try:
            with scratch:
                analyze(Path(scratch.name, job.source), job.folder, model=self.model, **options)
            job.state = "done"
        except Exception as error:
            if not isinstance(error, InputError):
                log.exception("The analysis of an upload failed.")
            job.error, job.state = str(error).replace(f"{scratch.name}/", ""), "failed"


def study_routes(studies: Studies) -> APIRouter:
    router = APIRouter()

    @router.post(UPLOAD_PATH, status_code=202, summary="Analyse an export")
    async def upload(
        request: Request, name: str = "export", text: str = "", group: str = "", date_order: str = ""
    ) -> dict[str, Any]:
        """The body is the file itself. Follow its progress at GET /v1/studies."""
        job = studies.begin(re.sub(r"[^\w.-]", "_", name)[-60:].strip(".") or "export")
        scratch = tempfile.TemporaryDirectory(prefix="rhetorica-")
        try:
            with Path(scratch.name, job.source).open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
        except BaseException:
            scratch.cleanup()
            del studies.jobs[job.name]
            raise
        options = {"text": text or None, "group": group or None, "date_order": date_order or None}
        threading.Thread(target=studies.run, args=(job, scratch, options), daemon=True).start()
        return job.describe()

    @router.get(UPLOAD_PATH, summary="List studies and their progress")
    async def list_studies() -> list[dict[str, Any]]:
        return [job.describe() for job in studies.jobs.values()]

    @router.get("/studies/{study}/{file}", summary="Fetch a study's page or table")
    async def study_file(study: str, file: str) -> FileResponse:
        path = studies.folder_of(study) / _FILES.get(file, "")
        if not path.is_file():
            raise HTTPException(404, f"A study serves: {', '.join(_FILES)}.")
        return FileResponse(path)

    return router
