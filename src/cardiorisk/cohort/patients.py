"""Reading new patients for a model. Nothing is guessed: a doubtful cell is an error."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cardiorisk.clinical.angina import ANGINA_QUESTIONS
from cardiorisk.cohort.codebook import Unreadable
from cardiorisk.cohort.matching import ANSWER, ColumnMatch, Matcher, Plan
from cardiorisk.cohort.values import ColumnValues, read_column
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.wording import listed, quoted

if TYPE_CHECKING:
    from cardiorisk.tables.cells import Cells


class CellError(NamedTuple):
    column: str
    message: str


@dataclass
class NewPatients:
    """New patients as a model's matrix. Rows are counted from 0 within it."""

    matrix: np.ndarray
    errors: dict[int, list[CellError]] = field(default_factory=lambda: defaultdict(list))
    warnings: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    findings: list[Finding] = field(default_factory=list)

    @classmethod
    def joined(cls, blocks: Sequence["NewPatients"]) -> "NewPatients":
        whole, start = cls(np.concatenate([block.matrix for block in blocks])), 0
        for block in blocks:
            whole.errors.update((start + row, each) for row, each in block.errors.items())
            whole.warnings.update((start + row, each) for row, each in block.warnings.items())
            whole.findings += block.findings
            start += len(block.matrix)
        return whole

    def part(self, start: int, stop: int) -> "NewPatients":
        rows = range(start, min(stop, len(self.matrix)))
        return NewPatients(
            self.matrix[start:stop],
            {row - start: self.errors[row] for row in rows if row in self.errors},
            {row - start: self.warnings[row] for row in rows if row in self.warnings},
        )

    def error(self, row: int) -> str:
        return " ".join(problem.message for problem in self.errors.get(row, ()))


class PatientReader(Matcher):
    """Reads cells by a model's codebook."""

    def read_records(self, records: Sequence[Mapping[str, object]], strict: bool) -> NewPatients:
        """Read a few patients without pandas. If `strict`, an unknown name is an error."""
        patients = NewPatients(np.empty((len(records), len(self._names))))
        for row, record in enumerate(records):
            plan = self.plan(tuple(record))
            values = [math.nan] * len(self._names)
            answers = []
            for source in plan.sources + plan.answers:
                cell = record[source.header]
                try:
                    value, remark = source.column.read(
                        str(cell) if isinstance(cell, list | dict) else cell
                    )
                except Unreadable as error:
                    patients.errors[row].append(_problem(source.header, cell, str(error)))
                    continue
                if remark:
                    patients.warnings[row].append(_remark(source.header, cell, remark))
                if source.column is ANSWER:
                    answers.append(value)
                elif math.isnan(values[source.position]):
                    values[source.position] = value
                elif abs(values[source.position] - value) > 1e-6:
                    patients.errors[row].append(self._conflict(source))
            patients.matrix[row] = values
            if plan.answers:
                self._count_answers(patients, plan, np.array([answers]), np.array([row]))
            for header in plan.unused if strict else ():
                patients.errors[row].append(self._unknown(header, plan))
        return self._without_empty(patients)

    def read_cells(self, cells: Mapping[str, "Cells"], plan: Plan) -> NewPatients:
        """Read a table's columns, interpreting each distinct value once."""
        if not plan.sources and not plan.answers:
            raise InputError(
                f"None of the columns is one that the model uses: {listed(self._names, most=20)}. "
                "`cardiorisk describe --template FILE` writes a blank table to fill in."
            )
        rows = np.arange(len(next(iter(cells.values())).index))
        patients = NewPatients(np.full((len(rows), len(self._names)), np.nan))
        answers = []
        for source in plan.sources + plan.answers:
            raw = cells[source.header]
            reading = read_column(raw, source.column)
            if source.column.kind != "number" and _is_coded_one_two(raw, reading):
                reading.values[raw.numbers == 1] = np.nan
                doubt = "the column holds 1 and 2, so use words or explain them in a --codebook"
                reading.unreadable |= dict.fromkeys(np.flatnonzero(raw.numbers > 0).tolist(), doubt)
            problems = {
                at: _problem(source.header, raw.distinct[at], expected)
                for at, expected in reading.unreadable.items()
            }
            for row in raw.rows_of(list(problems)).tolist():
                patients.errors[row].append(problems[raw.index[row]])
            remarks = {
                at: _remark(source.header, raw.distinct[at], remark)
                for at, remark in reading.remarks.items()
            }
            for row in raw.rows_of(list(remarks)).tolist():
                patients.warnings[row].append(remarks[raw.index[row]])
            if source.column is ANSWER:
                answers.append(reading.values[raw.index])
            else:
                self._merge(patients, source, reading.values[raw.index], rows)
        if answers:
            self._count_answers(patients, plan, np.column_stack(answers), rows)
        return self._without_empty(patients)

    def _merge(
        self, patients: NewPatients, source: ColumnMatch, new: np.ndarray, rows: np.ndarray
    ) -> None:
        old = patients.matrix[rows, source.position]
        for row in rows[np.abs(old - new) > 1e-6].tolist():
            patients.errors[row].append(self._conflict(source))
        patients.matrix[rows, source.position] = np.where(np.isnan(old), new, old)

    def _count_answers(
        self, patients: NewPatients, plan: Plan, answers: np.ndarray, rows: np.ndarray
    ) -> None:
        given = (~np.isnan(answers)).sum(axis=1)
        source = plan.answers[0]
        message = f"Answer all of {listed(ANGINA_QUESTIONS)}, or none."
        for row in rows[(given > 0) & (given != len(ANGINA_QUESTIONS))].tolist():
            if row not in patients.errors:
                patients.errors[row].append(CellError("angina_criteria", message))
        counts = np.where(given == len(ANGINA_QUESTIONS), answers.sum(axis=1), np.nan)
        self._merge(patients, source, counts, rows)

    def _conflict(self, source: ColumnMatch) -> CellError:
        name = self._names[source.position]
        return CellError(source.header, f"{source.header} disagrees with another value for {name}.")

    def _unknown(self, header: str, plan: Plan) -> CellError:
        close = self.misspelt(plan).get(header)
        hint = f"Did you mean {close}?" if close else f"It uses {listed(self._names, most=20)}."
        return CellError(header, f"The model has no field {quoted(header)}. {hint}")

    def _without_empty(self, patients: NewPatients) -> NewPatients:
        for row in np.isnan(patients.matrix).all(axis=1).nonzero()[0].tolist():
            if row not in patients.errors:
                message = f"The record is empty: expected some of {listed(self._names)}."
                patients.errors[row].append(CellError("", message))
        return patients


def _is_coded_one_two(cells: "Cells", reading: "ColumnValues") -> bool:
    """Where a 2 cannot be read and there is no 0, a 1 need not mean what it did in training."""
    numbers = cells.numbers[~np.isnan(cells.numbers)]
    return set(numbers) == {1, 2} and bool(np.isnan(reading.values[cells.numbers == 2]).all())


def _problem(header: str, cell: object, expected: str) -> CellError:
    return CellError(header, f"{header} is {quoted(cell)}: {expected}.")


def _remark(header: str, cell: object, remark: str) -> str:
    return f"{header} {quoted(cell)} {remark}."
