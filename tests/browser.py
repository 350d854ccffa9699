"""Real Chromium, and `skyaid review` for it to open."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import sync_playwright

from jobs import SKYAID
from loadtests.servers import free_port

MARKUP = "=1+1<img src=x onerror=alert(1)>"


@contextmanager
def browsing(link, size_wh=(1440, 860), **options):
    """Fails on a script's error, a dialog, or a request to another server."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        browser, faults = playwright.chromium.launch(executable_path=chromium), []
        page = browser.new_page(viewport=dict(zip(("width", "height"), size_wh, strict=True)), **options)
        page.set_default_timeout(90_000)
        ours = link.partition("/?")[0]
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.accept()))
        page.on("request", lambda one: ours in one.url or one.url.startswith("data:") or faults.append(one.url))
        page.goto(link)
        yield page
        assert not page.locator("#trouble").is_visible(), page.locator("#trouble").inner_text()
        assert not faults


@contextmanager
def reviewing(*arguments, command=(SKYAID,), **options):
    """The link that it prints."""
    command = [*command, "review", *map(str, arguments), "--port", str(free_port())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def confirm_first(link):
    """Signs in without a browser and confirms the job's first sighting. Returns a client at that job's address."""
    http = httpx.Client(headers={"x-skyaid": "1"}, timeout=120, trust_env=False, follow_redirects=True)
    root = http.get(link).raise_for_status().url
    [job] = http.get(root.join("/v1/jobs")).json()["jobs"]
    http.base_url = root.join(f"/v1/jobs/{job['id']}/")
    first = http.get("result").json()["sightings"][0]["id"]
    http.put(f"sightings/{first}/review", json={"verdict": "confirmed"}).raise_for_status()
    return http


def downloaded(page, text):
    with page.expect_download() as download:
        page.get_by_text(text).click()
    return download.value.path()
