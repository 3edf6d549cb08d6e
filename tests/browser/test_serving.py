"""A password, a path prefix, and what is sent."""

import asyncio
import gzip
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

import pytest
from bokeh.util.token import generate_jwt_token
from tornado.httpclient import HTTPClientError
from tornado.websocket import websocket_connect

from support.browser import SERVE, serving


def test_one_password_admits_a_visitor_and_a_mistake_keeps_the_link(browser):
    with serving((*SERVE, "--password", "sésame ouvre", "--prefix", "stats/prior")) as address:
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{address}stats/prior?priors=flat&bound=3&inputs=petal_width")
        for word in "sesame", "sésame ouvre":
            page.locator("[type=password]").fill(word)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            assert ("not the password" in page.content()) == (word == "sesame")
        page.locator(".card-flat", has_text="Converged").wait_for(timeout=120_000)
        assert page.locator("#control-bound [type=text]").input_value() == "3"
        assert page.locator("#question", has_text="petal_width").count() == 1
        assert all(url.startswith((address, "blob:", "data:")) for url in requests)
        page.close()

        async def open_socket():
            url = address.replace("http", "ws") + "stats/prior/ws"
            await websocket_connect(url, subprotocols=["bokeh", generate_jwt_token("a-stranger")])

        with ThreadPoolExecutor(1) as thread, pytest.raises(HTTPClientError, match=r"302|403"):
            thread.submit(asyncio.run, open_socket()).result()
        assert urlopen(f"{address}stats/prior/?seed=2").url.endswith("stats/prior/password?seed=2")


def test_scripts_are_compressed_and_none_is_unused(tab, address):
    scripts = [url for url in tab.requests if ".js" in url]
    assert len(scripts) > 2 and not any(re.search("-gl|mathjax|material", url) for url in scripts)
    for url in address, *scripts:
        answer = urlopen(Request(url, headers={"Accept-Encoding": "gzip"}))
        unpacked = gzip.decompress(answer.read())
        assert url == address or unpacked == urlopen(url).read()
