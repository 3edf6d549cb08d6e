"""Start servers on loopback, and drive the page as a user does. The benchmarks use this too."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

from bokeh.util.token import get_session_id

from support.waiting import eventually

SCRIPTS = Path(sys.executable).parent
SERVE = SCRIPTS / "priorscope", "serve", "--no-show"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium(playwright):
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(
        filter(None, map(shutil.which, [*names, playwright.chromium.executable_path])), None
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port, host="127.0.0.1"):
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
        return probe.connect_ex((host, port)) == 0


@contextlib.contextmanager
def serving(command=SERVE, port=None, host="127.0.0.1", **options):
    """Yield the address of a new server, and check afterwards that it logged no traceback."""
    port = port or free_port()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [*command, "--port", str(port)], stdout=log, stderr=log, **options
        )
        try:
            eventually(lambda: process.poll() is not None or is_listening(port, host))
            yield f"http://localhost:{port}/"
        finally:
            process.terminate()
            process.wait()
            log.seek(0)
            output = log.read()
            assert "Traceback" not in output, output


class Tab:
    def __init__(self, browser, address):
        self.page = browser.new_page(viewport={"width": 1366, "height": 768})
        self.page.set_default_timeout(60_000)
        self.errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda note: note.type == "error" and self.errors.append(note.text))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.go_to(address)

    def go_to(self, address):
        self.page.goto(address)
        self.page.locator("#frame-link[data-painted]").wait_for(state="attached")

    def until(self, condition, seconds=120):
        return eventually(
            condition, seconds, lambda pause: self.page.wait_for_timeout(1000 * pause)
        )

    def model(self, name, expression):
        """Evaluate JavaScript on the named Bokeh model, which is `model`. The newest wins, since
        Bokeh forgets discarded models only after a while. None if there is none.
        """
        script = f"""name => {{
            const model = [...Bokeh.documents[0].all_models].findLast(each => each.name === name)
            return model ? {expression} : null
        }}"""
        return self.page.evaluate(script, name)

    def column(self, source, name):
        return self.model(source, f"Array.from(model.data['{name}'])")

    def curve(self, prior, output=0):
        return self.column(f"curve-{prior}-{output}", "mean")

    def card(self, key):
        texts = self.page.locator(f".card-{key}:visible").all_inner_texts()
        return " ".join(texts)

    def until_converged(self, *priors):
        self.until(lambda: all("Converged" in self.card(prior) for prior in priors))

    def until_card_has(self, key, *parts):
        self.until(lambda: all(map(self.card(key).__contains__, parts)))

    def iteration(self, prior):
        counts = self.page.locator(f".card-{prior} .count").all_text_contents()
        return int(counts[0].strip(" ·").replace(",", "")) if counts else 0

    def press(self, label):
        self.page.locator("button:visible", has_text=re.compile(rf"{label}$")).click()

    def text(self, selector):
        return " ".join(self.page.locator(f"{selector}:visible").all_inner_texts())

    def act(self, action):
        """Press one of the buttons inside cards and strips, which frames keep replacing."""
        button = self.page.locator(f"button[data-action='{action}']:enabled:visible").first
        button.dispatch_event("pointerdown", {"button": 0})

    def pick(self, menu, item):
        self.page.locator("button:visible", has_text=menu).first.click()
        self._click_menu_item(item)

    def download(self, item):
        with self.page.expect_download() as caught:
            self.pick("Export", item)
        return caught.value

    def upload(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator(".table-input input").set_input_files(file)

    def click_on(self, plot, x, y, clicks=1):
        """At a point given in the plot's own units."""
        place = f"""(view => [
            view.el.getBoundingClientRect().x + view.frame.x_scale.compute({x}),
            view.el.getBoundingClientRect().y + view.frame.y_scale.compute({y}),
        ])(Bokeh.index.find_one(model))"""
        self.page.mouse.click(*self.model(plot, place), click_count=clicks)

    def choose(self, control, option):
        self.page.locator(f".control-{control} [role=combobox]:visible").click()
        self._click_menu_item(option)

    def _click_menu_item(self, option):
        self.page.locator(".MuiMenuItem-root", has_text=option).first.click()
        self.page.locator(".MuiMenuItem-root").first.wait_for(state="detached")

    def type(self, control, value):
        box = self.page.locator(f".control-{control} input")
        box.fill(str(value))
        box.press("Enter")

    def nudge(self, control, key="ArrowRight"):
        self.page.locator(f".control-{control} input").press(key)

    def tick(self, prior):
        self.page.locator(f".choice-{prior} input").click()

    def unfold(self, section):
        self.page.locator(".MuiAccordionSummary-root", has_text=section).click()


def session_of(url):
    """The id and the token of the session that a request for the page is given."""
    token = re.search(r'"token":\s*"([^"]+)"', urlopen(url).read().decode())[1]
    return get_session_id(token), token
