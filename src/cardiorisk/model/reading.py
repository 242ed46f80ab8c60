"""The reader of new patients, joined to what the audit knows of the public ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from cardiorisk.cohort.codebook import Codebook, Column
from cardiorisk.cohort.intake import Intake, KnownCopy
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.cohort.patients import NewPatients, PatientReader
from cardiorisk.cohort.records import Record, Records

if TYPE_CHECKING:
    from cardiorisk.tables.table import Table


class Reads(Protocol):
    """An `Intake`, or something that adds to the work of one."""

    def read_records(self, records: Sequence[Record]) -> NewPatients: ...

    def read_table(self, block: "Table | Records") -> NewPatients: ...


@dataclass
class Screened:
    """Reads patients, and then lets a model refuse those whom it cannot answer for."""

    intake: Reads
    screen: Callable[[NewPatients], NewPatients]

    def read_records(self, records: Sequence[Record]) -> NewPatients:
        return self.screen(self.intake.read_records(records))

    def read_table(self, block: "Table | Records") -> NewPatients:
        return self.screen(self.intake.read_table(block))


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
