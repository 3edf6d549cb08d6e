"""Beliefs that are typed, and drawn by mouse, by keyboard and by touch."""

import numpy as np

from support.browser import PHONE, pixel_of

CANVAS = "?source=canvas-curve&priors=gaussian&hidden=8&maximum_likelihood=false"


def listed(tab):
    return tab.page.locator(".beliefs summary").all_text_contents()


def drag(tab, start, end):
    tab.page.mouse.move(*start)
    tab.page.mouse.down()
    tab.page.mouse.move(*end, steps=6)
    tab.page.mouse.up()


def unfold(tab):
    if not tab.page.locator("#draw").is_visible():
        tab.page.locator("#new-belief summary").click()


def choose_tool(tab, name):
    unfold(tab)
    tab.page.locator("#draw").click()
    tab.page.locator(f"[data-tool={name}]").click()
    tab.page.locator(f"html[data-drawing={name}]").wait_for(state="attached")
    tab.page.wait_for_timeout(300)  # for the plots to make room


def grip(tab, name):
    return tab.page.locator(f'.grip[aria-label^="{name}"]').first


def middle_of(element):
    box = element.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def prior_at(tab, x):
    return np.array([np.interp(x, draw["x"], draw["y"]) for draw in tab.marks("fit", "draw")])


def fall_between(tab, start, end):
    """Both ends come from one look at the page, whose draws may change between two."""
    draws = tab.marks("fit", "draw")
    ends = [np.interp([start, end], draw["x"], draw["y"]) for draw in draws]
    return np.array([first - last for first, last in ends])


def is_within(values, low, high):
    return len(values) > 20 and low < values.min() and values.max() < high


def test_the_prior_follows_an_interval_that_is_drawn_moved_switched_off_and_undone(arrive):
    tab = arrive(CANVAS)
    choose_tool(tab, "interval")
    plot = tab.facet("fit", 0, 0)
    drag(tab, pixel_of(plot, 3, 1), pixel_of(plot, 3, 2))
    tab.until(lambda: listed(tab) == ["x=3: 1 to 2"])
    tab.until(lambda: is_within(prior_at(tab, 3), 0.3, 2.7))
    start = middle_of(grip(tab, "Move x=3"))
    drag(tab, start, start + np.subtract(pixel_of(plot, 7, 7), pixel_of(plot, 3, 1)))
    tab.until(lambda: listed(tab) == ["x=7: 7 to 8"])
    tab.until(lambda: is_within(prior_at(tab, 7), 6.3, 8.7))
    tab.page.locator(".beliefs [type=checkbox]").uncheck()
    tab.until(lambda: np.ptp(np.r_[prior_at(tab, 7), 7]) > 6)
    for _ in range(2):
        tab.act("undo-belief")
    tab.until(lambda: listed(tab) == ["x=3: 1 to 2"] and "x%3D3" in tab.link)
    tab.page.reload()
    tab.until(lambda: listed(tab) == ["x=3: 1 to 2"])


def test_a_tool_works_from_the_click_that_chooses_it(arrive):
    tab = arrive(CANVAS)
    choose_tool(tab, "interval")
    chosen = tab.page.locator("[data-tool=floor]").evaluate(
        "button => (button.click(), document.documentElement.dataset.drawing)"
    )
    assert chosen == "floor"


def test_a_floor_by_keyboard_alone(arrive):
    tab = arrive(CANVAS)
    choose_tool(tab, "floor")
    tab.page.locator("[data-action=place-belief]").press("Enter")
    tab.until(lambda: listed(tab) == ["above 0.6"])
    floor = grip(tab, "Floor of")
    assert floor.get_attribute("tabindex") == "0"
    for _ in range(6):
        floor.press("Shift+ArrowUp")
    tab.until(lambda: listed(tab) == ["above 4.8"])
    tab.until(lambda: is_within(prior_at(tab, 5), 4.7, np.inf))
    floor.press("Enter")
    tab.until(lambda: "beliefs_off" in tab.link)
    floor.press("Delete")
    tab.until(lambda: listed(tab) == [])


def test_a_stretch_by_touch(arrive):
    tab = arrive(CANVAS, **PHONE)
    tab.page.locator("#dock [value=beliefs]").tap()
    choose_tool(tab, "falling")
    plot = tab.facet("fit", 0, 0)
    screen = tab.page.context.new_cdp_session(tab.page)
    for kind, x in ("touchStart", 2), ("touchMove", 5), ("touchMove", 8), ("touchEnd", None):
        touches = [] if x is None else [dict(zip("xy", pixel_of(plot, x, 4 + x / 2), strict=True))]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    tab.until(lambda: listed(tab) == ["decreasing in x from 2 to 8"])
    tab.until(lambda: is_within(fall_between(tab, 2, 8), -0.1, np.inf))


def test_a_typed_mistake_stays_in_its_box_and_a_false_belief_is_flagged(arrive):
    tab = arrive("?source=motorcycle&priors=gaussian&hidden=4&maximum_likelihood=false")
    unfold(tab)
    box = tab.page.locator("#new-belief input")
    for text, said in ("incresing in time_ms", "Did you mean 'increasing in"), ("<b>up", "'<b>up'"):
        box.fill(text)
        box.press("Enter")
        tab.until(lambda said=said: said in tab.text("#banners"))
        assert box.input_value() == text
    box.fill("Increasing in TIME ms")
    box.press("Enter")
    tab.until(lambda: listed(tab) == ["Increasing in TIME ms"] and not box.input_value())
    tab.until(lambda: "The data conflict with 'Increasing" in tab.text(".card-gaussian .line"))
    tab.press("Do the data agree\\?")
    tab.until(lambda: "The data conflict with it: without beliefs, " in tab.text(".part-words"))
    tab.press("Compare with and without it")
    tab.until(lambda: "Gaussian, without 'Increasing in TIME ms' " in tab.text("#view"))
