"""Coding an audit sample in the browser."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from rhetorica.api import audit
from rhetorica.errors import InputError
from rhetorica.runs.coding import Coding
from rhetorica.runs.study import Study
from rhetorica.schema import AUDITED
from rhetorica.service.studies import Studies

_WAIT_SECONDS = 20


class Answer(BaseModel):
    coder: str = Field(min_length=1, max_length=60)
    row: int
    answers: dict[str, Literal[0, 1]]


def coding_routes(studies: Studies) -> APIRouter:
    router = APIRouter(prefix="/v1/studies/{study}/audit")

    @router.post("/sample", summary="Draw an audit sample")
    def draw(study: str, size: Annotated[int, Query(ge=1, le=10_000)] = 300) -> dict[str, int]:
        return {"posts": len(audit.sample(studies.folder_of(study), size))}

    @router.get("", summary="The latest sample, with one coder's own answers")
    def posts_to_code(study: str, coder: str) -> list[dict[str, Any]]:
        coding = Coding(Study(studies.folder_of(study)))
        given = coding.answers().get(coder, {})
        rows = [row for sample in coding.samples()[-1:] for row in sample.select("row", "text").to_dicts()]
        return [row | {"answers": given.get(str(row["row"]), {})} for row in rows]

    @router.post("/answers", summary="Save a coder's answers for one post")
    def save(study: str, answer: Answer) -> dict[str, bool]:
        folder = Study(studies.folder_of(study))
        with folder.editing(_WAIT_SECONDS):
            coding = Coding(folder)
            if answer.answers.keys() - set(AUDITED) or not any(
                answer.row in sample["row"] for sample in coding.samples()
            ):
                raise InputError("this is not a sampled post, or not an audited label")
            coding.record({answer.coder: {str(answer.row): dict(answer.answers)}})
        return {"saved": True}

    @router.post("/apply", summary="Correct the study by all saved answers")
    def apply(study: str) -> dict[str, Any]:
        return audit.apply(studies.folder_of(study))

    return router
