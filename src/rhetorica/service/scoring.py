"""POST /v1/score and /v1/profile."""

from pathlib import Path
from typing import Any

import anyio
import polars as pl
from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator

from rhetorica.api.tables import profile, score
from rhetorica.cores import allowed_cores
from rhetorica.writers.tables import iso_times

MAX_POSTS = 10_000
# Posts accepted but not yet scored. Past this, a request is told to come back.
MAX_WAITING_POSTS = 50_000


class Post(BaseModel):
    text: str | None
    id: str | int | None = None
    author: str | int | None = None
    time: str | int | float | None = None
    group: str | int | None = None
    repost: bool | None = False


class Posts(BaseModel):
    """Either `texts` or `posts`."""

    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"texts": ["Be kind to the newcomers."]}]}
    )
    texts: list[str | None] | None = Field(None, description=f"Up to {MAX_POSTS:,} texts")
    posts: list[Post | str] | None = Field(
        None, description=f"Up to {MAX_POSTS:,} posts: text, and any of id, author, time, group, repost"
    )

    @model_validator(mode="after")
    def _one_of_them(self) -> "Posts":
        if (self.texts is None) == (self.posts is None):
            raise ValueError("give either `texts` or `posts`")
        return self

    def records(self) -> list[dict[str, Any]]:
        return [
            vars(each) if isinstance(each, Post) else {"text": each}
            for each in self.texts or self.posts or []
        ]


def scoring_routes(model: str | Path) -> APIRouter:
    router = APIRouter(prefix="/v1")
    cores = anyio.CapacityLimiter(allowed_cores())
    waiting = 0

    async def answer(verb: Any, body: Posts, name: str) -> Response:
        nonlocal waiting
        records = body.records()
        if len(records) > MAX_POSTS:
            raise HTTPException(413, f"A request holds at most {MAX_POSTS:,} posts.")
        if waiting + len(records) > MAX_WAITING_POSTS:
            raise HTTPException(429, "Too many posts are waiting. Try again shortly.", {"Retry-After": "5"})
        waiting += len(records)
        try:
            table: pl.DataFrame = await anyio.to_thread.run_sync(
                lambda: verb(records, model=model), limiter=cores
            )
        finally:
            waiting -= len(records)
        return Response(f'{{"{name}":{iso_times(table).write_json()}}}', media_type="application/json")

    @router.post("/score", summary="Score posts")
    async def score_posts(body: Posts) -> Response:
        """Returns {"posts": [...]}: the rows of `rhetorica score`, in order."""
        return await answer(score, body, "posts")

    @router.post("/profile", summary="Rank authors for review")
    async def profile_authors(body: Posts) -> Response:
        """Takes `posts` with authors. Returns {"authors": [...]}: the rows of `rhetorica profile`."""
        return await answer(profile, body, "authors")

    return router
