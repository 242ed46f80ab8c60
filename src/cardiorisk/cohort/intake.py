"""The one route by which new patients reach a model. No row is dropped or merged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from cardiorisk.cohort.codebook import Codebook, Column
from cardiorisk.cohort.matching import Matches
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.cohort.patients import CellError, NewPatients, PatientReader
from cardiorisk.cohort.records import AnyCells, Record, Records
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.options import option
from cardiorisk.common.wording import listed, quoted

if TYPE_CHECKING:
    from cardiorisk.tables.table import Table

# Fewer rows may match known patients by chance, so they are looked up only if they cannot be read
# as they stand, and have columns enough to identify someone.
ROWS_TO_LOOK_UP = 5
COLUMNS_TO_LOOK_UP = 6


class KnownCopy(Protocol):
    """A table of patients who are known from elsewhere, which shows what its codes mean."""

    columns: dict[str, Column]  # by header

    def repair(
        self, patients: NewPatients, table: "Table", reader: PatientReader, plain: Matches
    ) -> list[Finding]:
        """Mend a block in place. `plain` is how it would be read if it were not recognised."""


Recogniser = Callable[["Table", Codebook], KnownCopy | None]


class Intake:
    """Reads the blocks of one source. The first block decides whether it is a known copy."""

    def __init__(
        self, reader: PatientReader, options: ReadingOptions, recognise: Recogniser
    ) -> None:
        self._reader, self._options, self._recognise = reader, options, recognise
        self._may_look_up = not options.as_is
        self._copy: KnownCopy | None = None

    def read_records(self, records: Sequence[Record]) -> NewPatients:
        """Records hold nothing but fields, so a name that the model lacks is an error."""
        patients, matches = self._read(Records(records), len(records))
        if unknown := self._reader.unknown_names(matches):
            for row, record in enumerate(records):
                for name in filter(unknown.__contains__, record):
                    patients.errors[row].append(unknown[name])
        self._reader.mark_empty(patients)
        return patients

    def read_table(self, block: "Table | Records") -> NewPatients:
        """A table may have other columns too, unless they look like misspelt fields."""
        rows = len(block.records if isinstance(block, Records) else block.frame)
        patients, matches = self._read(block, rows)
        self._check_headers(matches)
        self._reader.mark_empty(patients)
        patients.findings += self._reader.coverage(matches)
        if not isinstance(block, Records):
            patients.findings[:0] = block.findings
            for row, fault in block.faults.items():
                error = CellError("", f"Cannot read it: {fault}.")
                patients.errors[row - block.frame.index[0]] = [error]
        return patients

    def _read(self, block: "Table | Records", rows: int) -> tuple[NewPatients, Matches]:
        reader = self._reader
        stated: dict[str, Column] = {}
        if rows and (self._options.drop or self._options.codebook):
            block, stated = self._as_stated(_as_table(block))
        cells = block.cells
        plain = reader.match(tuple(cells), stated)
        patients = reader.read(cells, plain, rows) if rows < ROWS_TO_LOOK_UP else None
        if self._may_look_up and self._is_worth_looking_up(cells, plain, patients):
            self._copy = self._recognise(_as_table(block), reader.codebook)
        self._may_look_up = False
        if self._copy is None:
            return patients or reader.read(cells, plain, rows), plain
        matches = reader.match(tuple(cells), self._copy.columns | stated)
        patients = reader.read(cells, matches, rows)
        patients.findings = self._copy.repair(patients, _as_table(block), reader, plain)
        return patients, matches

    def _is_worth_looking_up(
        self, cells: Mapping[str, AnyCells], plain: Matches, few: NewPatients | None
    ) -> bool:
        if few is None:
            return not self._reader.is_clean(cells, plain)
        return len(cells) >= COLUMNS_TO_LOOK_UP and bool(few.errors or not plain.columns)

    def _as_stated(self, table: "Table") -> tuple["Table", dict[str, Column]]:
        """The table less its dropped columns, and those that the user's codebook describes."""
        # These load pandas.
        from cardiorisk.cohort.codebook_file import read_codebook
        from cardiorisk.cohort.stated import dropped_columns, stated_columns

        if dropped := dropped_columns(table, self._options.drop):
            table = replace(table, frame=table.frame.drop(columns=dropped))
        book = read_codebook(self._options.codebook)
        return table, stated_columns(table, book, must_exist=False)

    def _check_headers(self, matches: Matches) -> None:
        for header, name in self._reader.misspelt(matches).items():
            raise InputError(
                f"Column {quoted(header)} looks like a misspelling of {name}. Rename it, or leave "
                f"it out with {option('drop')}.",
                column=header,
                option="drop",
            )
        if not matches.columns and not matches.answers:
            raise InputError(
                "None of the columns is one that the model uses: "
                f"{listed(self._reader.names, most=20)}. "
                "`cardiorisk describe --template FILE` writes a blank table to fill in."
            )


def _as_table(block: "Table | Records") -> "Table":
    return block.table if isinstance(block, Records) else block
