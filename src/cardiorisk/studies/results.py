"""What results.json and validation.json hold. Each section declares its own part."""

from typing import Any, cast

from typing_extensions import TypedDict

from cardiorisk.cohort.cohort import Cohort
from cardiorisk.metrics.curves import RocCurves
from cardiorisk.metrics.intervals import Figure
from cardiorisk.model.description import ModelDescription
from cardiorisk.resampling.comparison import Comparison
from cardiorisk.studies.sections.baseline import BaselineTable
from cardiorisk.studies.sections.clinical import ClinicalValidation
from cardiorisk.studies.sections.details import MethodDetails
from cardiorisk.studies.sections.hospitals import HospitalsHeldOut
from cardiorisk.studies.sections.importance import Importance
from cardiorisk.studies.sections.learning_curve import LearningPoint
from cardiorisk.studies.sections.odds_ratios import OddsRatios
from cardiorisk.studies.sections.ordering import PolicyFigures
from cardiorisk.studies.sections.protocol import StudyProtocol
from cardiorisk.studies.sections.sample_size import SampleSize
from cardiorisk.studies.sections.stability import Stability


class FindingRecord(TypedDict):
    code: str
    message: str
    rows: int
    level: str


class CohortSummary(TypedDict):
    name: str
    patients: int
    events: int
    outcome: str
    population: str
    findings: list[FindingRecord]


class InternalValidation(ClinicalValidation):
    """Of the saved method, on the cohort that it was developed on."""

    odds_ratios: OddsRatios
    importance: Importance
    hospitals_held_out: HospitalsHeldOut | None  # None with one hospital
    learning_curve: list[LearningPoint]  # empty in a quick study
    stability: Stability | None
    sample_size: SampleSize


class StudyResult(CohortSummary):
    methods: dict[str, dict[str, Figure]]
    failures: dict[str, str]
    comparison: Comparison
    test_ordering: list[PolicyFigures]
    costs: dict[str, Any]
    protocol: StudyProtocol
    model: ModelDescription
    nbtree: str | None
    validation: InternalValidation
    cohort: BaselineTable
    details: dict[str, MethodDetails]


class ValidationProtocol(TypedDict):
    threshold: float
    versions: dict[str, str]


class ValidationResult(CohortSummary):
    is_external: bool
    metrics: dict[str, Figure]
    mean_risk: float
    curves: RocCurves | None
    protocol: ValidationProtocol
    model: ModelDescription
    validation: ClinicalValidation
    cohort: BaselineTable


def cohort_summary(cohort: Cohort) -> CohortSummary:
    findings = [finding.shareable().to_dict() for finding in cohort.findings]
    return cast(CohortSummary, cohort.summary() | {"findings": findings})
