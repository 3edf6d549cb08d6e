"""A lesson on a projector, driven by a clicker."""

import pytest

TEXT_SIZE = "text => parseFloat(getComputedStyle(text).fontSize)"


def test_presenting_enlarges_the_plots_and_keeps_the_steps_control(arrive):
    def tops_of_plots():
        return {facet["box"]["top"] for facet in tab.facets("prior")}

    tab = arrive("?lesson=flat-is-not-flat&lesson_step=3")
    tab.until(lambda: tab.marks("prior", "band"))
    text_size = tab.page.locator(".step").evaluate(TEXT_SIZE)
    tab.press("Present")
    tab.until(lambda: not tab.text("#control-source"))
    assert tab.page.locator(".step").evaluate(TEXT_SIZE) > 1.3 * text_size
    assert tab.page.locator("#slider-data_weight").is_visible()
    tab.until(lambda: len(tops_of_plots()) == 1)  # a lone prior's plots stand side by side
    box = tab.facet("prior", 0, 0)["box"]
    assert min(box["right"] - box["left"], box["bottom"] - box["top"]) > 250
    tab.page.keyboard.press("PageUp")
    tab.until(lambda: "2 of 3" in tab.text(".lesson") and not tab.text("#control-data_weight"))


@pytest.mark.parametrize(("query", "least"), [("", 180), ("lesson=tour", 150)])
def test_projected_plots_of_the_irises_are_tall(arrive, query, least):
    tab = arrive(f"?presenting=true&{query}")
    tab.until(lambda: tab.curve("flat"))
    boxes = [facet["box"] for facet in tab.facets("fit")]
    assert min(box["bottom"] - box["top"] for box in boxes) > least
    assert max(box["bottom"] for box in boxes) < 768


def test_keys_move_through_the_lecture_while_next_stays_in_one_place(arrive):
    tab = arrive("?lesson=tour&presenting=true")
    places = set()
    for key, shown in [
        ("PageDown", "tour, 2 of 4"),
        ("ArrowRight", "tour, 3 of 4"),
        ("ArrowUp", "tour, 2 of 4"),
        ("ArrowDown", "tour, 3 of 4"),
        ("PageDown", "tour, 4 of 4"),
        ("ArrowLeft", "tour, 3 of 4"),
        ("PageDown", "tour, 4 of 4"),
        ("PageDown", "Draw the data, 1 of 2"),
    ]:
        tab.page.keyboard.press(key)
        tab.until(lambda shown=shown: shown in tab.text(".lesson"))
        places.add(tuple(tab.page.locator(".moves .primary").bounding_box().values()))
    assert len(places) == 1

    tab.nudge("hidden")  # the arrows are a slider's own, but the clicker still works
    tab.until(lambda: "hidden=11&" in tab.link and "1 of 2" in tab.text(".lesson"))
    tab.page.keyboard.press("PageDown")
    tab.until(lambda: "2 of 2" in tab.text(".lesson"))
