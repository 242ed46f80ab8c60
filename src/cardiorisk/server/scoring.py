"""From a request's bytes to a reply. These functions can run in another process."""

import io
import json
from collections.abc import Callable
from typing import Any, NamedTuple

from cardiorisk.clinical.costs import Costs
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.common.errors import InputError
from cardiorisk.model.assessment import assessments
from cardiorisk.model.contents import Contents
from cardiorisk.model.model import Model
from cardiorisk.model.tables import read_patients, scored_csv

MAX_JSON_BYTES = 8 * 2**20
MAX_PATIENTS = 10_000
MAX_FILE_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 64 * 2**20
MAX_FILE_ROWS = 1_000_000
MOST_PROBLEMS = 100


class Reply(NamedTuple):
    status: int
    body: bytes
    headers: dict[str, str]


Scorer = Callable[[Model, bytes], Reply]
_kept: list[Model] = []  # a helper process gets its model once, not with every request


def keep_model(contents: Contents, costs: Costs) -> None:
    _kept[:] = [Model(contents, costs)]


def with_kept_model(scorer: Scorer, prevalence: float | None, body: bytes) -> Reply:
    return scorer(_kept[0].at_prevalence(prevalence), body)


def json_reply(document: Any, status: int = 200) -> Reply:
    body = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
    return Reply(status, body, {"Content-Type": "application/json"})


def refusal(*problems: tuple[list[Any], str], status: int = 422) -> Reply:
    """In FastAPI's shape: each problem has its place and its message."""
    detail = [{"loc": place, "msg": text, "type": "value_error"} for place, text in problems]
    return json_reply({"detail": detail[:MOST_PROBLEMS]}, status)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    for name, value in pairs if len(record) < len(pairs) else ():
        if record[name] != value:
            raise InputError(f"{name} is given twice, with different values.")
    return record


def score_json(model: Model, body: bytes) -> Reply:
    try:
        given = json.loads(
            body,
            object_pairs_hook=_without_repeats,
            parse_constant=lambda name: f"{name} (not JSON)",
        )
    except InputError as error:
        return refusal((["body"], str(error)))
    except (ValueError, RecursionError):
        return refusal((["body"], "The body is not valid JSON."))
    is_one = isinstance(given, dict)
    records = [given] if is_one else given
    if not isinstance(records, list) or not all(isinstance(each, dict) for each in records):
        return refusal(
            (["body"], "Send one patient as an object, or several as a list of objects.")
        )
    if len(records) > MAX_PATIENTS:
        text = f"The limit is {MAX_PATIENTS:,} patients; send more as a file to /predict/file."
        return refusal((["body"], text), status=413)
    patients = model.read(records)
    if patients.errors:
        return refusal(
            *(
                (
                    ["body", *([] if is_one else [row]), *filter(None, [problem.column])],
                    problem.message,
                )
                for row in sorted(patients.errors)
                for problem in patients.errors[row]
            )
        )
    items = assessments(model, patients) if records else []
    return json_reply(items[0] if is_one else items)


def score_file(model: Model, body: bytes) -> Reply:
    text, rows, errors, notes = io.StringIO(), 0, 0, []
    try:
        for table, patients in read_patients(model, body, ReadingOptions(), MAX_UNPACKED_BYTES):
            if rows + len(table.frame) > MAX_FILE_ROWS:
                limit = f"The limit is {MAX_FILE_ROWS:,} rows; `cardiorisk predict` has none."
                return refusal((["body"], limit), status=413)
            text.write(scored_csv(model, table, patients, header=not rows))
            rows, errors = rows + len(table.frame), errors + len(patients.errors)
            notes += [finding.message[:500] for finding in patients.findings]
    except InputError as error:
        return refusal((["body"], str(error)))
    headers = {
        "Content-Type": "text/csv; charset=utf-8",
        "Content-Disposition": 'attachment; filename="risks.csv"',
        "X-Rows": str(rows),
        "X-Rows-Not-Scored": str(errors),
        "X-Findings": json.dumps(notes[:8]),  # escaped to ASCII on one line
    }
    return Reply(200, text.getvalue().encode(errors="replace"), headers)
