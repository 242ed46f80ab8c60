"""Testing a saved model on other patients."""

import numpy as np
import pandas as pd

from cardiorisk.cohort.cohort import Cohort
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.common.records import plain, versions
from cardiorisk.methods.published import baselines
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.curves import roc_and_precision
from cardiorisk.metrics.summary import all_metrics
from cardiorisk.model.model import Model
from cardiorisk.resampling.plans import SplitPlan
from cardiorisk.studies.config import check_threshold
from cardiorisk.studies.external import CohortSource, scored_cohort
from cardiorisk.studies.predictions import predictions_table
from cardiorisk.studies.results import ValidationResult, cohort_summary
from cardiorisk.studies.sections.baseline import baseline_table
from cardiorisk.studies.sections.clinical import clinical_validation


def run_validation(
    data: CohortSource, model: Model, threshold: float, options: ReadingOptions
) -> tuple[ValidationResult, pd.DataFrame, Cohort]:
    """The figures, each patient's risks, and the cohort as it was read."""
    check_threshold(threshold)
    cohort, held, _ = scored_cohort(data, model, options)
    (name, risk), training = next(iter(held.risks.items())), TrainingSet.of(cohort)
    for score in baselines(training.fields, cohort.setting):
        if score.name != name:
            held.risks[score.name] = score.fit(training).pipeline.risk(cohort.matrix)
    plan, rule_out = SplitPlan.all_as_test(cohort.patients), np.array(model.rule_out)
    result: ValidationResult = {
        **cohort_summary(cohort),
        "outcome": model.outcome,
        "is_external": not any(each.code == "not-external" for each in cohort.findings),
        "metrics": all_metrics(held, risk, threshold),
        "mean_risk": risk.mean(),
        "curves": roc_and_precision(held, risk),
        "protocol": {"threshold": threshold, "versions": versions()},
        "model": model.describe(),
        "validation": clinical_validation(cohort, plan, held, name, threshold, rule_out),
        "cohort": baseline_table(cohort),
    }
    return plain(result), predictions_table(cohort, held, list(held.risks)), cohort
