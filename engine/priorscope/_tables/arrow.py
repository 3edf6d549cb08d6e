"""Tables of polars, Arrow, DuckDB and any other library that speaks Arrow's C stream interface."""

from typing import Any, Protocol, runtime_checkable

import pandas as pd

from priorscope._errors import PriorscopeError, quoted
from priorscope._tables.extras import extra_library
from priorscope._tables.limits import require_small


@runtime_checkable
class ArrowTable(Protocol):
    """Any table that can hand its columns to Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def frame_from_arrow(given: ArrowTable) -> pd.DataFrame:
    """The same columns as a DataFrame. A dictionary column becomes a `category`."""
    kind = type(given).__name__
    pyarrow = extra_library("pyarrow", f"a {kind} that is not pandas' own")
    try:
        table = pyarrow.table(given)
        require_small(table.num_rows, table.num_columns)
        # polars numbers its labels without a sign, which pyarrow before 23 cannot give to pandas.
        for place, field in enumerate(table.schema):
            if pyarrow.types.is_dictionary(field.type):
                signed = pyarrow.dictionary("int32", field.type.value_type, field.type.ordered)
                table = table.set_column(place, field.name, table.column(place).cast(signed))
        frame: pd.DataFrame = table.to_pandas()
    except pyarrow.ArrowException as error:
        raise PriorscopeError(
            f"This {kind} cannot be read as a table ({quoted(error)}). Give a table of columns."
        ) from None
    return frame
