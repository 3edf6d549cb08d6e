"""Start servers on loopback, and drive the page as a user does. The benchmarks use this too."""

import contextlib
import json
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
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 390, "height": 740}, "is_mobile": True, "has_touch": True}
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

_FACETS = """parts => parts.filter(part => part.chart?.facets[0]?.box).map(part => {
    const { x: across, y: down } = part.querySelector(".canvas").getBoundingClientRect()
    const axis = ({ label, scale, shown }, ...ends) =>
        ({ label, range: ends.map(scale.invert), ticks: shown.map(([, text]) => text) })
    return part.chart.facets.map(({ row, column, title, output, note, x, y, box, marks }) => ({
        title, output, note, place: [row, column],
        x: axis(x, box.left, box.right),
        y: axis(y, box.bottom, box.top),
        box: { left: across + box.left, right: across + box.right,
               top: down + box.top, bottom: down + box.bottom },
        marks: marks.map(({ shape, label, columns }) => ({
            shape, label,
            columns: Object.fromEntries(Object.entries(columns).map(([k, v]) => [k, [...v]])),
        })),
    }))
}).map(facets => JSON.stringify(facets))"""

_PAINTED = """ending => Bokeh.documents.flatMap(chart => chart.roots()[0].renderers ?? [])
    .map(renderer => renderer.data_source).filter(source => source.name.endsWith(ending))
    .map(source => source.data)"""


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
    def __init__(self, browser, address, **window):
        """`browser` may be one of its contexts, whose tabs share their storage and window."""
        is_context = hasattr(browser, "pages")
        self.page = browser.new_page() if is_context else browser.new_page(**LAPTOP | window)
        self.page.set_default_timeout(60_000)
        self.errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda note: note.type == "error" and self.errors.append(note.text))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.go_to(address)

    def go_to(self, address):
        self.page.goto(address)
        self.page.locator("html[data-painted]").wait_for(state="attached")

    @property
    def link(self):
        """The address, with an ampersand after every field."""
        return self.page.url + "&"

    def until(self, condition, seconds=120):
        return eventually(
            condition, seconds, lambda pause: self.page.wait_for_timeout(1000 * pause)
        )

    def facets(self, chart):
        """The plots of a chart in sight, with their marks, ranges and places in the window."""
        parts = self.page.locator(f".part-{chart}:visible").evaluate_all(_FACETS)
        return [facet for part in parts for facet in json.loads(part)]

    def facet(self, chart, row, column):
        found = (each for each in self.facets(chart) if each["place"] == [row, column])
        return next(found, {"marks": [], "title": ""})

    def marks(self, chart, shape=None, label=None, output=None):
        """The columns of numbers of each mark that fits the description."""
        return [
            mark["columns"]
            for facet in self.facets(chart)
            for mark in facet["marks"]
            if shape in (None, mark["shape"]) and label in (None, mark["label"])
            if output in (None, facet["output"])
        ]

    def painted(self, layer):
        """The columns of each of Bokeh's data sources whose name ends so."""
        return self.page.evaluate(_PAINTED, layer)

    def series(self, key, output=None, what=""):
        """A run's mean curve in the Fit view, or another of its marks, such as "95% band"."""
        title = "".join(self.page.locator(f".card-{key}:visible h2").all_inner_texts())
        found = self.marks("fit", label=f"{title}: {what}" if what else title, output=output)
        return found[0] if found else {"x": [], "y": []}

    def curve(self, key, output=None):
        return self.series(key, output)["y"]

    def card(self, key):
        """With its details, which are a click away."""
        return " ".join(" ".join(self.page.locator(f".card-{key}").all_text_contents()).split())

    def until_converged(self, *priors):
        self.until(lambda: all("Converged" in self.card(prior) for prior in priors))

    def until_finished(self):
        self.page.locator(
            ".running:is([data-standing=converged], [data-standing='ran out'])"
        ).wait_for(state="attached")

    def until_card_has(self, key, *parts):
        self.until(lambda: all(map(self.card(key).__contains__, parts)))

    def iteration(self, prior):
        counts = self.page.locator(f".card-{prior} .count").all_text_contents()
        return int(counts[0].split()[0].replace(",", "")) if counts else 0

    def press(self, label):
        self.page.locator("button:visible", has_text=re.compile(rf"^{label}$")).click()

    def open_view(self, name):
        if (menu := self.page.locator("#navigation select")).is_visible():
            menu.select_option(name)
            return
        question = self.page.locator(f".tabs [data-views~={name}]")
        question.click()
        if question.get_attribute("data-views") != name:
            self.page.locator(f"#control-tab [value={name}]").click()

    def views_on_offer(self):
        return self.page.locator("#navigation option").evaluate_all(
            "all => all.map(one => one.value)"
        )

    def text(self, selector):
        return " ".join(self.page.locator(f"{selector}:visible").all_inner_texts())

    def act(self, action):
        self.page.locator(f"button[data-action='{action}']:enabled:visible").first.click()

    def pick(self, menu, item):
        self.choose(menu.lower(), item)

    def download(self, item):
        with self.page.expect_download() as caught:
            self.pick("Export", item)
        return caught.value

    def upload(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator(".ways-in input").set_input_files(file)

    def click_on(self, facet, x, y, clicks=1):
        self.page.mouse.click(*pixel_of(facet, x, y), click_count=clicks)

    def zoom(self, facet):
        """Drag over the middle third of a plot. Returns a point within it."""
        box, mouse = facet["box"], self.page.mouse
        start, end = (
            [box[a] + share * (box[b] - box[a]) for a, b in [("left", "right"), ("top", "bottom")]]
            for share in (1 / 3, 2 / 3)
        )
        mouse.move(*start)
        mouse.down()
        mouse.move(*end, steps=5)
        mouse.up()
        return start

    def reveal(self, selector):
        """Open whatever is folded around an element, from the outside in."""
        element = self.page.locator(selector)
        element.wait_for(state="attached")
        folds = self.page.locator("details:not([open])", has=element).locator("> summary")
        while folds.count():
            folds.first.click()
        for menu in self.page.locator("[popover]:not(:popover-open)", has=element).all():
            self.page.locator(f"[popovertarget={menu.get_attribute('id')}]").first.click()
        return element

    def choose(self, name, option):
        control = self.reveal(f"#control-{name}")
        if control.locator("select").count():
            label = control.locator("option", has_text=option).first.text_content()
            control.locator("select").select_option(label=label)
            if self.page.locator(":popover-open", has=control).count():
                self.page.keyboard.press("Escape")
            return
        control.locator(".opener").click()
        menu = self.page.locator(f"#menu-{name}")
        menu.locator(
            ".name" if name == "source" else "button, label", has_text=option
        ).first.click()
        if menu.is_visible():
            self.page.keyboard.press("Escape")

    def box(self, name):
        return self.page.locator(f"#control-{name} input[type=text]")

    def type(self, name, value):
        self.reveal(f"#control-{name}")
        self.box(name).fill(str(value))
        self.box(name).press("Enter")

    def nudge(self, name, key="ArrowRight"):
        self.reveal(f"#slider-{name}").press(key)

    def switch(self, name):
        self.reveal(f"#control-{name} input").click()

    @contextlib.contextmanager
    def prior_gallery(self):
        self.page.locator("#control-priors button").click()
        yield self.page.locator("#menu-priors")
        self.page.locator("#menu-priors .done").click()

    def tick(self, *priors):
        with self.prior_gallery() as gallery:
            for prior in priors:
                gallery.locator(f".choice-{prior}").click()

    def can_tick(self, prior):
        with self.prior_gallery() as gallery:
            return gallery.locator(f".choice-{prior} input").is_enabled()


def pixel_of(facet, x, y):
    """Where in the window a point lies that is given in the plot's own units."""
    (left, right), (bottom, top), box = facet["x"]["range"], facet["y"]["range"], facet["box"]
    across = box["left"] + (x - left) / (right - left) * (box["right"] - box["left"])
    return across, box["top"] + (y - top) / (bottom - top) * (box["bottom"] - box["top"])


def session_of(url):
    """The id and the token of the session that a request for the page is given."""
    token = re.search(r'"token":\s*"([^"]+)"', urlopen(url).read().decode())[1]
    return get_session_id(token), token
