"""Many clients, large requests and clients that leave, over real connections."""

import http.client
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO

import httpx
import numpy as np
import pytest
from fastapi import Response
from PIL import Image

import portrait_style as ps
from portrait_style.web import api, intake
from portrait_style.web.server import address_of, build_app, listen, web_server
from portrait_style.web.workers import WORKERS

PATIENCE = 120
FORM = {"Content-Type": "multipart/form-data; boundary=x"}


@pytest.fixture
def service():
    """A client of a server in a thread of this process, whose upload limit is 1 MB."""
    with listen("127.0.0.1", 0, None) as listener:
        server = web_server(build_app(1_000_000))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        with httpx.Client(base_url=address_of(listener), timeout=PATIENCE, trust_env=False) as client:
            yield client
        server.should_exit = True
        thread.join()


def begin(service, length, body=b""):
    """A request that has sent its headers, and no more than `body`."""
    connection = http.client.HTTPConnection(service.base_url.host, service.base_url.port, timeout=PATIENCE)
    connection.request("POST", "/api/stylize", body, FORM | {"Content-Length": str(length)})
    return closing(connection)


def test_twenty_clients_get_their_own_pictures_a_few_at_a_time(service, photo, monkeypatch):
    def tinted(number):
        file = BytesIO()
        Image.fromarray(photo[:200]).point(lambda value: value - 2 * number).save(file, "PNG")
        return file.getvalue()

    threads, paint = set(), api._stylize
    monkeypatch.setattr(api, "_stylize", lambda *given: threads.add(threading.get_ident()) or paint(*given))
    photos = list(map(tinted, range(20)))
    fields = {"style": "oil", "size": 48}
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda one: service.post("/api/stylize", data=fields, files={"photo": one}), photos))
    assert len(threads) <= WORKERS and len({answer.content for answer in answers}) == 20
    stylizer = ps.Stylizer("oil", size=48)
    for sent, answer in zip(photos, answers, strict=True):
        assert np.array_equal(Image.open(BytesIO(answer.content)), stylizer(sent))


def test_an_oversized_upload_is_refused_before_it_is_sent(service):
    with begin(service, 1_000_001) as connection:
        response = connection.getresponse()
        assert response.status == 413 and b"upload limit of 1 MB" in response.read()


def test_one_of_no_stated_length_is_refused_at_the_limit(service):
    start = b'--x\r\nContent-Disposition: form-data; name="photo"; filename="a"\r\n\r\n'
    assert service.post("/api/stylize", content=iter([start, bytes(1_000_000)]), headers=FORM).status_code == 413


def test_an_upload_that_stalls_loses_its_place(service, monkeypatch):
    monkeypatch.setattr(intake, "STALL_SECONDS", 0.01)
    with begin(service, 100) as connection:
        assert connection.getresponse().status == 408


def test_a_full_queue_answers_503_until_a_client_leaves_and_its_work_ends(service, monkeypatch):
    started, ended = threading.Event(), threading.Event()

    def endless(data, progress):
        started.set()
        try:
            for _ in range(100 * PATIENCE):
                progress(0.5)
                time.sleep(0.01)
        except Exception:
            ended.set()
        return Response()

    monkeypatch.setattr(intake, "MOST_REQUESTS", 1)
    monkeypatch.setattr(api, "_stylize", endless)
    with begin(service, 7, b"--x--\r\n"):
        assert started.wait(PATIENCE)
        refused = service.post("/api/parse")
        assert refused.status_code == 503 and "Retry-After" in refused.headers
        assert service.get("/api/styles").is_success
    assert ended.wait(PATIENCE)
    assert service.post("/api/parse").status_code == 422
