"""The reader of new patients, joined to what the audit knows of the public ones."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from cardiorisk.cohort.codebook import Codebook, Column
from cardiorisk.cohort.intake import Intake, KnownCopy
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.cohort.patients import PatientReader

if TYPE_CHECKING:
    from cardiorisk.tables.table import Table


def new_intake(
    reader: PatientReader, options: ReadingOptions, proven: Mapping[str, Column] | None = None
) -> Intake:
    return Intake(reader, options, _PublicPatients(), proven)


class _PublicPatients:
    """The `KnownPatients` of the UCI data. They load pandas, so they wait until they are needed."""

    def may_include(self, matrix: np.ndarray, trained: Codebook) -> bool:
        from cardiorisk.audit.uci.new_patients import may_be_copy

        return may_be_copy(matrix, trained)

    def recognise(self, table: "Table", trained: Codebook) -> KnownCopy | None:
        from cardiorisk.audit.uci.new_patients import recognise_copy

        return recognise_copy(table, trained)
