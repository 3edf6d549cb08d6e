"""Links and runs that were saved under the first rules for reading a table still mean the same."""

from urllib.parse import urlencode

import pytest

import priorscope
from priorscope_dashboard._session.attempts import attempt_with
from priorscope_dashboard._session.link import from_query, to_query
from priorscope_dashboard._session.own_data import UPLOAD, OwnData, source_for
from support.tables import INPUTS

RELEASED_LINK = (INPUTS.parent / "link-1.txt").read_text().strip()
ALPHABETICAL = "agree[never]", "agree[often]", "agree[rarely]", "agree[sometimes]"


def released_link(**fields):
    return f"{RELEASED_LINK}&{urlencode({'left_out': '', 'added': ''} | fields)}"


@pytest.mark.parametrize(
    ("name", "fields", "inputs", "rows"),
    [  # as the first release read them
        ("farms.csv", {"groups": "farm"}, ("feed",), 90),
        ("repeated_labels.dta", {}, ("agree[fully]", "agree[not at all]"), 40),
        ("blank_labels.sav", {}, ("agree[not at all]",), 16),
        ("ordered_labels.sav", {}, ALPHABETICAL, 40),
        ("nominal.sav", {}, ("region",), 48),
        ("pandas_index.parquet", {}, ("x", "y"), 24),
    ],
)
def test_a_released_link_to_an_upload_gives_the_data_that_it_gave(name, fields, inputs, rows):
    content = (INPUTS / name).read_bytes()
    page, problems = from_query(released_link(source=source_for(UPLOAD, name, content), **fields))
    assert problems == []
    assert from_query(to_query(page))[0] == page

    def read(settings):
        data = attempt_with(settings, OwnData(settings, content)).data
        return data.input_names, len(data.train)

    assert read(page.data) == read(page.pins[0].data) == (inputs, rows)
    assert read(page.changed(reading_rules=2).data) != (inputs, rows)


def test_only_uploads_in_released_links_get_the_first_rules():
    page, _ = from_query(released_link(pins='[{"slot":1,"source":"upload:farms.csv"}]'))
    assert (page.data.reading_rules, page.pins[0].data.reading_rules) == (2, 1)
    today = page.changed(source="upload:farms.csv", pins=())
    assert from_query(to_query(today))[0].data.reading_rules == 2


def test_a_released_run_reads_new_rows_as_it_read_its_own():
    result = priorscope.load(INPUTS.parent / "run-years.nc")
    predicted = result.predict(INPUTS / "years.dta")["y", "mean"]
    assert predicted[10] == pytest.approx(20.008361, abs=1e-6)  # as it predicted when it was saved
