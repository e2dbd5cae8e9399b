import json

import httpx
import invented
import pytest
from fastapi.testclient import TestClient
from serving import served

import rhetorica
from rhetorica.service import guard, scoring
from rhetorica.service.app import create_app
from rhetorica.writers.tables import iso_times

TOKEN = "a-secret-of-enough-length"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        served(tmp_path_factory.mktemp("served")) as address,
        httpx.Client(base_url=address, trust_env=False, timeout=60) as client,
    ):
        yield client


def test_the_numbers_are_the_commands(client, example, tmp_path, run):
    posts = iso_times(rhetorica.convert(example)).to_dicts()
    for verb, key in (("score", "posts"), ("profile", "authors")):
        run(verb, example, "-o", tmp_path / "out.jsonl")
        expected = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
        assert client.post(f"/v1/{verb}", json={"posts": posts}).json()[key] == expected


def test_a_text_that_names_a_file_stays_a_text(client, example):
    assert [
        post["text"] for post in client.post("/v1/score", json={"texts": [str(example)]}).json()["posts"]
    ] == [str(example)]


def test_health_and_documentation_need_nothing_remote(client):
    assert client.get("/health").json()["status"] == "ok"
    assert "/v1/score" in client.get("/openapi.json").json()["paths"]
    for page in ("/", "/docs"):
        assert client.get(page).status_code == 200 and "//" not in client.get(page).text


@pytest.mark.parametrize(
    ("status", "request_parts"),
    [
        (403, {"json": {"texts": []}, "headers": {"Host": "rebound.example"}}),
        (403, {"json": {"texts": []}, "headers": {"Origin": "http://other.example"}}),
        (413, {"json": {"texts": [""] * (scoring.MAX_POSTS + 1)}}),
        (413, {"content": b" " * (guard.MAX_BODY_BYTES + 1)}),
        (413, {"content": iter([b" " * 2**20] * 9)}),
        (422, {"json": {"text": "wrong key"}}),
        (400, {"json": {"posts": [{"text": "a", "time": "soon"}]}}),
    ],
)
def test_refusals(client, status, request_parts):
    response = client.post("/v1/score", **request_parts)
    assert response.status_code == status and response.json()["detail"]


@pytest.mark.parametrize(
    ("module", "limit", "status"), [(guard, "MAX_IN_FLIGHT", 503), (scoring, "MAX_WAITING_POSTS", 429)]
)
def test_overload_is_refused_not_queued(monkeypatch, module, limit, status):
    monkeypatch.setattr(module, limit, 0)
    response = TestClient(create_app(model="fast"), "http://localhost").post(
        "/v1/score", json={"texts": ["hello"]}
    )
    assert response.status_code == status and "retry-after" in response.headers


def test_another_address_demands_a_token(run):
    status, _, err = run("serve", "--host", "0.0.0.0")
    assert status == 2 and "token" in err
    client = TestClient(create_app(token=TOKEN, model="fast"))
    assert client.get("/").status_code == client.get("/?token=wrong").status_code == 401
    assert client.get("/health", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert client.get(f"/?token={TOKEN}").status_code == client.get("/health").status_code == 200


def test_only_a_studys_pages_and_tables_are_served(tmp_path):
    study = rhetorica.analyze(invented.timelines([0] * 6, 3), tmp_path / "study", model="fast")
    client = TestClient(create_app(study, model="fast"), "http://localhost")
    assert client.get("/studies/study/report.html").text == (study / "report.html").read_text()
    assert {
        client.get(path).status_code
        for path in ("/studies/study/run.json", "/studies/%2e%2e/report.html", "/code/other")
    } == {404}
