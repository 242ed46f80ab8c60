"""Reading a table of new patients, block by block. No row is dropped or merged."""

import numpy as np

from cardiorisk.audit.uci.findings import describe_recognition
from cardiorisk.audit.uci.linking import Links, link_rows
from cardiorisk.audit.uci.public import public_patients
from cardiorisk.audit.uci.recognition import Recognition, recognise
from cardiorisk.audit.uci.repairs import blank_filled_values
from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.codebook_file import read_codebook
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.cohort.patients import CellError, NewPatients, PatientReader
from cardiorisk.cohort.stated import dropped_columns, stated_columns
from cardiorisk.cohort.values import read_column
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.wording import quoted
from cardiorisk.tables.table import Table

# With fewer, an edited public patient would be read as though the edit were a code.
PATIENTS_TO_LEARN_CODES = 5


class Intake:
    """Reads the blocks of one table. Its first block decides whether it is a public copy."""

    def __init__(self, reader: PatientReader, options: ReadingOptions) -> None:
        self.reader, self.options = reader, options
        self.book = read_codebook(options.codebook)
        self.unused: list[str] = []
        self._learnt: dict[str, Column] | None = None

    def read(self, table: Table) -> NewPatients:
        if dropped := dropped_columns(table, self.options.drop):
            table = Table(table.frame.drop(columns=dropped), table.findings, table.faults)
        stated = stated_columns(table, self.book, must_exist=False)
        findings = list(table.findings)
        links = None
        if self._learnt is None:
            recognition = self._recognise(table, stated)
            self._learnt = recognition.columns if recognition else {}
            if recognition:
                links = recognition.links
                findings += describe_recognition(recognition)
        elif self._learnt:
            links = link_rows(table.cells, self._learnt)

        plan = self.reader.plan(list(table.frame), self._learnt | stated)
        self.unused = plan.unused
        for header, name in self.reader.misspelt(plan).items():
            raise InputError(
                f"Column {quoted(header)} looks like a misspelling of {name}. Rename it, or leave "
                "it out with --drop."
            )
        patients = self.reader.read_cells(table.cells, plan)
        if links is not None:
            findings += self._repair_public_rows(patients, table, stated, links)
        for row, fault in table.faults.items():
            patients.errors[row - table.frame.index[0]] = [
                CellError("", f"Cannot read it: {fault}.")
            ]
        patients.findings = findings + self.reader.coverage(plan)
        return patients

    def _recognise(self, table: Table, stated: dict[str, Column]) -> Recognition | None:
        plan = self.reader.plan(list(table.frame), stated)
        names = [column.name for column in self.reader.codebook.columns]
        is_clean = sorted(source.header for source in plan.sources) == sorted(names) and not any(
            read_column(table.cells[source.header], source.column).unreadable
            for source in plan.sources
        )
        recognition = None if self.options.as_is or is_clean else recognise(table.cells)
        if recognition is None or not recognition.is_copy:
            return None
        linked = recognition.links.patient[recognition.links.linked]
        if len(set(linked)) < PATIENTS_TO_LEARN_CODES:
            # So few can only confirm the codes of the training file or of the source.
            trained = {column.name: column.codes for column in self.reader.codebook.columns}
            original = public_patients().codes
            for header, column in list(recognition.columns.items()):
                codings = (trained.get(column.name, {}), original.get(column.name, {}))
                is_known = any(column.codes.items() <= coding.items() for coding in codings)
                if not column.is_measurement and not is_known:
                    del recognition.columns[header]
        return recognition

    def _repair_public_rows(
        self, patients: NewPatients, table: Table, stated: dict[str, Column], links: Links
    ) -> list[Finding]:
        if not links.linked.all():
            # What was learnt from public patients need not hold for a row that someone added.
            plan = self.reader.plan(list(table.frame), stated)
            learnt = {each.header for each in plan.sources if each.column.name == "angina_criteria"}
            strangers = self.reader.read_cells(table.cells, plan) if learnt else patients
            for row in np.flatnonzero(~links.linked).tolist():
                if doubts := [p for p in strangers.errors.get(row, ()) if p.column in learnt]:
                    patients.errors[row] = doubts
        columns = [
            column.model_copy(update={"source": column.name})
            for column in self.reader.codebook.columns
        ]
        before = np.isnan(patients.matrix)
        findings = blank_filled_values(patients.matrix, columns, links)
        for row, at in np.argwhere(np.isnan(patients.matrix) & ~before).tolist():
            patients.warnings[row].append(
                f"{columns[at].name} was never measured for this public patient and is ignored."
            )
        return findings
