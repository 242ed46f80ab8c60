"""Reading back the results that a study or a validation saved."""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from cardiorisk.common.documents import first_problem
from cardiorisk.common.errors import InputError
from cardiorisk.studies.results import StudyResult, ValidationResult

FILE_NAMES = ("results.json", "validation.json")
MAX_BYTES = 2**27  # a study of thousands of columns saves a tenth of this


def results_file(source: Path) -> Path:
    """The results in a folder, or the file itself."""
    if source.is_file():
        return source
    found = [source / name for name in FILE_NAMES if (source / name).is_file()]
    if len(found) > 1:
        raise InputError(
            f"{source} holds both a study and a validation. Name {found[0]} or {found[1]}."
        )
    if not found:
        why = f"has no {' or '.join(FILE_NAMES)}" if source.exists() else "does not exist"
        raise InputError(f"{source} {why}. Name the folder that a study or a validation wrote.")
    return found[0]


def read_results(path: Path) -> StudyResult | ValidationResult:
    document = _read_json(path)
    if not isinstance(document, dict) or not {"protocol", "validation"} & document.keys():
        raise InputError(f"{path} does not hold the results of a study or a validation.")
    if "no_model" not in document and "outcome_words" not in document:
        raise InputError(
            f"{path} was written by cardiorisk 0.1.0, which saved too little for a manuscript. "
            "Run the analysis again with this version, and export that."
        )
    try:
        kind: Any = ValidationResult if "is_external" in document else StudyResult
        return TypeAdapter(kind).validate_python(document)
    except ValidationError as error:
        raise damaged(path, first_problem(error)) from None


def damaged(path: Path, problem: str) -> InputError:
    return InputError(
        f"{path} is damaged, or is from another version of cardiorisk ({problem}). Run the "
        "analysis again, and export that."
    )


def _read_json(path: Path) -> object:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is too large to be the results of a study or a validation.")
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is not valid JSON, so it is damaged or is not the results of a study."
        ) from None
