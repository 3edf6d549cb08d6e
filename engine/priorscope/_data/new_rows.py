"""Read the rows to predict for, the way that the training rows were read."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from priorscope._arrays import Floats
from priorscope._data.cells import typed_frame
from priorscope._data.dataset import Dataset
from priorscope._data.file_settings import FileSettings
from priorscope._data.reader import read_table


def new_inputs(data: Dataset, rows: Path | pd.DataFrame) -> Floats:
    settings = FileSettings(decimal=data.settings.decimal, categorical=data.encoding.labelled)
    if isinstance(rows, pd.DataFrame):
        used = rows.loc[:, [str(name) in data.encoding.sources for name in rows.columns]]
        is_complete = used.shape[1] == len(data.encoding.sources)
        return data.encoding.apply(typed_frame(used if is_complete else rows, settings)[0], "Input")
    table = read_table(rows.expanduser(), replace(settings, encoding=data.settings.encoding)).table
    return data.encoding.apply(table, "In the file to predict for, input")
