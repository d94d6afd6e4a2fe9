"""Uploads, pages, list calls and exports, over HTTP against a real `serve`."""

import html
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from datetime import date, timedelta
from functools import partial
from io import StringIO
from typing import Any

import numpy as np
import requests

from benchmarks.addresses import API_CALLS, EXPORTS, PAGES, Choices
from benchmarks.inputs import inspections
from benchmarks.installation import Services, signed_in, submit
from benchmarks.timing import heading, p95, row, seconds
from tests.server import Server

DATASET = "province"
FILE_SAMPLES = 250_000
READERS, THINKING_SECONDS = 20, 2.0
REQUESTS = 20


def run(services: Services, samples: int, seed: int, *, exports: bool) -> None:
    heading(f"Over HTTP, with {10 * samples:,} readings on {services.name}")
    with services.server() as server:
        server.__enter__()
        try:
            browser = signed_in(server)
            _fill(server, samples, seed)
            _small_uploads(server, browser, seed)
            choices = Choices.of(server, DATASET, seed)
            _reading(server, browser, choices)
            if exports:
                _exports(server, browser)
            _readers_beside_an_import(server, choices, min(samples, 100_000), seed)
            server.stop()
            row("A warm `serve`, until it answers", f"{seconds(server.start):.1f} s")
        finally:
            with redirect_stdout(StringIO()):
                server.__exit__()


def _csv(samples: int, seed: int, **span: Any) -> bytes:
    return inspections(samples, seed, **span).to_csv(index=False).encode()


def _until(condition: Callable[[], Any], pause: float) -> None:
    deadline = time.monotonic() + 3600
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(pause)


def _stored(server: Server, upload: int, pause: float = 0.05) -> None:
    _until(lambda: server.get(f"uploads/{upload}/")["status"] not in ("queued", "running"), pause)
    assert server.get(f"uploads/{upload}/")["status"] == "done"


def _scored(server: Server, pause: float = 0.05) -> None:
    _until(lambda: not any(monitor["jobs"] for monitor in server.results("monitors/", dataset=DATASET)), pause)


def _fill(server: Server, samples: int, seed: int) -> None:
    importing, last_day = 0.0, date.today() - timedelta(days=10)
    for part, first in enumerate(range(0, samples, FILE_SAMPLES)):
        content = _csv(min(FILE_SAMPLES, samples - first), seed + 100 + part, last_day=last_day)
        importing += seconds(lambda content=content: _stored(server, server.post_file(content, DATASET), 0.25))
    row("REST upload, from the request to stored verdicts", f"{importing:.1f} s, {10 * samples / importing:,.0f}/s")
    row("Then training and scoring four monitors", f"{seconds(partial(_scored, server, 0.5)):.0f} s")


def _small_uploads(server: Server, browser: requests.Session, seed: int) -> None:
    def by_rest(content: bytes) -> int:
        return server.post_file(content, DATASET)

    def by_page(content: bytes) -> int:
        preview = submit(browser, f"{server.url}/uploads/", {"dataset": DATASET}, file=("day.csv", content))
        chosen = re.findall(
            r'<select[^>]* name="(\w[^"]*)"(?:(?!</select>).)*?value="([^"]*)" selected', preview.text, re.S
        )
        hidden = re.findall(r'<input type="hidden" name="(shown)" value="([^"]*)"', preview.text)
        form = {name: html.unescape(value) for name, value in (*chosen, *hidden)}
        submit(browser, f"{preview.url}review/", form | {"confirm": "1"})
        return int(preview.url.split("/")[-2])

    for turn, (name, send) in enumerate((("REST", by_rest), ("page, with its preview", by_page))):
        judged, scored = [], []
        for day in range(5 * turn, 5 * turn + 5):
            content = _csv(20, seed + 1 + day, days=1, last_day=date.today() - timedelta(days=9 - day))
            started = time.perf_counter()
            _stored(server, send(content))
            judged.append(time.perf_counter() - started)
            _scored(server)
            scored.append(time.perf_counter() - started)
        row(
            f"20 samples by {name}: to verdicts; to scores and alerts",
            f"{np.median(judged):.2f} s; {np.median(scored):.2f} s",
        )


def _fetch(session: requests.Session, url: str) -> float:
    return seconds(lambda: session.get(url).raise_for_status())


def _reading(server: Server, browser: requests.Session, choices: Choices) -> None:
    for session, prefix, addresses in ((browser, "", PAGES), (server.api, "/api/v1/", API_CALLS)):
        for address in addresses:
            durations = [_fetch(session, server.url + prefix + choices.fill(address)) for _ in range(REQUESTS)]
            row(f"`{prefix}{address}`", f"p95 {1000 * p95(durations):.0f} ms")


def _exports(server: Server, browser: requests.Session) -> None:
    for address in EXPORTS:
        session = server.api if address.startswith("/api/") else browser
        spans = {"a tenth": date.today() - timedelta(days=375), "all": date(2000, 1, 1)}
        figures = [
            f"{name} {_fetch(session, f'{server.url}{address}&date_from={day}'):.1f} s" for name, day in spans.items()
        ]
        row(f"Export, `{address}`", "; ".join(figures))


def _readers_beside_an_import(server: Server, choices: Choices, samples: int, seed: int) -> None:
    finished, content = threading.Event(), _csv(samples, seed + 50)

    def read(browser: requests.Session, number: int) -> list[float]:
        rng, durations = np.random.default_rng([seed, number]), []
        while not finished.wait(rng.exponential(THINKING_SECONDS)):
            durations.append(_fetch(browser, server.url + choices.fill(str(rng.choice(PAGES)))))
        return durations

    browsers = [signed_in(server) for _ in range(READERS)]
    with ThreadPoolExecutor(READERS) as pool:
        readers = [pool.submit(read, browser, number) for number, browser in enumerate(browsers)]
        try:
            # The small file's monitors train while the large one is imported.
            uploads = [server.post_file(_csv(4000, seed + 51), "trained"), server.post_file(content, "imported")]
            for upload in uploads:
                _stored(server, upload, 0.5)
        finally:
            finished.set()
        durations = [duration for reader in readers for duration in reader.result()]
    row(
        f"{READERS} readers, a page per {THINKING_SECONDS:.0f} s, during training and an import of {10 * samples:,}",
        f"{len(durations)} pages, no errors, p95 {1000 * p95(durations):.0f} ms",
    )
