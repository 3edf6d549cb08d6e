"""From a bundled name, a file or a data frame to the arrays that a model is fitted to."""

from priorscope._data.amounts import MOST_CASES, dealt_cases
from priorscope._data.catalog import CANVASES, CATALOG, is_public, open_source
from priorscope._data.dataset import Dataset
from priorscope._data.default_model import DEFAULT_HIDDEN, DEFAULT_PRIOR, default_model
from priorscope._data.gaps import OFFER_TO_FILL
from priorscope._data.generators import equation_8_truth
from priorscope._data.groups import dealing_order
from priorscope._data.input_coding import (
    InputCoding,
    gap_mark,
    in_order,
    is_text,
    level_of_each_row,
    numeric_columns,
)
from priorscope._data.level_order import as_declared
from priorscope._data.nearest import nearest_row, point_at
from priorscope._data.new_rows import (
    NewRows,
    SentFile,
    extrapolation_notes,
    read_new_rows,
    row_numbers,
)
from priorscope._data.prepare import load_dataset, prepare
from priorscope._data.roles import Roles, column_roles, possible_groups, possible_inputs
from priorscope._data.rows import Rows, counted, for_exposures
from priorscope._data.scales import LogScale, Scale
from priorscope._data.scenarios import Scenario, read_scenarios, scenarios_in
from priorscope._data.source import OWN_FRAME, Source
from priorscope._data.target_kind import Score, TargetKind
from priorscope._data.targets import MOST_CLASSES
