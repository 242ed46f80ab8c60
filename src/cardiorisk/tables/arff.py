"""WEKA's ARFF files, dense or sparse. Every value is kept as it is written."""

import re

import pandas as pd

from cardiorisk.common.errors import InputError
from cardiorisk.tables.limits import check_shape
from cardiorisk.tables.table import Table, table_of

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
# As in WEKA, commas and spaces both part values, and % starts a comment.
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
# Other programs leave spaces unquoted. In a line with none of these, commas alone can then decide.
_MARKUP = re.compile(r"""['"%{}]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMERIC_TYPES = ("numeric", "real", "integer")


def read_arff(document: str) -> Table:
    """The table in the text of an ARFF file."""
    names: list[str] = []
    omitted: list[str] = []  # for each column, the value that a sparse row leaves out
    lines = enumerate(document.split("\n"), start=1)
    for number, line in lines:
        keyword, *rest = _tokens(line) or [""]
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute":
            omitted.append(_omitted_value(rest[1:], number))
            names.append(_unquoted(rest[0]))
    rows = []
    for number, line in lines:
        if tokens := _tokens(line):
            if len(tokens) > len(names) and not _MARKUP.search(line):
                tokens = [each.strip() or "?" for each in line.split(",")]
            rows.append(_row(tokens, omitted, number))
            check_shape(len(rows), len(names))
    return table_of(pd.DataFrame(rows, columns=range(len(names)), dtype=object), names, [])


def _invalid(number: int, fault: str) -> InputError:
    return InputError(f"The file is not valid ARFF: line {number} {fault}.")


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"" or token[-1] != token[0]:
        return "" if token == "?" else token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])


def _omitted_value(declared_type: list[str], number: int) -> str:
    kind = declared_type[0].lower() if declared_type else ""
    if kind == "{" and len(declared_type) > 1:
        return _unquoted(declared_type[1])
    if kind not in (*_NUMERIC_TYPES, "string", "date"):
        raise _invalid(number, "declares no number, category, string or date")
    return "0" if kind in _NUMERIC_TYPES else ""


def _row(tokens: list[str], omitted: list[str], number: int) -> list[str]:
    if "{" in tokens[1:]:
        raise _invalid(number, "gives its row a weight, but each row must be one patient")
    if tokens[0] != "{":
        if len(tokens) != len(omitted):
            raise _invalid(number, f"has {len(tokens)} values for {len(omitted)} attributes")
        return list(map(_unquoted, tokens))
    positions, values, row = tokens[1:-1:2], tokens[2:-1:2], list(omitted)
    are_known = all(re.fullmatch("[0-9]{1,9}", at) and int(at) < len(row) for at in positions)
    if tokens[-1] != "}" or len(positions) != len(values) or not are_known:
        raise _invalid(number, "is no sparse row of positions and values")
    for at, value in zip(positions, values, strict=True):
        row[int(at)] = _unquoted(value)
    return row
