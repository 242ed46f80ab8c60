"""Results as self-contained HTML pages. Every value is escaped."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cardiorisk.common.records import versions
from cardiorisk.papers.recipes import PAPERS
from cardiorisk.papers.rows import PaperRow
from cardiorisk.report import formats, plots, wording
from cardiorisk.report.tripod import study_checklist, validation_checklist
from cardiorisk.studies.results import StudyResult, ValidationResult


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("cardiorisk.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    for name in ("amount", "doublings", "figure", "interval", "number", "p_value", "percent"):
        environment.filters[name] = getattr(formats, name)
    environment.filters["count"] = "{:,.0f}".format
    environment.globals.update(METRICS=formats.METRICS, plots=plots, wording=wording)
    return environment


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def _having(details: Mapping[str, Mapping[str, Any]], key: str) -> dict[str, Any]:
    return {name: each[key] for name, each in details.items() if each.get(key)}


def study_page(results: StudyResult) -> str:
    comparison, saved = results["comparison"], results["model"]["method"]
    scores = [name for name in comparison["ranking"] if name in results["validation"]["guidelines"]]
    details = {name: results["details"][name] for name in comparison["ranking"]}
    return _render(
        "study.html",
        **results,
        saved=saved,
        metrics=results["methods"][saved],
        marked=list(dict.fromkeys([saved, *comparison["ranking"][:2], *scores[:1]])),
        having=lambda key: _having(details, key),
        conclusion=wording.study_conclusion(results),
        checklist=study_checklist(results),
    )


def validation_page(results: ValidationResult) -> str:
    return _render(
        "validation.html",
        **results,
        saved=results["model"]["method"],
        conclusion=wording.validation_conclusion(results),
        checklist=validation_checklist(results),
    )


def papers_page(rows: list[PaperRow]) -> str:
    papers = {row["paper"]: PAPERS[row["paper"]] for row in rows}
    files: dict[str, dict[str, dict[str, PaperRow]]] = {name: {} for name in papers}
    for row in rows:
        files[row["paper"]].setdefault(row["dataset"], {})[row["method"]] = row
    return _render(
        "papers.html", rows=rows, papers=papers, files=files, having=_having, versions=versions()
    )
