"""The public UCI patients, as fields."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from cardiorisk.clinical.headers import fields_named
from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.values import read_column
from cardiorisk.data.builtin import HOSPITALS, bundled
from cardiorisk.tables.cells import Cells
from cardiorisk.tables.layout import UCI_NAMES

OUTCOME = "over 50% narrowing of a coronary artery"
POPULATION = "people referred for coronary angiography in the 1980s (UCI Heart Disease data)"

_CODES: dict[str, dict[str, str | float]] = {
    "sex": {"0": "female", "1": "male"},
    "cp": {"1": 0, "2": 1, "3": 2, "4": 3},  # docs/fields.md shows why this is not as documented
    "restecg": {"0": "normal", "1": "st-t", "2": "lvh"},
    "slope": {"1": "up", "2": "flat", "3": "down"},
    "thal": {"3": "normal", "6": "fixed", "7": "reversible"},
}


@dataclass(frozen=True)
class PublicPatients:
    """The 918 distinct UCI patients, as measured."""

    values: dict[str, np.ndarray]  # by field; a category is its position
    site: np.ndarray  # position in HOSPITALS
    outcome: np.ndarray
    codes: dict[str, dict[str, str | float]]  # by field, as the source wrote them


@cache
def public_patients() -> PublicPatients:
    table = bundled("uci").drop_duplicates()
    values, codes = {}, {}
    for header in UCI_NAMES.split()[:-1]:
        column = Column.of_field(fields_named(header)[0].name, codes=_CODES.get(header, {}))
        cells = Cells(table[header])
        values[column.name] = read_column(cells, column).values[cells.index]
        codes[column.name] = column.codes
    site = pd.Index(HOSPITALS).get_indexer(table["site"])
    return PublicPatients(values, site, (table["num"] > 0).to_numpy(), codes)


def unambiguous_column(name: str) -> Column:
    """A field with only those number codes on which every public copy agrees."""
    codes = {"sex": _CODES["sex"], "thallium": {"6": "fixed", "7": "reversible"}}
    return Column.of_field(name, codes=codes.get(name, {}))
