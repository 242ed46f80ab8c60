"""Opening an equation's file: one that we ship, or a user's own."""

from functools import cache
from pathlib import Path

from pydantic import ValidationError

from cardiorisk.clinical.equations.checks import checked
from cardiorisk.clinical.equations.schema import PublishedEquation
from cardiorisk.common.documents import first_problem, read_toml
from cardiorisk.common.errors import InputError

PUBLISHED = Path(__file__).with_name("published")
# Those that are models by name. The folder also holds older scores, which serve as baselines.
BUILT_IN_EQUATIONS = ("chest-pain", "prevent", "pooled-cohort", "score2", "framingham")


def read_equation(path: str | Path) -> PublishedEquation:
    """Read and check an equation. Nothing in its file is ever run."""
    document = read_toml(path)
    if "forms" not in document and "variables" not in document:
        raise InputError(f"{path} is not an equation: it has no [variables] and no [[forms]].")
    try:
        return checked(PublishedEquation.model_validate(document))
    except ValueError as error:
        problem = first_problem(error) if isinstance(error, ValidationError) else str(error)
        stop = "" if problem.endswith("?") else "."
        raise InputError(f"The equation in {path} is wrong: {problem}{stop}") from None


@cache
def published(name: str) -> PublishedEquation:
    """An equation that we ship, by its file's name."""
    return read_equation(PUBLISHED / f"{name}.toml")
