"""The Effects, Checks, Sensitivity and Evidence views, and a lecturer's own lesson."""

import numpy as np

from support.browser import SERVE, Tab, serving


def ranked_inputs(tab):
    return tab.facet("importance", 0, 0).get("y", {}).get("ticks", [])


def test_an_analysts_questions_in_one_tab(visit):
    tab = visit("?v=1&source=pima&priors=ard,gaussian&hidden=1")
    tab.press("See what each input does")
    tab.until_converged("ard", "gaussian")
    tab.until(lambda: tab.text(".table-effects-in-words").count("'glucose' matters most") == 2)
    assert len(ranked_inputs(tab)) == 7 and len(tab.marks("effects", "line")) == 14
    tab.type("follow", "glucos=160")
    tab.until(lambda: "Did you mean 'glucose'" in tab.text(".notice"))
    tab.type("follow", "glucose=160 vs glucose=100")
    tab.until(lambda: tab.text(".table-effects-in-words").count("over 99%") == 2)

    tab.open_view("sensitivity")
    tab.until(lambda: tab.text(".table-sensitivities").count("glucose = 160 against") == 2)
    assert len(tab.marks("sensitivity", "dots")) == 4

    tab.open_view("sweep")
    tab.choose("swept", "Scale of output weights")
    tab.until(lambda: tab.box("sweep_values").input_value() == "0.1, 0.3, 1, 3, 10")
    tab.type("sweep_values", "0.01, 3")
    tab.until(lambda: "sweep_values=0.01,3" in tab.page.url)
    tab.act("launch")
    tab.until(lambda: "What if: glucose = 160" in tab.text(".verdict"))
    (narrow, wide) = tab.marks("followed-by-output_weights", "line", "Gaussian")[0]["y"]
    assert narrow < 0.02 < 0.2 < wide

    tab.open_view("checks")
    tab.until(lambda: tab.text(".table-checks-in-words").count("No misfit") == 2)
    tab.choose("source", "Motorcycle")
    tab.until(lambda: tab.text(".table-checks-in-words").count("not as modelled") == 2)
    assert tab.facet("checks", 0, 0)["x"]["range"][0] < -130 and "follow=" not in tab.link
    tab.press("Before the data")
    tab.until(lambda: tab.text(".table-checks-in-words").count("The prior expects") == 2)
    tab.open_view("effects")
    tab.until(lambda: ranked_inputs(tab) == ["time_ms"])
    assert np.ptp(tab.marks("effects", "line", "ARD")[0]["y"]) > 30


def test_evidence_against_units_and_then_against_the_bound(visit):
    tab = visit("?v=1&priors=flat&tab=evidence&sizes=0,1&bounds=2,20&effort=0.2")
    tab.act("launch")
    tab.until(lambda: "The evidence favours Flat, linear" in tab.text(".verdict"))
    assert (
        len(tab.marks("sweep-hidden", "line")) == 4
        and len(tab.marks("average", "line", output=None)) == 6
    )
    tab.choose("weighed", "Truncation bound")
    tab.until(lambda: "earlier settings" in tab.text(".strip"))
    tab.act("launch")
    tab.until(lambda: "favours Flat, B = 20" in tab.text(".verdict"))
    tab.open_view("compare")
    tab.switch("evidence")
    tab.until(
        lambda: "−109" in tab.text(".table-evidence") or "−108" in tab.text(".table-evidence")
    )


def test_a_copied_picture_plays_as_a_lesson(browser, visit, tmp_path):
    tab = visit(
        "?v=1&source=motorcycle&priors=gp&beyond=50",
        permissions=["clipboard-read", "clipboard-write"],
    )
    tab.pick("Export", "lesson's step")
    tab.until(lambda: "The step is copied" in tab.text(".notice"))
    step = tab.page.evaluate("navigator.clipboard.readText()")
    (tmp_path / "week-1.md").write_text(f"# A <b>week</b>\n\nSee **this**.\n\n{step}")
    with serving([*SERVE, "--lessons", tmp_path]) as address:
        student = Tab(browser, address)
        student.pick("Lessons", "A <b>week</b>")
        student.until(lambda: max(student.series("gp")["x"] or [0]) > 80)
        assert student.text(".lesson strong") == "this" and student.errors == []
        student.page.close()
