"""Working out a model's derived columns from the columns that new patients have."""

from collections.abc import Mapping

from cardiorisk.clinical.headers import fields_listed_as
from cardiorisk.cohort.codebook import Column, Rule
from cardiorisk.cohort.derivation import derived_cells, former_smokers
from cardiorisk.cohort.matching import ColumnMatch, Matcher, Matches, reading_by_header
from cardiorisk.cohort.records import AnyCells, cells_like
from cardiorisk.common.spelling import word

Columns = Mapping[str, AnyCells]


def with_derived(matcher: Matcher, cells: Columns, matches: Matches) -> tuple[Columns, Matches]:
    """The cells and their matches, with each derived column that was not given itself."""
    if not matcher.derived and matcher.former_smoker < 0:
        return cells, matches
    cells, found, used = dict(cells), list(matches.columns), set[str]()

    def add(position: int, made: AnyCells) -> None:
        column = matcher.codebook.columns[position]
        cells[column.source] = made
        found.append(ColumnMatch(column.source, position, column.changed(codes={}), "stated"))

    given = {each.position for each in found}
    for column in matcher.derived:
        inputs = [each for rule in column.derive if (each := _input(rule, cells, found))]
        used |= {header for header, _ in inputs}
        position = matcher.names.index(column.name)
        if position not in given and len(inputs) == len(column.derive):
            made = derived_cells(column, [(cells[header], reading) for header, reading in inputs])
            add(position, cells_like(cells[inputs[0][0]], made))
        elif position not in given:
            used -= {header for header, _ in inputs}  # so that the user hears of them
    smoking = next((each for each in found if each.column.name == "smoking"), None)
    if smoking and matcher.former_smoker not in {-1, *given}:
        source = cells[smoking.header]
        add(matcher.former_smoker, cells_like(source, former_smokers(source, smoking.column)))
    unused = [header for header in matches.unused if header not in used]
    return cells, matches._replace(columns=found, unused=unused)


def _input(rule: Rule, cells: Columns, found: list[ColumnMatch]) -> tuple[str, Column] | None:
    """The header that a rule needs, and how to read it."""
    trained = rule.reading
    if trained is None:
        return None
    for match in found:
        if match.column.name == trained.name:
            return match.header, match.column
    for header in cells:
        if word(header) == word(trained.source):
            return header, trained
        if trained.field in fields_listed_as(header):
            return header, reading_by_header(header, trained)
    return None
