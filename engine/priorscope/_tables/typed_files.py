"""Files that state their columns' names and types: Stata, SPSS, ARFF and Parquet."""

import io
import re
from collections.abc import Callable

import arff
import pandas as pd

from priorscope._errors import PriorscopeError, listing, quoted
from priorscope._tables.delimited import decode
from priorscope._tables.extras import extra_library
from priorscope._tables.file_settings import FileSettings
from priorscope._tables.limits import (
    MOST_EXPANDED_BYTES,
    MOST_ROWS,
    require_modest_expansion,
    require_small,
)

_OLD_STATA = re.compile(rb"[\x66-\x73][\x00-\x02]\x01\x00")
_ARFF = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_ARFF_DATE = re.compile(r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*$""")
_Reader = Callable[[bytes, FileSettings], pd.DataFrame]


def _stata(content: bytes, settings: FileSettings) -> pd.DataFrame:
    with pd.read_stata(io.BytesIO(content), chunksize=MOST_ROWS + 1) as chunks:
        frame = next(chunks, pd.DataFrame())
    require_small(*frame.shape)
    return _without_partial_labels(frame)


def _spss(content: bytes, settings: FileSettings) -> pd.DataFrame:
    read_sav = extra_library("pyreadstat", "SPSS files").read_sav
    _, about = read_sav(io.BytesIO(content), metadataonly=True)
    rows = about.number_rows or MOST_ROWS + 1
    require_small(about.number_rows or 0, about.number_columns)
    row_bytes = sum(about.variable_storage_width.values())
    require_modest_expansion((about.number_rows or 0) * row_bytes)
    most = min(rows, MOST_EXPANDED_BYTES // row_bytes + 1)  # for a file that does not say
    frame, _ = read_sav(io.BytesIO(content), apply_value_formats=True, row_limit=most)
    require_modest_expansion(len(frame) * row_bytes)
    return _without_partial_labels(frame)


def _without_partial_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """An age with only 99 labelled, as "refused", is no column of categories."""
    for name in frame.select_dtypes("category").columns:
        if not all(isinstance(level, str) for level in frame[name].cat.categories):
            frame[name] = frame[name].astype(object)
    return frame


def _arff(content: bytes, settings: FileSettings) -> pd.DataFrame:
    text = decode(content, settings.encoding, []).replace("\r\n", "\n").replace("\r", "\n")
    attributes = len(re.findall(r"(?im)^\s*@attribute\s", text))
    require_small(
        text.count("\n") - text.count("\n%") - text.count("\n\n") - attributes - 3, attributes
    )
    found = arff.loads(_ARFF_DATE.sub(r"\1string", text))  # it knows no dates, but we do
    frame = pd.DataFrame(found["data"], columns=[name for name, _ in found["attributes"]])
    nominal = [name for name, kind in found["attributes"] if isinstance(kind, list)]
    return frame.astype(dict.fromkeys(nominal, "category"))


def _parquet(content: bytes, settings: FileSettings) -> pd.DataFrame:
    parquet = extra_library("pyarrow.parquet", "Parquet")
    about = parquet.read_metadata(io.BytesIO(content))
    require_small(about.num_rows, about.num_columns)
    groups = (about.row_group(place) for place in range(about.num_row_groups))
    require_modest_expansion(sum(group.total_byte_size for group in groups))
    schema = about.schema.to_arrow_schema()
    if nested := [each.name for each in schema if each.type.num_fields]:
        raise PriorscopeError(f"Its cells in {listing(nested)} hold lists. Save it without them.")
    # As dictionaries, since one long text repeated in every row would otherwise fill the memory.
    texts = [
        each.name for each in schema if re.fullmatch(r"(large_)?(string|binary)", str(each.type))
    ]
    frame: pd.DataFrame = parquet.read_table(io.BytesIO(content), read_dictionary=texts).to_pandas()
    frame = frame.reset_index(drop=not any(frame.index.names))
    return frame.astype({name: object for name in texts if name in frame.columns})


def _kind(content: bytes) -> tuple[str, _Reader] | None:
    if content.startswith(b"<stata_dta>") or _OLD_STATA.match(content):
        return "Stata", _stata
    if content.startswith((b"$FL2", b"$FL3")):
        return "SPSS", _spss
    if content.startswith(b"PAR1\x15"):
        return "Parquet", _parquet
    return ("ARFF", _arff) if _ARFF.match(content) else None


def frame_in(content: bytes, settings: FileSettings) -> pd.DataFrame | None:
    """None if the file is of another kind."""
    if (kind := _kind(content)) is None:
        return None
    name, read = kind
    try:
        frame = read(content, settings)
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
