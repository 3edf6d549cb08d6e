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
OVERFLOWING = """() => [...document.querySelectorAll("#page :is(button, select, input, .canvas)")]
    .filter(each => each.checkVisibility() && each.getBoundingClientRect().right > innerWidth + 1)
    .map(each => each.outerHTML.slice(0, 80))"""
PAINTED_TEXTS = """() => Bokeh.documents.flatMap(each => [...each.all_models])
    .filter(each => each.name?.endsWith("-texts")).flatMap(each => each.data.text)"""


def focus(tab, name):
    """Press Tab until the control of that name has the focus, which must be visible."""
    for _ in range(120):
        tab.page.keyboard.press("Tab")
        focused = tab.page.locator(":focus")
        if focused.count() and name in focused.aria_snapshot().partition("\n")[0]:
            assert focused.evaluate("each => getComputedStyle(each).outlineStyle") == "solid"
            return
    pytest.fail(f"The keyboard never reached {name}")


def test_everything_works_by_keyboard(tab):
    keyboard = tab.page.keyboard
    tab.until_converged("flat")
    focus(tab, "Data set: Iris")
    keyboard.press("Enter")
    tab.page.locator("#menu-source [type=search]:focus").wait_for()
    keyboard.type("numbers cra")
    assert tab.text("#menu-source button") == "Motorcycle crash"
    keyboard.press("Enter")
    tab.until(lambda: min(tab.curve("flat") or [0]) < -50)
    assert "Motorcycle" in tab.text(":focus")

    focus(tab, '"Gaussian"')
    assert "weight decay" in tab.text("#help")
    keyboard.press("Space")
    focus(tab, "Hidden units")
    keyboard.press("ArrowLeft")
    tab.until(lambda: "hidden=1&" in tab.page.url and tab.curve("gaussian"))
    focus(tab, '"Diagnostics"')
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
    keyboard.press("ArrowDown")
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    focus(tab, '"Next"')
    keyboard.press("Enter")
    tab.until(lambda: "cannot be read, 2 of 4" in tab.text(".lesson"))
    assert tab.text(":focus") == "Next"


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_fault_in_any_view(visit, theme):
    tab = visit(f"?theme={theme}&source=ripley&priors=flat,ard&max_iterations=16&left_out=1")
    tab.until(lambda: "Continue" in tab.text(".running"))
    for section in "Sampler", "Advanced", "Presentation", "In FBM's notation":
        tab.unfold(section)
    for name, title in TABS.items():
        tab.press(title)
        tab.until(lambda name=name: f"tab={name}&" in tab.page.url)
        tab.until(lambda name=name: tab.marks(name) if name in VIEWS else tab.text("#lead"))
        if name == "data":
            tab.page.locator("#control-source .opener").click()
        faults = Axe().run(tab.page).response["violations"]
        serious = [each for each in faults if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], name


def test_eight_runs_stay_readable_and_their_axes_agree(visit):
    tab = visit(EIGHT)
    for view in "fit", "units", "diagnostics", "prior", "fit":
        tab.press(TABS[view])
        tab.until(
            lambda view=view: tab.marks(view, "line") and tab.page.locator(".card").count() >= 8
        )
        for facet in tab.facets(view):
            assert facet["box"]["right"] - facet["box"]["left"] > 140
        assert not any("…" in text for text in tab.page.evaluate(PAINTED_TEXTS))
    assert len(tab.facets("fit")) == 9
    ranges = [each[axis]["range"] for each in tab.facets("fit") for axis in "xy"]
    np.testing.assert_allclose(ranges[2:], ranges[:-2])


def test_a_long_name_is_written_out_whole(visit):
    name = "mean_systolic_blood_pressure_at_the_second_visit_in_mmHg"
    rows = "".join(f"{row},{row * row % 7 + 0.5}\n" for row in range(20))
    tab = visit("?tab=data&priors=flat,gaussian,laplace&max_iterations=16")
    tab.upload("long.csv", f"{name},{name}_later\n{rows}".encode())
    tab.act("accept")
    tab.until(lambda: tab.curve("laplace"))
    painted = "".join(tab.page.evaluate(PAINTED_TEXTS))
    assert f"{name}_later" in painted and painted.count(name) > 4


def test_on_a_phone_every_view_and_control_is_within_reach(visit):
    tab = visit("?priors=flat&bound=5", **PHONE)
    tab.until_converged("flat")
    assert tab.facet("fit", 0, 0)["box"]["right"] > 350
    tab.page.locator("#settings").tap()
    tab.page.locator(".choice-gaussian").tap()
    tab.until(lambda: tab.curve("gaussian"))
    tab.page.locator("button", has_text="Reset").tap()
    for name, title in TABS.items():
        tab.page.locator("#navigation select").select_option(label=title)
        tab.until(lambda name=name: f"tab={name}&" in tab.page.url)
        tab.until(lambda name=name: tab.facets(name) if name in VIEWS else tab.text("#lead"))
        assert tab.page.evaluate(OVERFLOWING) == [], name


def test_on_a_phone_a_control_stays_in_place_when_its_help_appears(visit):
    tab = visit("?priors=", **PHONE)
    tab.page.locator("#settings").tap()
    choice = tab.page.locator(".choice-flat")
    before = choice.bounding_box()
    choice.dispatch_event("pointerover")
    assert tab.text("#help") and choice.bounding_box() == before
