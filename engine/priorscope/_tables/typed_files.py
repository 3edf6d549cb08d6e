"""Files that state their columns' names and types: Stata, SPSS, ARFF and Parquet."""

import io
import math
import re
import struct
from collections.abc import Callable
from typing import Any

import pandas as pd

from priorscope._errors import PriorscopeError, listing, quoted
from priorscope._files import HDF5_SIGNATURE
from priorscope._settings import FileSettings
from priorscope._tables.arff import read_arff
from priorscope._tables.dates import SECONDS_A_DAY
from priorscope._tables.extras import extra_library
from priorscope._tables.limits import (
    MOST_EXPANDED_BYTES,
    MOST_ROWS,
    require_modest_expansion,
    require_small,
)
from priorscope._tables.value_labels import Codebook, decoded

WEIGHT_PLACE = "weight place"  # in a frame's `attrs`: of the column that weights its rows
_OLD_STATA = re.compile(rb"[\x66-\x73][\x00-\x02]\x01\x00")
_ARFF = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_Reader = Callable[[bytes, FileSettings, list[str]], pd.DataFrame]


def _stata(content: bytes, settings: FileSettings, notes: list[str]) -> pd.DataFrame:
    reader: Any = pd.read_stata(
        io.BytesIO(content), chunksize=MOST_ROWS + 1, convert_categoricals=False
    )
    with reader:
        frame = next(reader, pd.DataFrame())
        require_small(*frame.shape)
        # pandas has no public word on each column's set of labels, or on its format.
        label_sets = reader.value_labels()
        set_names = dict(zip(frame.columns, reader._lbllist, strict=False))
        formats = dict(zip(frame.columns, reader._fmtlist, strict=False))
    for name, form in formats.items():
        if form.startswith("%ty") and not settings.has_first_rules:  # pandas made each a 1 January
            dates: list[Any] = list(frame[name])
            frame[name] = [math.nan if pd.isna(date) else date.year for date in dates]
    labels = {name: label_sets[used] for name, used in set_names.items() if used in label_sets}
    return decoded(frame, Codebook(labels), settings, notes)


def _spss(content: bytes, settings: FileSettings, notes: list[str]) -> pd.DataFrame:
    read_sav = extra_library("pyreadstat", "SPSS files").read_sav
    _, about = read_sav(io.BytesIO(content), metadataonly=True)
    rows = about.number_rows or 0
    row_bytes = sum(about.variable_storage_width.values())
    require_small(rows, about.number_columns)
    require_modest_expansion(rows * row_bytes)
    most = min(MOST_ROWS, MOST_EXPANDED_BYTES // row_bytes) + 1  # for a file that does not say
    frame, _ = read_sav(io.BytesIO(content), row_limit=most)
    require_modest_expansion(len(frame) * row_bytes)
    kinds = about.original_variable_types
    if timed := [name for name in frame if re.match("[DM]?TIME", kinds[name] or "")]:
        # As times of day, durations would start again from 0 after 24 hours.
        seconds, _ = read_sav(io.BytesIO(content), usecols=timed, disable_datetime_conversion=True)
        for name in (
            name for name in timed if not seconds[name].dropna().between(0, SECONDS_A_DAY - 1).all()
        ):
            frame[name] = pd.to_timedelta(seconds[name], unit="s")
    nominal = [
        name
        for name in frame.select_dtypes(float).columns
        if about.variable_measure[name] == "nominal" and not settings.has_first_rules
    ]
    frame = decoded(frame, Codebook(about.variable_value_labels, nominal), settings, notes)
    if (rank := _rank_of_spss_weight(content)) is not None:
        types = about.readstat_variable_types.values()
        frame.attrs[WEIGHT_PLACE] = [at for at, kind in enumerate(types) if kind != "string"][rank]
    return frame


def _rank_of_spss_weight(content: bytes) -> int | None:
    """Which of the numeric variables WEIGHT BY names, from 0. pyreadstat does not tell.

    The header gives the number of its variable record. A text has one record for every 8 bytes.
    """
    order = "<" if content[64] else ">"
    (weight_record,) = struct.unpack_from(f"{order}i", content, 76)
    numbers = 0
    offset = 176
    for _ in range(weight_record):
        kind, width, has_label, missing = struct.unpack_from(f"{order}4i", content, offset)
        if kind != 2:
            return None
        numbers += width == 0
        offset += 32
        if has_label:
            (length,) = struct.unpack_from(f"{order}I", content, offset)
            offset += 4 + 4 * math.ceil(length / 4)
        offset += 8 * abs(missing)
    return numbers - 1 if weight_record > 0 and width == 0 else None


def _parquet(content: bytes, settings: FileSettings, notes: list[str]) -> pd.DataFrame:
    parquet = extra_library("pyarrow.parquet", "Parquet")
    about = parquet.read_metadata(io.BytesIO(content))
    require_small(about.num_rows, about.num_columns)
    groups = (about.row_group(place) for place in range(about.num_row_groups))
    require_modest_expansion(sum(group.total_byte_size for group in groups))
    schema = about.schema.to_arrow_schema()
    if nested := [field.name for field in schema if field.type.num_fields]:
        raise PriorscopeError(f"Its cells in {listing(nested)} hold lists. Save it without them.")
    # As dictionaries, since one long text repeated in every row would otherwise fill the memory.
    texts = [
        field.name for field in schema if re.fullmatch(r"(large_)?(string|binary)", str(field.type))
    ]
    frame: pd.DataFrame = parquet.read_table(io.BytesIO(content), read_dictionary=texts).to_pandas()
    frame = frame.reset_index(drop=not any(frame.index.names))
    described = (schema.pandas_metadata or {}).get("columns", ())
    kinds = dict.fromkeys(texts, "object")
    kinds |= {
        column["name"]: "category" for column in described if column["pandas_type"] == "categorical"
    }
    return frame.astype({name: kind for name, kind in kinds.items() if name in frame.columns})


def _kind(content: bytes) -> tuple[str, _Reader] | None:
    if content.startswith(b"<stata_dta>") or _OLD_STATA.match(content):
        return "Stata", _stata
    if content.startswith((b"$FL2", b"$FL3")):
        return "SPSS", _spss
    if content.startswith(b"PAR1\x15"):
        return "Parquet", _parquet
    return ("ARFF", read_arff) if _ARFF.match(content) else None


def frame_in(content: bytes, settings: FileSettings, notes: list[str]) -> pd.DataFrame | None:
    """None if the file is of another kind."""
    if content.startswith(HDF5_SIGNATURE):
        raise PriorscopeError(
            "It is a saved run or another HDF5 file, and not a table. To reopen a run, upload it "
            "on the page or call priorscope.load."
        )
    if (kind := _kind(content)) is None:
        return None
    name, read = kind
    try:
        frame = read(content, settings, notes)
    except PriorscopeError:
        raise
    except Exception as error:  # each library has errors of its own
        cause = quoted(" ".join(str(error).split()))
        raise PriorscopeError(
            f"It is not a readable {name} file ({cause}). Save the table again, or as CSV."
        ) from None
    require_small(*frame.shape)
    for column in frame.select_dtypes("float32").columns:  # or 5.1 would become 5.0999999
        frame[column] = frame[column].to_numpy().astype(str).astype(float)
    return frame
