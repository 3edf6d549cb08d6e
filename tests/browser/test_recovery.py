"""The page says when its server is gone, and comes back with the visitor's work."""

import asyncio
import contextlib
import os
import threading

import pytest

from priorscope_dashboard._session.own_data import UPLOAD, source_for
from support.browser import LAPTOP, SERVE, Tab, free_port, serving
from support.tables import INPUTS


def is_told_of_loss(tab):
    return tab.page.locator("#connection-lost").is_visible()


def has_come_back(tab, condition):
    with contextlib.suppress(Exception):  # the page may be reloading just then
        return not is_told_of_loss(tab) and condition()


def test_after_a_restart_the_same_picture_returns_until_it_is_forgotten(browser):
    with serving(port=(port := free_port())) as address:
        tab = Tab(browser, address + "?tab=data&priors=flat&bound=3&hidden=1")
        tab.upload("line.csv", (INPUTS / "line.csv").read_bytes())
        tab.until(lambda: "line.csv." in tab.text(".data-status .strip"))
        tab.page.locator(".ways-in textarea").fill(
            "x,y\n" + "".join(f"{i},{'ab'[i % 3 > 0]}\n" for i in range(12))
        )
        tab.until(lambda: "12 to train" in tab.text(".data-status .strip"))
        tab.act("accept")
        tab.until_card_has("flat", "Converged", "of 12")
        tab.act("pin flat")
        tab.type("bound", 2)
        tab.until(
            lambda: (
                tab.curve("pin-1")  # first, since the card is of the new run only once this is here
                and "Converged" in tab.card("flat")
                and "bound=2&" in tab.link
            )
        )
        picture = tab.curve("flat"), tab.curve("pin-1")
    tab.until(lambda: is_told_of_loss(tab), 10)
    with pytest.raises(Exception, match="intercepts pointer events"):
        tab.page.locator("#control-priors button").click(timeout=1000)

    with serving(port=port):
        tab.until(
            lambda: has_come_back(tab, lambda: (tab.curve("flat"), tab.curve("pin-1")) == picture)
        )
        tab.go_to(address)
        tab.until(lambda: "of pasted.txt, with a pin" in tab.text(".offer"))
        tab.open_view("data")
        tab.until(lambda: "line.csv" in tab.text(".kept"))
        tab.act(
            "open " + (source := source_for(UPLOAD, "line.csv", (INPUTS / "line.csv").read_bytes()))
        )
        tab.until(lambda: "Regression of y" in tab.text(".data-status .strip"))
        tab.act("forget *")
        tab.act("confirm-forget")
        tab.until(lambda: "forgotten" in tab.text(".notice") and not tab.text(".kept"))
        tab.go_to(f"{address}?source={source}&priors=")
        tab.until(lambda: "needs the file" in tab.text(".awaiting"))
        assert not tab.text(".kept")
        tab.page.close()


class Relay:
    """Passes connections on to a server, and can silence them all without closing any."""

    def __init__(self, server_port):
        self.port, self.is_up, self.era = free_port(), True, 0
        self._server_port = server_port
        threading.Thread(target=asyncio.run, args=[self._listen()], daemon=True).start()

    async def _listen(self):
        await (await asyncio.start_server(self._connect, "127.0.0.1", self.port)).serve_forever()

    async def _connect(self, reader, writer):
        era = self.era

        async def pump(source, sink):
            while content := await source.read(2**16):
                if self.is_up and era == self.era:
                    sink.write(content)
                elif self.is_up and source is reader:
                    writer.close()  # as a network does, once a forgotten connection is used again

        with contextlib.suppress(OSError):
            answers, requests = await asyncio.open_connection("127.0.0.1", self._server_port)
            await asyncio.gather(pump(reader, requests), pump(answers, writer))


def test_a_connection_that_falls_silent_is_noticed_and_replaced(browser):
    relay = Relay(port := free_port())
    with serving(port=port, env=os.environ | {"BOKEH_ALLOW_WS_ORIGIN": f"localhost:{relay.port}"}):
        tab = Tab(browser, f"http://localhost:{relay.port}/?priors=flat&bound=3")
        tab.until_converged("flat")
        curve = tab.curve("flat")
        tab.page.wait_for_timeout(7000)
        assert not is_told_of_loss(tab)  # an idle page is not a lost one
        relay.is_up = False
        tab.until(lambda: is_told_of_loss(tab), 20)
        relay.is_up, relay.era = True, 1
        tab.until(lambda: has_come_back(tab, lambda: tab.curve("flat") == curve))
        tab.type("bound", 2)
        tab.until(lambda: tab.curve("flat") != curve)
        tab.page.close()


@pytest.mark.parametrize(("given", "host"), [("::1", "[::1]"), ("LocalHost", "localhost")])
def test_the_page_works_at_other_addresses(browser, given, host):
    port, listener = free_port(), given.lower()
    with serving((*SERVE, "--address", given), port, listener):
        tab = Tab(browser, f"http://{host}:{port}/?priors=")
        tab.until(lambda: tab.curve("maximum-likelihood"))
        tab.page.close()


ALL_THAT_IS_STORED = """async () => {
  const done = (asked) => new Promise((end) => (asked.onsuccess = () => end(asked.result)))
  const texts = [JSON.stringify({ ...localStorage })]
  for (const { name } of await indexedDB.databases()) {
    const database = await done(indexedDB.open(name))
    for (const store of database.objectStoreNames) {
      const read = (ask) => done(database.transaction(store).objectStore(store)[ask]())
      for (const value of [...await read("getAllKeys"), ...await read("getAll")])
        texts.push(value instanceof Blob ? await value.text() : String(value))
    }
  }
  return texts.join()
}"""
PRIVATE = b"salary,y\n" + b"".join(b"%d,%d.5\n" % (50_000 + row, row % 7) for row in range(12))


@pytest.mark.parametrize("can_encrypt", [True, False])
def test_an_upload_outlives_a_reload_but_its_tab_only_by_consent(browser, address, can_encrypt):
    computer = browser.new_context(**LAPTOP)
    if not can_encrypt:  # as on a page without HTTPS
        computer.add_init_script("delete Crypto.prototype.subtle")

    def uploading():
        tab = Tab(computer, address + "?tab=data&priors=")
        tab.upload("private.csv", PRIVATE)
        tab.until(lambda: "forgets 'private.csv' when the tab closes" in tab.text(".consent"))
        return tab

    tab = uploading()
    tab.choose("draft-task", "Classification")
    tab.until(lambda: "Classification of y" in tab.text(".data-status .strip"), 30)
    tab.page.reload()
    tab.until(lambda: "Classification of y" in tab.text(".data-status .strip"), 30)
    tab.act("accept")
    tab.until(lambda: "private.csv" in tab.page.url)
    link = tab.page.url
    tab.page.close()

    stranger = Tab(computer, link)
    stranger.until(lambda: "needs the file" in stranger.text(".awaiting"))
    stored = stranger.page.evaluate(ALL_THAT_IS_STORED)
    assert "private" not in stored and "salary" not in stored

    tab = uploading()
    tab.press("Keep it on this computer")
    tab.until(lambda: "salary" in tab.page.evaluate(ALL_THAT_IS_STORED))
    tab.page.close()
    owner = Tab(computer, link + "&maximum_likelihood=true")
    owner.until(lambda: owner.curve("maximum-likelihood") and not owner.text(".awaiting"))
    assert tab.errors + stranger.errors + owner.errors == []
    computer.close()
