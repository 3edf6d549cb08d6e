"""Weka's ARFF, whose declarations are first put in the one spelling that liac-arff knows."""

import re

import arff
import pandas as pd

from priorscope._settings import FileSettings
from priorscope._tables.delimited import decode
from priorscope._tables.limits import require_small

_ATTRIBUTE = re.compile(
    r"""(?im)^[ \t]*@attribute[ \t]+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(\{.*\}|\w+)(.*)$"""
)
_JAVA_DATE_PARTS = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "dd": "%d"}
_JAVA_DATE_PARTS |= {"HH": "%H", "mm": "%M", "ss": "%S", "'": ""}


def _declaration(found: re.Match[str]) -> str:
    """It knows no dates, and would cut the decimals off an integer."""
    kind = {"date": "string", "integer": "numeric"}.get(found[2].lower(), found[2])
    return f"@attribute {found[1]} {kind}"


def _as_dates(
    column: "pd.Series[str]", java_format: str
) -> "pd.Series[str] | pd.Series[pd.Timestamp]":
    """Still text, to be read like a CSV's dates, if the format is one that is not known here."""
    form = re.sub("|".join(_JAVA_DATE_PARTS), lambda part: _JAVA_DATE_PARTS[part[0]], java_format)
    dates = pd.to_datetime(column, format=form, errors="coerce")
    return dates if dates.count() == column.count() else column


def read_arff(content: bytes, settings: FileSettings, notes: list[str]) -> pd.DataFrame:
    text = decode(content, settings.encoding, notes).replace("\r\n", "\n").replace("\r", "\n")
    head, *rest = re.split(r"(?im)^(?=[ \t]*@data)", text, maxsplit=1)
    body, declared = "".join(rest).rstrip(), _ATTRIBUTE.findall(head)
    require_small(body.count("\n") - body.count("\n%") - body.count("\n\n"), len(declared))
    head = _ATTRIBUTE.sub(_declaration, re.sub(r"(?i)@relation\t", "@relation ", head))
    found = arff.loads(head + body)
    frame = pd.DataFrame(found["data"], columns=[name for name, _ in found["attributes"]])
    for name, (_, kind, java_format) in zip(frame.columns, declared, strict=True):
        if kind.startswith("{"):
            frame[name] = frame[name].astype("category")
        elif kind.lower() == "date" and java_format.strip():
            frame[name] = _as_dates(frame[name], java_format.strip(' \t"'))
    return frame
