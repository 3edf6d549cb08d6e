"""The main journeys in Firefox. Playwright drives only its own build of that, hence Selenium."""

import contextlib
import os
import shutil

import pandas as pd
import pytest
from selenium import webdriver
from selenium.common import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from support.tables import INPUTS
from support.waiting import eventually

LAST_OF_CURVE = """return document.querySelector(".part-fit")?.chart?.facets
    .flatMap(facet => facet.marks).find(mark => mark.label === arguments[0])?.columns.y.at(-1)"""
MOVING_CANVAS = """return document.querySelector(".motion canvas")?.toDataURL()"""
BOKEH_HAS_PAINTED = """return Object.values(Bokeh.index)
    .some(view => view.canvas_view?.compose().canvas.toDataURL().length > 20000)"""


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        def in_sight():
            with contextlib.suppress(NoSuchElementException, StaleElementReferenceException):
                element = self.driver.find_element(By.CSS_SELECTOR, selector)
                return element.is_displayed() and element

        return eventually(in_sight, 60)

    def click(self, selector):
        self.find(selector).click()

    def press(self, key):
        ActionChains(self.driver).send_keys(key).perform()

    def until_says(self, selector, words):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        eventually(lambda: words in self.driver.execute_script(script, selector))

    def end_of_curve(self, title):
        return self.driver.execute_script(LAST_OF_CURVE, title)


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def driver(downloads):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (program and shutil.which("geckodriver")):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Firefox or geckodriver was not found. Install both.")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.enable_bidi = True  # which reports the page's errors
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    service = webdriver.FirefoxService(shutil.which("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1366, 860)
        yield driver


@pytest.fixture
def firefox(driver):
    errors = []
    handler = driver.script.add_javascript_error_handler(errors.append)
    yield Firefox(driver)
    driver.script.remove_javascript_error_handler(handler)
    assert [error.text for error in errors] == []


def test_the_opening_is_painted_moves_and_follows_the_controls(firefox, driver, address):
    driver.get(address)
    firefox.until_says(".card-flat .state", "Ready")
    assert firefox.end_of_curve("Flat") == pytest.approx(0.9, abs=0.03)
    eventually(lambda: driver.execute_script(BOKEH_HAS_PAINTED))
    first = eventually(lambda: driver.execute_script(MOVING_CANVAS))
    eventually(lambda: driver.execute_script(MOVING_CANVAS) != first)

    firefox.click("#control-priors button")
    firefox.click(".choice-gaussian")
    firefox.click("#menu-priors .done")
    eventually(lambda: firefox.end_of_curve("Gaussian"))
    firefox.find("#slider-bound").send_keys(Keys.HOME)
    eventually(lambda: (firefox.end_of_curve("Flat") or 1) < 0.6)
    firefox.click(".tabs [data-views~=compare]")
    firefox.until_says(".table-ranking", "Gaussian")
    driver.back()
    eventually(lambda: firefox.end_of_curve("Gaussian"))


def test_a_table_is_fitted_survives_a_reload_and_gives_predictions(
    firefox, driver, address, downloads
):
    driver.get(f"{address}?tab=data&priors=gaussian&hidden=0")
    firefox.find(".ways-in")
    driver.find_element(By.CSS_SELECTOR, ".ways-in input").send_keys(str(INPUTS / "line.csv"))
    firefox.until_says(".data-status .strip", "line.csv")
    firefox.click("[data-action=accept]")
    eventually(lambda: "line.csv" in driver.current_url)
    driver.refresh()
    firefox.until_says("#control-source", "line.csv")
    firefox.click("#control-tab [value=predict]")
    firefox.find(".for-prediction textarea").send_keys("x\n1\n2\n", Keys.TAB)
    firefox.until_says(".predicted", "2 rows")
    firefox.until_says(".card-gaussian .state", "Ready")
    firefox.click(".predicted button")
    saved = eventually(lambda: [file for file in downloads.glob("*.csv") if file.stat().st_size])
    assert list(pd.read_csv(saved[0])["x"]) == [1, 2]


def test_the_tour_is_presented_with_a_clicker(firefox, driver, address):
    driver.get(address)
    firefox.click("#question button")
    firefox.until_says(".lesson", "1 of 4")
    firefox.click("#present")
    for step in 2, 3, 4:
        firefox.press(Keys.PAGE_DOWN)
        firefox.until_says(".lesson", f"{step} of 4")
    firefox.find(".part-units .surface")
