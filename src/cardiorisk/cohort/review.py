"""Checking that new patients' columns mean what the model takes them to mean.

A header shows which column is which, but not what its codes are: `sex` 1 is male in one file and
female in the next. So the training file's codes hold only for a table that is laid out like it,
or for a few patients who are given in the model's own terms. Otherwise the user is asked.
"""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from cardiorisk.clinical.headers import explained_codes, fields_named
from cardiorisk.cohort.code_questions import codes_question, namesake_question
from cardiorisk.cohort.codebook import MISSING, Column, Unreadable
from cardiorisk.cohort.labels import labelled_codes
from cardiorisk.cohort.matching import AmbiguousColumn, ColumnMatch, Matcher, Matches
from cardiorisk.cohort.missing import missing_keys
from cardiorisk.cohort.namesakes import has_other_shape, lacks_company
from cardiorisk.cohort.patients import NewPatients
from cardiorisk.cohort.records import MOST_LISTED_ROWS, AnyCells, distinct_cells, key_counts
from cardiorisk.cohort.unit_choice import interpret_in_unit
from cardiorisk.common.findings import Finding
from cardiorisk.common.questions import Question
from cardiorisk.common.spelling import is_number, key, word
from cardiorisk.common.wording import listed, quoted

if TYPE_CHECKING:
    from cardiorisk.tables.table import Table

MIN_SHARED_HEADERS = 0.75  # of the model's columns, in a table that is laid out like its file
DISTINCTIVE_HEADERS = 8  # so many do not agree by chance, whatever else the table holds
MOST_TYPED_ROWS = 4
# Tables that follow the public files' layout also follow their code for sex.
_PUBLIC_HEADERS = {"cp", "trestbps", "fbs", "restecg", "thalach", "exang", "oldpeak", "thal"}
MIN_PUBLIC_HEADERS = 3
MOST_STRAYS, MAX_STRAY_SHARE = 2, 0.1  # more unknown codes are another coding, not typos
MAX_UNREADABLE_SHARE = 0.2  # with more, a header that only resembles a field is something else


class Review:
    """The review of one block. A column in doubt becomes one whose cells are refused."""

    def __init__(
        self, matcher: Matcher, cells: Mapping[str, AnyCells], rows: int, table: "Table | None"
    ) -> None:
        self._matcher, self._cells, self._rows = matcher, cells, rows
        self._titles = table.variable_labels if table else {}
        self._labels = table.value_labels if table else {}
        self._questions: list[Question] = []
        self._findings: list[Finding] = []
        self._warnings: list[tuple[int, str]] = []

    def checked(self, matches: Matches) -> Matches:
        """The matches, each with the reading that this block's cells and labels bear out."""
        if self._rows == 1 and not self._labels and not self._titles and self._is_plain(matches):
            return matches
        self._matches = matches = self._by_title(matches) if self._titles else matches
        columns, unused = [], list(matches.unused)
        for match in matches.columns:
            if match.basis == "likeness" and not self._bears_out_likeness(match):
                unused.append(match.header)
            elif match.basis == "stated" or (column := self._reading(match)) is match.column:
                columns.append(match)
            else:
                columns.append(match._replace(column=column))
        return Matches(columns, matches.answers, matches.superseded, unused)

    def report_to(self, patients: NewPatients) -> None:
        patients.questions += self._questions
        patients.findings += self._findings
        for row, warning in self._warnings:
            patients.warnings[row].append(warning)

    def _is_plain(self, matches: Matches) -> bool:
        """Whether one patient is given in measurements and words, which leave nothing to check."""
        return all(
            basis != "likeness"
            and isinstance(cells := self._cells[header], list)
            and (_is_word(cells[0]) or column.is_measurement or _is_count(column, cells[0]))
            for header, _, column, basis in matches.columns
        )

    def _by_title(self, matches: Matches) -> Matches:
        """Unused columns whose variable label names a field that is absent."""
        columns, unused = list(matches.columns), []
        for header in matches.unused:
            title = self._titles.get(header, "")
            match = self._matcher.by_name(title, fields_named(title))
            if match and match.position not in {each.position for each in columns}:
                columns.append(match._replace(header=header, basis="likeness"))
            else:
                unused.append(header)
        return matches._replace(columns=columns, unused=unused)

    def _bears_out_likeness(self, match: ColumnMatch) -> bool:
        cells, column = self._cells[match.header], match.column
        distinct, index = distinct_cells(cells)
        unreadable = list(interpret_in_unit(cells, column)[1])
        if not column.is_measurement:  # its number codes will be asked about
            unreadable = [at for at in unreadable if not is_number(distinct[at])]
        if np.isin(index, unreadable).mean() > MAX_UNREADABLE_SHARE:
            return False
        seen = f"Column {quoted(match.header)} is read as {column.name}."
        self._findings.append(Finding("resembling-name", seen))
        return True

    def _reading(self, match: ColumnMatch) -> Column:
        header, column, cells = match.header, match.column, self._cells[match.header]
        if header in self._labels:
            return _labelled(column, self._labels[header])
        if self._rows > MOST_LISTED_ROWS and not isinstance(cells, list):
            column = _with_gaps(column, missing_keys(cells, field=column.field))
            if self._is_namesake(match, column):
                self._questions.append(namesake_question(header, column))
                return _refusing(column, None, f"it may not be the model's {column.name}")
        if column.is_measurement or (column.field and column.field.unit):
            return column
        return self._coded_reading(match, column, key_counts(cells))

    def _is_namesake(self, match: ColumnMatch, column: Column) -> bool:
        if not column.field or match.header == column.name:
            return False
        if match.basis == "training" and self._is_laid_out_alike:
            return False
        if not column.is_measurement:
            return lacks_company(match.header, self._cells)
        values = interpret_in_unit(self._cells[match.header], column)[0]
        return has_other_shape(column.field, np.asarray(values))

    def _coded_reading(self, match: ColumnMatch, column: Column, counts: Counter[str]) -> Column:
        if "" in column.codes and any(_says_no(column, text) for text in counts if text):
            column = _without(column, ["", "-"])  # beside an outright no, a blank is unknown
        codes = [text for text in counts if is_number(text) and column.codes.get(text) != MISSING]
        if not codes:
            return column
        codes.sort(key=lambda text: (len(text), text))
        in_header = explained_codes(column.field, match.header).items() if column.field else {}
        inherited = [
            text
            for text in codes
            if is_inherited(column, text) and (text, column.codes.get(text)) not in in_header
        ]
        if inherited and "0" in codes and "0" not in column.codes and _says_no(column, "0"):
            # The training file had no 0, so this is not its coding.
            column, inherited = _without(column, [*filter(is_number, column.codes)]), []
        if cause := self._other_coding(column, codes, counts):
            return self._ask(match, column, codes, cause)
        if not inherited or self._is_laid_out_alike:
            return column
        if not self._is_typed_for_model:
            cause = "files differ in this, and nothing shows that this one follows the model's"
            return self._ask(match, column, codes, cause)
        if column.is_field:
            self._warn_of_codes(match.header, column, inherited)
        return column

    def _other_coding(self, column: Column, codes: list[str], counts: Counter[str]) -> str:
        """Why the column's numbers as a whole cannot be read, or ''."""
        unknown = [text for text in codes if not column.can_read(text)]
        if not unknown or not (
            column.kind == "flag" or column.is_field or fields_named(column.name)
        ):
            return ""
        strays = sum(counts[text] for text in unknown)
        are_many = strays > max(MOST_STRAYS, MAX_STRAY_SHARE * (self._rows - counts[""]))
        are_all = strays == self._rows - counts[""] > 1
        if not (are_many or are_all or codes == ["1", "2"]):
            return ""
        try:
            column.read(unknown[0])
        except Unreadable as error:
            return str(error)
        return ""

    def _ask(self, match: ColumnMatch, column: Column, codes: list[str], cause: str) -> Column:
        self._questions.append(codes_question(match.header, column, codes, cause))
        if isinstance(column, AmbiguousColumn) and column.ambiguous_keys is None:
            return column
        if isinstance(column, AmbiguousColumn):
            return _refusing(column, [*codes, *(column.ambiguous_keys or ())], column.objection)
        return _refusing(
            column, codes, f"its meaning is unknown; give {listed(column.choices, last='or')}"
        )

    def _warn_of_codes(self, header: str, column: Column, inherited: list[str]) -> None:
        distinct, index = distinct_cells(self._cells[header])
        for row, at in enumerate(index):
            if (code := key(distinct[at])) in inherited:
                meaning = column.show(column.read(code)[0])
                warning = f"{header} {code} is read as {meaning}, as in the model's training file."
                self._warnings.append((row, warning))

    @cached_property
    def _foreign_headers(self) -> int:
        book = self._matcher.codebook
        own = set(map(word, [*book.dropped, book.target, book.site, book.patient_id]))
        return sum(word(header) not in own for header in self._matches.unused)

    @cached_property
    def _is_laid_out_alike(self) -> bool:
        book = self._matcher.codebook
        shared = [each for each in self._matches.columns if each.basis in ("training", "stated")]
        if book.public:
            # Fields' own names are no file's layout.
            shared = [each for each in shared if each.header != each.column.name]
            public = _PUBLIC_HEADERS & set(map(word, self._cells))
            return max(len(shared), len(public)) >= MIN_PUBLIC_HEADERS
        in_file = [
            each for each in book.columns if not each.derive and each.name != "former_smoker"
        ]
        return len(shared) >= MIN_SHARED_HEADERS * len(in_file) and (
            len(shared) > self._foreign_headers or len(shared) >= DISTINCTIVE_HEADERS
        )

    @property
    def _is_typed_for_model(self) -> bool:
        """The users of a public model have not seen its file, so only one patient counts there."""
        most = 1 if self._matcher.codebook.public else MOST_TYPED_ROWS
        return self._rows <= most and not self._foreign_headers


def _is_word(cell: object) -> bool:
    return isinstance(cell, str) and cell[:1].isalpha()


def _is_count(column: Column, cell: object) -> bool:
    return column.kind == "number" and not column.codes and column.can_read(cell)


def is_inherited(column: Column, code: str) -> bool:
    """Whether only the training file says what this number means."""
    if code not in column.codes:
        return not column.is_field and code in column.categories and bool(fields_named(column.name))
    try:
        return column.read_uncoded(code)[0] != column.read(code)[0]
    except Unreadable:
        return column.can_read(code)


def _says_no(column: Column, text: str) -> bool:
    try:
        return column.choices == ["no", "yes"] and column.read_uncoded(text)[0] == 0
    except Unreadable:
        return False


def _without(column: Column, codes: list[str]) -> Column:
    kept = {
        code: each for code, each in column.codes.items() if code not in codes or each == MISSING
    }
    return column.model_copy(update={"codes": kept})


def _with_gaps(column: Column, gaps: list[str]) -> Column:
    """The column with this table's own codes for a missing value."""
    gaps = [code for code in gaps if code not in column.codes and code not in column.categories]
    if not gaps:
        return column
    return column.model_copy(update={"codes": column.codes | dict.fromkeys(gaps, MISSING)})


def _labelled(column: Column, labels: Mapping[str, str]) -> Column:
    """A file's own labels overrule the training file's codes."""
    codes = labelled_codes(column, labels)
    if not column.is_measurement:  # a model may know the categories by their numbers
        codes |= {code: code for code in labels if code not in codes and code in column.categories}
    column = column.changed(codes=column.codes | codes)
    unknown = [] if column.is_measurement else [code for code in labels if code not in codes]
    if not unknown or column.unlisted:
        return _without(column, unknown)
    return _refusing(column, unknown, f"its label is none of {column.expected}")


def _refusing(column: Column, keys: list[str] | None, objection: str) -> Column:
    return AmbiguousColumn(
        **column.changed().model_dump(), objection=objection, ambiguous_keys=keys
    )
