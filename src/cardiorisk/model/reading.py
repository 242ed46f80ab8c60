"""The reader of new patients, joined to what the audit knows of the public ones."""

from typing import TYPE_CHECKING

from cardiorisk.cohort.codebook import Codebook
from cardiorisk.cohort.intake import Intake, KnownCopy
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.cohort.patients import PatientReader

if TYPE_CHECKING:
    from cardiorisk.tables.table import Table


def new_intake(reader: PatientReader, options: ReadingOptions) -> Intake:
    return Intake(reader, options, _recognise_public_copy)


def _recognise_public_copy(table: "Table", trained: Codebook) -> KnownCopy | None:
    from cardiorisk.audit.uci.new_patients import recognise_copy  # loads pandas

    return recognise_copy(table, trained)
