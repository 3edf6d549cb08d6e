import re

import numpy as np
import pandas as pd

import priorscope
import priorscope_dashboard

NAME, LABEL = "Größe <img src=x> $$a$$ {b}", "<b>nein</b>"
RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        NAME: RNG.uniform(1000, 9000, 40).round(1),
        "Diät": ["None", "vegan"] * 20,
        "y": RNG.choice(["ja", LABEL], 40),
    }
)
LINES = [
    f"P{place}; {f'{size:,}'.translate(str.maketrans('.,', ',.'))} ;{diet};{label}"
    for place, size, diet, label in CLEAN.itertuples()
]
MESSY = "\r\n".join(
    ["Umfrage;;;", "", f"ID;{NAME};Diät;y", *LINES, ";;;", "P99;n/a;None;ja"]
).encode("cp1252")


def test_a_messy_upload_gives_the_clean_result_and_its_run_reopens(visit, tmp_path):
    tab = visit("?tab=data&priors=flat&bound=3")
    tab.upload("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    tab.until(lambda: "not text" in tab.text(".data-status .strip"))
    assert "Still in use: Iris" in tab.text(".preview")
    tab.act("discard")
    tab.until(lambda: "In use" in tab.text(".data-status .strip"))
    tab.page.locator(".ways-in textarea").fill("a\tb\n1,234\tu\n2,500\tv\n")
    tab.until(lambda: "could mean" in tab.text(".data-status .strip"))
    tab.choose("draft-decimal", "comma")
    tab.until(lambda: "1.234" in tab.text(".preview"))

    tab.upload("umfrage.csv", MESSY)
    tab.until(lambda: "40 to train, 0 to test, 1 dropped" in tab.text(".data-status .strip"))
    assert NAME in tab.text(".preview")
    assert "identifier: 'ID'" in tab.text(".notes")
    tab.act("accept")
    tab.until_card_has("flat", "Converged", "of 40")
    rows = pd.DataFrame({NAME: tab.series("flat")["x"], "Diät": "None"})
    expected = priorscope.fit(CLEAN, bound=3).predict(rows)["ja", "mean"]
    np.testing.assert_allclose(tab.curve("flat", 1), expected, atol=1e-6)
    assert LABEL in tab.text("#tables-flat")
    assert tab.facet("fit", 1, 0)["x"]["label"] == NAME
    assert tab.page.locator("img[src=x]").count() == 0

    tab.download("Run: Flat").save_as(path := tmp_path / "run.nc")
    np.testing.assert_array_equal(priorscope.load(path).predict(rows)["ja", "mean"], expected)
    curve, link = tab.curve("flat", 1), tab.page.url
    other = visit("?" + link.partition("?")[2])
    other.until(lambda: "needs the file 'umfrage.csv'" in other.text(".awaiting"))
    other.until(lambda: "sepal_length" in other.text(".preview"))
    other.upload("run.nc", path.read_bytes())
    other.until(lambda: other.curve("pin-1", 1) == curve and "Converged" in other.card("pin-1"))


def test_leaving_out_the_lone_virginica_and_taking_it_back(visit):
    tab = visit("?priors=jeffreys&bound=10")
    tab.until_converged("jeffreys")
    whole = tab.curve("jeffreys", 2)
    tab.press("Edit points")
    tab.act("edit remove")
    tab.until(lambda: "Ticks mark" in tab.text(".editing"))
    tab.page.wait_for_timeout(500)  # for the plots to move down
    tab.click_on(tab.facet("fit", 2, 1), 4.9, 0.8)
    tab.until_card_has("jeffreys", "Converged", "of 149")
    assert tab.curve("jeffreys", 2)[20] < 0.8 * whole[20]
    tab.until(lambda: "left_out=107&" in tab.link)

    tab.act("edit add")
    tab.until(lambda: "add one case" in tab.text(".editing"))
    tab.click_on(tab.facet("fit", 0, 1), 5.5, 0.5, clicks=2)
    tab.click_on(tab.facet("fit", 2, 1), 6.5, -0.2)  # on the axis
    tab.click_on(tab.facet("fit", 0, 1), 7.5, 0.5)
    tab.until(lambda: re.search(r"added=[^&]*7\.[45]", tab.page.url))
    assert "Added: 1." in tab.text(".editing")
    for left in "Added: 0", "add one case of that class.\n":
        tab.act("undo")
        tab.until(lambda left=left: left in tab.text(".editing"))
    tab.until(lambda: tab.curve("jeffreys", 2) == whole)


def test_the_page_works_inline_with_a_notebooks_own_frame(browser, tmp_path):
    inline = priorscope_dashboard.show(CLEAN, priors=["flat"], bound=3)
    (notebook := tmp_path / "notebook.html").write_text(inline._repr_html_())
    page = browser.new_page()
    page.goto(notebook.as_uri())
    card = page.frame_locator("iframe").locator(".card-flat", has_text="Converged").first
    assert "of 40" in card.text_content(timeout=120_000)
    assert "Größe" not in page.request.get(inline.url.rpartition("/")[0]).text()
    (result,) = inline.results().values()
    expected = priorscope.fit(CLEAN, prior="flat", bound=3)
    assert result.predict(CLEAN).equals(expected.predict(CLEAN))
    page.close()
    inline.close()
    assert list(inline.results()) == ["Flat"]
