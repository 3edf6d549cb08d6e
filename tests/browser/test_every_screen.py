"""The page by keyboard, on a phone, with many runs, and as an accessibility checker sees it."""

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe

from priorscope._plots.view import VIEWS
from priorscope_dashboard._session.view_settings import TABS
from support.browser import PHONE

EIGHT = "?source=motorcycle&max_iterations=16&warmup=20&residuals=normal,t&priors=" + (
    "flat,jeffreys,gaussian,hierarchical,ard"
)
OVERFLOWING = """() => [...document.querySelectorAll(
        "#page :is(button, select, input, .canvas, td, th)")]
    .filter(part => part.checkVisibility())
    .filter(part => part.getBoundingClientRect().right > innerWidth + 1)
    .map(part => part.outerHTML.slice(0, 80))"""


def painted_text(tab):
    return "".join(
        text for layer in tab.until(lambda: tab.painted("-texts")) for text in layer["text"]
    )


def focus(tab, name):
    """Press Tab until the control of that name has the focus, which must be visible."""
    for _ in range(120):
        tab.page.keyboard.press("Tab")
        focused = tab.page.locator(":focus")
        if focused.count() and name in focused.aria_snapshot().partition("\n")[0]:
            assert focused.evaluate("each => getComputedStyle(each).outlineStyle") == "solid"
            return
    pytest.fail(f"The keyboard never reached {name}")


def test_everything_works_by_keyboard(arrive):
    tab = arrive()
    keyboard = tab.page.keyboard
    tab.until_converged("flat")
    focus(tab, "Data set: Iris")
    keyboard.press("Enter")
    tab.until(lambda: "Iris" in tab.text("#menu-source .tile:focus"))
    for _ in range(8):
        keyboard.press("ArrowRight")
    keyboard.press("Enter")
    tab.until(lambda: min(tab.curve("flat") or [0]) < -50)
    assert "Motorcycle" in tab.text(":focus")

    focus(tab, "Add or remove")
    keyboard.press("Enter")
    tab.page.locator("#menu-priors input:focus").wait_for()
    focus(tab, '"Gaussian Weight decay')
    keyboard.press("Space")
    keyboard.press("Escape")
    focus(tab, "Hidden units")
    assert "linear model" in tab.text("#help")
    keyboard.press("ArrowLeft")
    tab.until(lambda: "hidden=1&" in tab.link and tab.curve("gaussian"))
    focus(tab, '"Can I trust it?"')
    keyboard.press("Enter")
    tab.until(lambda: tab.marks("diagnostics", "bars"))

    focus(tab, '"Export"')
    keyboard.press("ArrowDown")
    tab.page.locator("#menu-export :focus").wait_for()
    keyboard.press("Escape")
    assert tab.text(":focus") == "Export"
    keyboard.press("Shift+Tab")
    keyboard.press("Enter")
    tab.page.locator("#menu-lessons :focus").wait_for()
    keyboard.type("cannot be")
    keyboard.press("Enter")
    focus(tab, '"Next"')
    keyboard.press("Enter")
    tab.until(lambda: "cannot be read, 2 of 4" in tab.text(".lesson"))
    assert tab.text(":focus") == "Next"


def with_every_view(arrive, query="", **window):
    """A tab whose runs have something for each view to show."""
    pin = 'pins=[{"slot":1,"prior":"gaussian","hidden":0}]'
    models = f"source=ripley&priors=flat,ard&{pin}&max_iterations=16&left_out=1"
    beliefs = 'beliefs=["increasing in x2","x1=0: 0.3 to 0.7"]'
    tab = arrive(f"?{models}&{beliefs}&{query}", **window)
    tab.until_finished()
    tab.until(lambda: set(tab.views_on_offer()) == set(TABS))
    return tab


def show_view(tab, name):
    tab.open_view(name)
    tab.until(lambda: tab.page.locator("#navigation select").input_value() == name)
    part = {"predict": "predictions", "compare": "utility"}.get(name, name)
    is_drawn = name in VIEWS or part != name
    tab.until(lambda: tab.marks(part) if is_drawn else tab.text("#lead"))


def accessibility_faults(tab):
    faults = Axe().run(tab.page).response["violations"]
    return [(fault["id"], fault["nodes"][0]["html"]) for fault in faults]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_fault_in_any_view(arrive, theme):
    tab = with_every_view(arrive, f"theme={theme}")
    tab.reveal("#control-presented")
    for name in TABS:
        show_view(tab, name)
        assert accessibility_faults(tab) == [], name
    for gallery in "source", "priors":
        tab.page.locator(f"#control-{gallery} button").click()
        tab.page.locator(f"#menu-{gallery} .tile").first.wait_for()
        assert accessibility_faults(tab) == [], gallery
        tab.page.keyboard.press("Escape")


def test_eight_runs_stay_readable_and_their_axes_agree(visit):
    tab = visit(EIGHT)
    for view in "fit", "units", "diagnostics", "prior", "fit":
        tab.open_view(view)
        tab.until(
            lambda view=view: tab.marks(view, "line") and tab.page.locator(".card").count() >= 8
        )
        for facet in tab.facets(view):
            assert facet["box"]["right"] - facet["box"]["left"] > 140
        assert "…" not in painted_text(tab)
    assert len(tab.facets("fit")) == 9
    ranges = [each[axis]["range"] for each in tab.facets("fit") for axis in "xy"]
    np.testing.assert_allclose(ranges[2:], ranges[:-2])


def test_a_long_name_is_written_out_whole(visit):
    name = "mean_systolic_blood_pressure_at_the_second_visit_in_mmHg"
    rows = "".join(f"{row},{row * row % 7 + 0.5}\n" for row in range(20))
    tab = visit("?tab=data&priors=flat,gaussian,laplace,ard&max_iterations=16")
    tab.upload("long.csv", f"{name},{name}_later\n{rows}".encode())
    tab.act("accept")
    tab.until(lambda: tab.curve("laplace"))
    painted = painted_text(tab)
    assert f"{name}_later" in painted and painted.count(name) > 4


def test_on_a_phone_no_view_cuts_off_a_control_a_plot_or_a_table(arrive):
    tab = with_every_view(arrive, **PHONE)
    for name in TABS:
        show_view(tab, name)
        assert tab.page.evaluate(OVERFLOWING) == [], name


def test_on_a_phone_a_control_is_seen_with_the_plot_that_it_moves(arrive):
    def is_in_sight(top, bottom):
        return top >= 0 and bottom <= PHONE["viewport"]["height"]

    tab = arrive("?priors=flat", **PHONE)
    tab.until_converged("flat")
    posterior = tab.facet("fit", 0, 1)["box"]
    slider = tab.page.locator("#slider-bound").bounding_box()
    assert is_in_sight(posterior["top"], slider["y"] + slider["height"])
    assert posterior["bottom"] < tab.page.locator("#sidebar").bounding_box()["y"]
    tab.page.touchscreen.tap(slider["x"] + 10, slider["y"] + slider["height"] / 2)
    tab.until(lambda: (tab.curve("flat") or [1])[-1] < 0.6)

    tab.press("Priors")
    tab.tick("gaussian")
    tab.until(lambda: tab.curve("gaussian"))
