"""Matching the headers of new patients to a model's columns, and choosing how to read each."""

from collections import Counter
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import ValidationError

from cardiorisk.clinical.angina import angina_question
from cardiorisk.clinical.fields import FIELDS, Field
from cardiorisk.clinical.headers import (
    explained_codes,
    fields_listed_as,
    fields_named,
    says_in_the_past,
    split_unit,
)
from cardiorisk.clinical.units import is_unit, unit_named
from cardiorisk.cohort.codebook import MISSING, Codebook, Column, Unreadable
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.options import option
from cardiorisk.common.spelling import is_number, key, word
from cardiorisk.common.wording import listed, quoted

_AMBIGUOUS_ANGINA = (
    "it is ambiguous, because the public files code chest pain in several ways and their labels "
    "do not match the patients. Give angina_criteria (0 to 3), or chest_pain (none, non-anginal, "
    "atypical or typical)"
)
MOST_REMEMBERED = 256  # sets of headers; a server may be sent any number of them
MOST_SPELLCHECKED = 200  # unused headers, since comparing each with every field is slow
MISSPELLING_SIMILARITY = 0.85  # about one wrong letter in seven
MOST_LETTERS_SLIPPED = 3  # with more, a whole word differs: `coronary_disease` is not the known one
ANSWER = Column(name="answer", source="", kind="flag")


class AmbiguousColumn(Column):
    """A column in which some cells, or all, could mean two things."""

    objection: str
    ambiguous_keys: list[str] | None = None  # None for every cell
    codebook_helps: bool = True

    @property
    def is_measurement(self) -> bool:
        return False

    def read(self, cell: object) -> tuple[float, str]:
        if key(cell) and (self.ambiguous_keys is None or key(cell) in self.ambiguous_keys):
            way_out = f", or explain the codes with {option('codebook')}"
            raise Unreadable(self.objection + way_out * self.codebook_helps)
        return super().read(cell)


class ColumnMatch(NamedTuple):
    header: str
    position: int  # among the model's columns
    column: Column  # how to read it
    # "stated" by a codebook or by evidence, the "training" file's header, a field's "name",
    # or a "likeness" to one.
    basis: Literal["stated", "training", "name", "likeness"] = "name"


class Matches(NamedTuple):
    """What each header is to a model."""

    columns: list[ColumnMatch]
    answers: list[ColumnMatch]  # the angina questions, where they stand in for the criteria
    superseded: list[ColumnMatch]  # ambiguous, but another column says the same plainly
    unused: list[str]


class Matcher:
    def __init__(self, codebook: Codebook, is_published: bool = False) -> None:
        self.codebook, self.is_published = codebook, is_published
        self.names = [column.name for column in codebook.columns]
        self._remembered: dict[tuple[tuple[str, ...], bool], Matches] = {}
        self.derived = [column for column in codebook.columns if column.derive]
        self.former_smoker = self._field_position("former_smoker")

    def match(
        self, headers: tuple[str, ...], settled: Mapping[str, Column], by_likeness: bool = False
    ) -> Matches:
        """`settled` holds the columns that a user's codebook or known patients explain."""
        if settled:
            return self._match(headers, settled, by_likeness)
        if (matches := self._remembered.get((headers, by_likeness))) is None:
            matches = self._match(headers, {}, by_likeness)
            if len(self._remembered) < MOST_REMEMBERED:
                self._remembered[headers, by_likeness] = matches
        return matches

    def _match(
        self, headers: tuple[str, ...], settled: Mapping[str, Column], by_likeness: bool
    ) -> Matches:
        found, answers, unused = [], [], []
        for header in headers:
            if match := self._match_header(header, settled.get(header)):
                found.append(match)
            elif angina_question(header) and (at := self._field_position("angina_criteria")) >= 0:
                answers.append(ColumnMatch(header, at, ANSWER))
            else:
                unused.append(header)
        if by_likeness:
            candidates = [each for each in unused if each not in settled]
            for match in _outdone_by_history(found, candidates):
                found.remove(match)
                unused.append(match.header)
            alike = self._alike(candidates, found + answers)
            found += alike
            unused = [header for header in unused if header not in {each.header for each in alike}]
        plain = {each.position for each in found + answers if not _is_wholly_ambiguous(each.column)}
        matches = Matches([], answers, [], unused)
        for each in found:
            is_superseded = _is_wholly_ambiguous(each.column) and each.position in plain
            (matches.superseded if is_superseded else matches.columns).append(each)
        return matches

    @cached_property
    def _explained(self) -> dict[str, tuple[int, Column]]:
        """The headers of the blank table that say more than a column's name."""
        headers = (
            (explained_header(each), at, each) for at, each in enumerate(self.codebook.columns)
        )
        return {header: (at, each) for header, at, each in headers if header != each.name}

    def _field_position(self, name: str) -> int:
        columns = enumerate(self.codebook.columns)
        return next((at for at, each in columns if each.is_field and each.name == name), -1)

    def _alike(self, headers: list[str], taken: list[ColumnMatch]) -> list[ColumnMatch]:
        """For each field that is still absent, the one header that resembles its name."""
        given = {each.position for each in taken}
        if len(given) == len(self.names):
            return []
        alike = [self.by_name(header, fields_named(header)) for header in headers]
        rivals = Counter(each.position for each in alike if each)
        return [
            each._replace(basis="likeness")
            for each in alike
            if each and each.position not in given and rivals[each.position] == 1
        ]

    def by_name(self, header: str, fields: tuple[Field, ...]) -> ColumnMatch | None:
        """The match of a header to the first of these fields that the model has."""
        for known in fields:
            if (at := self._field_position(known.name)) >= 0:
                return ColumnMatch(header, at, self._reading(header, self.codebook.columns[at]))
        return None

    def _match_header(self, header: str, settled: Column | None) -> ColumnMatch | None:
        if settled and settled.is_field and (at := self._field_position(settled.name)) >= 0:
            return ColumnMatch(header, at, settled, "stated")
        if header in self._explained:
            at, own = self._explained[header]
            unit = own.field.unit if own.field else ""
            reading = Column.of_field(own.name, header, unit=unit) if own.field else own
            return ColumnMatch(header, at, reading, "name")
        for same in (str.__eq__, lambda one, other: word(one) == word(other) != ""):
            for at, column in enumerate(self.codebook.columns):
                if same(header, column.source) or same(header, column.name):
                    if settled and not column.is_field:
                        return ColumnMatch(header, at, _restated(column, settled), "stated")
                    reading = self._reading(header, column)
                    is_trained = same(header, column.source)
                    return ColumnMatch(header, at, reading, "training" if is_trained else "name")
        return self.by_name(header, fields_listed_as(header))

    def _reading(self, header: str, column: Column) -> Column:
        """The training file's codes hold under its own header; under another, only plain words."""
        if not column.field:
            return column
        is_trained = word(header) == word(column.source)
        if explained := explained_codes(column.field, header):
            codes = (
                explained | column.codes if header == column.source != column.name else explained
            )
            return Column.of_field(column.name, header, codes=codes)
        if column.name == "angina_criteria":
            return self._angina_reading(header, column, is_trained and not self.codebook.public)
        if not is_trained:
            return reading_by_header(header, column)
        # A user's own file settles what its 1 and 2 mean, unless they could be counts.
        has_own_numbers = bool(column.categories) and not self.codebook.public
        clashing = [
            code
            for code in column.codes
            if _has_other_meaning(column, code) and not (has_own_numbers and is_number(code))
        ]
        is_quirky = column.is_measurement and (self.codebook.public or column.hides_own_unit)
        if header == column.name and (clashing or is_quirky):
            return Column.of_field(column.name)  # a field's exact name has its usual meaning
        if clashing:
            objection = (
                "it is ambiguous, because the training file used it with another meaning. Give "
                f"{column.name} ({column.expected})"
            )
            return AmbiguousColumn(
                **column.model_dump(), objection=objection, ambiguous_keys=clashing
            )
        return column

    def _angina_reading(self, header: str, column: Column, has_codes: bool) -> Column:
        name = split_unit(header)[0]
        plain = Column.of_field(column.name, header, codes=column.codes if has_codes else {})
        if name == word(column.name):
            plain.codes = {
                code: each for code, each in plain.codes.items() if code not in plain.choices
            }
            return plain
        is_wholly_ambiguous = self.codebook.public and name != "chestpain"
        keys = None if is_wholly_ambiguous else [text for text in "0123" if text not in plain.codes]
        return AmbiguousColumn(
            **plain.model_dump(), objection=_AMBIGUOUS_ANGINA, ambiguous_keys=keys
        )

    def absent(self, matches: Matches) -> list[str]:
        given = {each.position for each in matches.columns + matches.answers}
        return [name for at, name in enumerate(self.names) if at not in given]

    def coverage(self, matches: Matches, with_roles: Collection[str] = ()) -> list[Finding]:
        """`with_roles` are the headers that are of use in another way, as the outcome is."""
        unused = [header for header in matches.unused if header not in with_roles]
        not_used = f"These columns are not used: {listed(unused, most=12)}." if unused else ""
        if self.is_published:  # most of its inputs are optional, and it names those that it needs
            return [Finding("unused-columns", not_used)] if unused else []
        if not (absent := self.absent(matches)):
            return []
        seen = f"The table has no column for {listed(absent, most=12)}."
        done = f"Those count as not measured. {not_used}".strip()
        return [Finding("absent-columns", seen, done, level="warning")]

    def misspelt(self, matches: Matches) -> dict[str, str]:
        """Unused headers that look like a column which is otherwise absent."""
        absent = {word(name): name for name in self.absent(matches)} if matches.unused else {}
        return {
            header: absent[close[0]]
            for header in matches.unused[:MOST_SPELLCHECKED]
            if not fields_listed_as(header)
            and (
                close := get_close_matches(word(header), absent, n=1, cutoff=MISSPELLING_SIMILARITY)
            )
            and abs(len(word(header)) - len(close[0])) <= MOST_LETTERS_SLIPPED
            and word(header).rstrip("0123456789") != close[0].rstrip("0123456789")
        }


def explained_header(column: Column) -> str:
    """A column's name with its unit or its choices, as in a blank table."""
    unit = column.field.unit if column.field else column.unit
    if column.name == "angina_criteria" and column.field:
        return "chest_pain (none / non-anginal / atypical / typical)"
    remark = " / ".join(column.choices) or unit
    return f"{column.name} ({remark})" if remark else column.name


def _outdone_by_history(found: list[ColumnMatch], others: list[str]) -> list[ColumnMatch]:
    """Beside `prev_stroke`, a column `stroke` is what happened later."""
    past = {field.name for each in others if says_in_the_past(each) for field in fields_named(each)}
    return [
        each
        for each in found
        if each.column.name in past
        and each.column.choices == ["no", "yes"]
        and each.basis != "stated"
        and not says_in_the_past(each.header)
    ]


def _restated(trained: Column, stated: Column) -> Column:
    """A plain column of the model, with the codes that a codebook gives for the new table."""
    try:
        return trained.changed(codes=stated.codes, scale=stated.scale, small=stated.small)
    except ValidationError:
        raise InputError(
            f"The model knows {quoted(trained.name)} only as {trained.expected}, as its training "
            "file had it. In the codebook, turn the codes into those.",
            column=stated.source,
            option="codebook",
        ) from None


def reading_by_header(header: str, trained: Column) -> Column:
    """How a field is read under a header that the training file did not have."""
    field, remark = FIELDS[trained.name], split_unit(header)[1]
    is_known = trained.unit_is_known and trained.factor == 1
    plain = Column.of_field(field.name, header, unit_is_known=is_known)
    if not plain.is_measurement or not is_unit(remark):
        return plain
    if (unit := unit_named(remark)) in (field.unit, *field.other_units):
        return Column.of_field(field.name, header, unit=unit)
    objection = f"expected {plain.expected}, not {remark}"
    return AmbiguousColumn(**plain.model_dump(), objection=objection, codebook_helps=False)


def _is_wholly_ambiguous(column: Column) -> bool:
    """Whether none of its cells can be read."""
    return isinstance(column, AmbiguousColumn) and column.ambiguous_keys is None


def _has_other_meaning(column: Column, code: str) -> bool:
    """Whether a code is a word, or a count, that says something else than it stood for."""
    if column.is_measurement or column.codes[code] == MISSING:
        return False
    try:
        return column.read_uncoded(code) != column.read(code)
    except Unreadable:
        return False
