import datetime

import pandas as pd
import pytest

from priorscope import PriorscopeError
from priorscope._api.fitting import dataset_of
from priorscope._data.new_rows import read_new_rows
from support.tables import notes_of, prepared, workbook

MOMENTS = [
    datetime.datetime(2024, 1, 2),
    datetime.datetime(2024, 2, 13),
    datetime.datetime(1999, 12, 31),
]
DAYS = [(each - datetime.datetime(1970, 1, 1)).days for each in MOMENTS]


def dated(cells, **settings):
    text = "when;y\n" + "".join(f"{cell};{place}.5\n" for place, cell in enumerate(cells))
    return prepared(text, inputs="when", **settings)


def days(data):
    return data.train.inputs[:, 0].tolist()


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S+00:00", "%d.%m.%Y"),
        *("%m/%d/%y", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"),
        "%d%b%Y",
    ],
)
def test_a_date_is_a_number_of_days_however_it_is_written(form):
    assert days(dated([each.strftime(form) for each in MOMENTS])) == DAYS


def test_frames_and_workbooks_give_the_same_days():
    table = {"when": pd.Series(MOMENTS), "y": [0.5, 1, 2]}
    content = workbook([list(table), *zip(MOMENTS, table["y"], strict=True)])
    assert (
        days(dataset_of(table, {"inputs": "when"}))
        == DAYS
        == days(prepared(content, inputs="when"))
    )


def test_times_of_day_and_time_zones():
    assert days(dated(["06:00", "18:00"])) == [0.25, 0.75]
    assert days(dated(["1970-01-02T06:00+06:00", "1970-01-02T12:00Z"])) == [1, 1.5]


def test_months_and_quarters_are_dates_but_ratios_and_seasons_are_labels():
    for cells in ["1970-01", "1970-04"], ["1970Q1", "1970 Q2"], ["01/1970", "04/1970"]:
        assert days(dated(cells)) == [0, 90]
    for cells in ["1:10", "1:20"], ["2010-11", "2011-12"]:
        assert dated(cells).coding.labelled == ("when",)


def test_an_ambiguous_order_is_refused_until_it_is_set():
    cells = ["01/01/1970", "01/02/1970"]
    with pytest.raises(PriorscopeError, match=r"line 3 has '01/02/1970'.*--date-order"):
        dated(cells)
    assert days(dated(cells, date_order="day-first")) == [0, 31]
    assert days(dated(cells, date_order="month-first")) == [0, 1]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2024-01-01", "2024-02-30", "2024-03-01"], "line 3 has '2024-02-30'"),
        (["2024-01-01", "soon", "2024-03-01"], "line 3 has 'soon'"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "line 4 has '01/15/2024'"),
        (["2024-01-01", "2024-01-02", "2024-01-03 10:00+02:00"], "line 4"),
        (["24-03-13", "24-03-14"], "day-first or year-first"),
        (["15/03/61", "15/03/72"], "century is unclear"),
        (["23:10", "22:10", "1:02:10"], "line 4 has '1:02:10'"),
    ],
)
def test_a_cell_that_does_not_fit_the_others_is_named(cells, message):
    with pytest.raises(PriorscopeError, match=message):
        dated(cells)


def test_new_rows_take_the_training_tables_order():
    data = dated(["13/01/1970", "-", "14/03/1970"])
    assert (data.rows_dropped, "day-first, from 1970-01-13" in notes_of(data)) == (1, True)
    for rows in ["01/02/1970"], ["1970-02-01"], pd.to_datetime(["1970-02-01"]):
        assert read_new_rows(data, pd.DataFrame({"when": rows})).inputs.item() == 31
    with pytest.raises(PriorscopeError, match="holds dates, but row 1 has '31"):
        read_new_rows(data, pd.DataFrame({"when": [31]}))


def test_dates_are_shown_as_dates_and_can_stay_labels():
    cells = ["2024-01-02", "2024-03-05"] * 3
    data = dated(cells)
    assert data.place_label(data.train.inputs[1]) == "when = 2024-03-05"
    assert data.coding.restore(data.train.inputs)["when"].tolist() == cells
    assert dated(cells, categorical="when").input_names == ("when[2024-03-05]",)
