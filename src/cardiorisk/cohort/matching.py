"""Matching the headers of new patients to a model's columns, and choosing how to read each."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from cardiorisk.clinical.angina import angina_question
from cardiorisk.clinical.fields import Field
from cardiorisk.clinical.headers import explained_codes, fields_named, split_unit
from cardiorisk.clinical.units import is_unit, unit_named
from cardiorisk.cohort.codebook import MISSING, Codebook, Column, Unreadable
from cardiorisk.common.findings import Finding
from cardiorisk.common.spelling import key, word
from cardiorisk.common.wording import listed

_ANGINA_DOUBT = (
    "it is ambiguous, because the public files code chest pain in several ways and their labels "
    "do not match the patients. Give angina_criteria (0 to 3), or chest_pain (none, non-anginal, "
    "atypical or typical), or explain the codes in a --codebook"
)
ANSWER = Column(name="answer", source="", kind="flag")


class _Doubtful(Column):
    """A column in which some cells, or all, could mean two things."""

    doubt: str
    doubted: list[str] | None = None

    @property
    def is_measurement(self) -> bool:
        return False

    def read(self, cell: object) -> tuple[float, str]:
        if key(cell) and (self.doubted is None or key(cell) in self.doubted):
            raise Unreadable(self.doubt)
        return super().read(cell)


class ColumnMatch(NamedTuple):
    header: str
    position: int  # among the model's columns
    column: Column  # how to read it


class Plan(NamedTuple):
    sources: list[ColumnMatch]
    answers: list[ColumnMatch]  # the angina questions, where they stand in for the criteria
    unused: list[str]


class Matcher:
    def __init__(self, codebook: Codebook) -> None:
        self.codebook = codebook
        self._names = [column.name for column in codebook.columns]
        self._plans: dict[tuple[str, ...], Plan] = {}

    def plan(self, headers: Sequence[str], settled: Mapping[str, Column] | None = None) -> Plan:
        """`settled` holds the columns that a user's codebook or public patients explain."""
        if not settled and tuple(headers) in self._plans:
            return self._plans[tuple(headers)]
        plan = Plan([], [], [])
        for header in headers:
            if source := self._source(header, (settled or {}).get(header)):
                plan.sources.append(source)
            elif angina_question(header) and (at := self._field_position("angina_criteria")) >= 0:
                plan.answers.append(ColumnMatch(header, at, ANSWER))
            else:
                plan.unused.append(header)
        # An ambiguous column does no harm where another says the same thing plainly.
        sure = {each.position for each in plan.sources + plan.answers if not _is_void(each.column)}
        plan.sources[:] = [
            each for each in plan.sources if not (_is_void(each.column) and each.position in sure)
        ]
        if not settled and len(self._plans) < 256:
            self._plans[tuple(headers)] = plan
        return plan

    def _field_position(self, name: str) -> int:
        columns = enumerate(self.codebook.columns)
        return next((at for at, each in columns if each.is_field and each.name == name), -1)

    def _source(self, header: str, settled: Column | None) -> ColumnMatch | None:
        if settled and settled.is_field and (at := self._field_position(settled.name)) >= 0:
            return ColumnMatch(header, at, settled)
        for same in (str.__eq__, lambda one, other: word(one) == word(other) != ""):
            for at, column in enumerate(self.codebook.columns):
                if same(header, column.source) or same(header, column.name):
                    if settled and not column.is_field:
                        update = settled.model_dump(include={"codes", "scale"})
                        return ColumnMatch(header, at, Column(**column.model_dump() | update))
                    return ColumnMatch(header, at, self._reading(header, column))
        for known in fields_named(header):
            if (at := self._field_position(known.name)) >= 0:
                return ColumnMatch(header, at, self._reading(header, self.codebook.columns[at]))
        return None

    def _reading(self, header: str, column: Column) -> Column:
        """The training file's codes hold under its own header; under another, only plain words."""
        if not column.field:
            return column
        if explained := explained_codes(column.field, header):
            return Column.of_field(column.name, header, codes=explained)
        is_trained = word(header) == word(column.source)
        if column.name == "angina_criteria":
            return self._angina_reading(header, column, is_trained and not self.codebook.public)
        if not is_trained:
            return _by_header_alone(header, column.field)
        clashing = [code for code in column.codes if _has_other_meaning(column, code)]
        is_quirky = column.is_measurement and (self.codebook.public or column.hides_own_unit)
        if header == column.name and (clashing or is_quirky):
            return Column.of_field(column.name)  # a field's exact name has its usual meaning
        if clashing:
            doubt = (
                "it is ambiguous, because the training file used it with another meaning. Give "
                f"{column.name} ({column.expected}), or explain the codes in a --codebook"
            )
            return _Doubtful(**column.model_dump(), doubt=doubt, doubted=clashing)
        return column

    def _angina_reading(self, header: str, column: Column, has_codes: bool) -> Column:
        name = split_unit(header)[0]
        plain = Column.of_field(column.name, header, codes=column.codes if has_codes else {})
        if name == word(column.name):
            plain.codes = {
                code: each for code, each in plain.codes.items() if code not in plain.choices
            }
            return plain
        is_void = self.codebook.public and name != "chestpain"
        doubted = None if is_void else [text for text in "0123" if text not in plain.codes]
        return _Doubtful(**plain.model_dump(), doubt=_ANGINA_DOUBT, doubted=doubted)

    def absent(self, plan: Plan) -> list[str]:
        given = {source.position for source in plan.sources + plan.answers}
        return [name for at, name in enumerate(self._names) if at not in given]

    def coverage(self, plan: Plan) -> list[Finding]:
        if not (absent := self.absent(plan)):
            return []
        seen = f"The table has no column for {listed(absent, most=12)}."
        done = "Those count as not measured."
        if plan.unused:
            done += f" These columns are not used: {listed(plan.unused, most=12)}."
        return [Finding("absent-columns", seen, done, level="warning")]

    def misspelt(self, plan: Plan) -> dict[str, str]:
        """Unused headers that look like a column which is otherwise absent."""
        absent = {word(name): name for name in self.absent(plan)} if plan.unused else {}
        return {
            header: absent[close[0]]
            for header in plan.unused[:200]
            if not fields_named(header)
            and (close := get_close_matches(word(header), absent, n=1, cutoff=0.85))
            and word(header).rstrip("0123456789") != close[0].rstrip("0123456789")
        }


def _by_header_alone(header: str, field: Field) -> Column:
    plain, remark = Column.of_field(field.name, header), split_unit(header)[1]
    if not plain.is_measurement or not is_unit(remark):
        return plain
    if (unit := unit_named(remark)) in (field.unit, *field.other_units):
        return Column.of_field(field.name, header, unit=unit)
    return _Doubtful(**plain.model_dump(), doubt=f"expected {plain.expected}, not {remark}")


def _is_void(column: Column) -> bool:
    return isinstance(column, _Doubtful) and column.doubted is None


def _has_other_meaning(column: Column, code: str) -> bool:
    """Whether a code is a word, or a count, that says something else than it stood for."""
    if column.is_measurement or column.codes[code] == MISSING:
        return False
    try:
        return column.read_uncoded(code) != column.read(code)
    except Unreadable:
        return False
