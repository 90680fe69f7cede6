"""The notebooks as a reader meets them: `grice notebook`, then a real browser."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module

import pytest

pytest.importorskip("marimo")

PATIENCE = 120_000  # milliseconds
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def test_the_tour_predicts_what_the_posts_do():
    _, names = import_module("grice.notebooks.tour").app.run()
    assert names["urn"].L(1).learn("blue").prob("blue square") == pytest.approx(3 / 5)
    menu = names["juices"](0.7).L(1).learn("apple").marginal("state")
    assert menu.prob({"orange": False}) == pytest.approx(9 / 11)
    assert names["apples"](1).L(1).learn("some").prob({"state": "RRR"}) == 0
    assert names["cooks"].hearer(6).learn("two").prob({"state": 2}) == pytest.approx(37 / 38)


def test_the_fitting_notebook_finds_the_maximum():
    _, names = import_module("grice.notebooks.fitting").app.run()
    assert names["best"].params == pytest.approx({"alpha": 2.6490, "c": 0.1566}, abs=1e-4)
    assert names["best"].log_likelihood == pytest.approx(-434.834, abs=1e-3)


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@contextmanager
def served(name, folder):
    """The address that `grice notebook` prints, while it runs with settings of its own."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    homes = dict.fromkeys(["XDG_CONFIG_HOME", "XDG_STATE_HOME"], str(folder))
    with subprocess.Popen(
        [sys.executable, "-m", "grice", "notebook", name, "--headless", "--port", str(port)],
        cwd=folder,
        env={**os.environ, **homes, "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        try:
            addresses = (re.search(r"http://\S+access_token=[\w-]+", ln) for ln in server.stdout)
            yield next(filter(None, addresses))[0]
        finally:
            server.terminate()
            server.communicate()


def visit(browser, address):
    """A new visitor's page, which may load nothing but that server."""
    page = browser.new_page(viewport={"width": 1280, "height": 2400})
    page.set_default_timeout(PATIENCE)
    origin = re.match(r"http://[^/?]+", address)[0]
    page.route(lambda url: not url.startswith(origin), lambda route: route.abort())
    page.goto(address)
    return page


def wait_for_row(page, *cells):
    page.get_by_role("row", name=" ".join(cells), exact=True).first.wait_for()


def test_a_slider_and_an_edited_meaning_change_the_table(browser, tmp_path):
    with served("tour", tmp_path) as address:
        assert re.match(r"http://(localhost|127\.0\.0\.1):", address)
        page = visit(browser, address.partition("?")[0])
        assert "/auth/login" in page.url

        page.goto(address)
        wait_for_row(page, "blue", "0.6000", "0.4000", "0")
        # At α = 0 she picks evenly among true words, so "blue" favours neither blue object.
        page.get_by_role("slider").first.press("Home")
        wait_for_row(page, "blue", "0.5000", "0.5000", "0")

        page.locator(".cm-line", has_text='"green": {"green square"},').click()
        page.keyboard.press("End")
        page.keyboard.press("Shift+Home")
        page.keyboard.insert_text('"green": {"green square", "blue circle"},')
        page.keyboard.press("ControlOrMeta+Enter")
        wait_for_row(page, "green", "0", "0.4000", "0.6000")
