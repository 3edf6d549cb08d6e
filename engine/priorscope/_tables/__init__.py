"""From a file or a frame to a table whose columns each hold numbers or text."""

from priorscope._tables.arrow import ArrowTable
from priorscope._tables.dates import (
    ORDERS,
    Dates,
    TimeKind,
    as_moments,
    holds_dates,
    read_dates,
    spell_dates,
    to_whole_seconds,
)
from priorscope._tables.frames import as_frame, is_table, read_frame
from priorscope._tables.limits import MOST_BYTES, MOST_CELLS, MOST_INPUTS, MOST_ROWS, require_small
from priorscope._tables.names import matched
from priorscope._tables.new_rows import Expected, new_rows_in_file, new_rows_in_frame
from priorscope._tables.numbers import MISSING, looks_numeric, number_in, unit_of
from priorscope._tables.reader import (
    naming_the_file,
    parse_table,
    read_bytes,
    read_table,
    sheet_names,
)
from priorscope._tables.reading import Conventions, Reading
from priorscope._tables.row_names import is_leftover_index
