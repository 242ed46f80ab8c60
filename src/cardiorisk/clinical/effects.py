"""What medicine expects each field to do to the odds of coronary disease.

docs/recommended.md gives the sources. A field that is not listed has no expected effect.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Effect:
    # Beside the other fields: per unit of a number, or one figure for each category or count.
    log_odds: float | tuple[float, ...]
    beside_calcium: float = 1.0  # the share of it that is left once coronary calcium is known
    firm: bool = False  # its order of risk holds even where referral bends the observed rates

    def at(self, values: np.ndarray) -> np.ndarray:
        """The log-odds expected for these values, up to a constant."""
        if isinstance(self.log_odds, tuple):
            return np.interp(values, range(len(self.log_odds)), self.log_odds)
        return self.log_odds * values


EFFECTS: Mapping[str, Effect] = {
    "age": Effect(0.062, beside_calcium=0.18),
    "sex": Effect((0, 1.33), beside_calcium=0.59),
    "angina_criteria": Effect((0, 0.25, 0.9, 2.25), firm=True),
    "resting_bp": Effect(0.01, beside_calcium=0.7),
    "cholesterol": Effect(0.005, beside_calcium=0.44),
    "high_fasting_sugar": Effect((0, 0.41), beside_calcium=0.79),
    "resting_ecg": Effect((0, 0.64, 0.35)),
    "max_heart_rate": Effect(-0.02),
    "exercise_angina": Effect((0, 0.5)),
    "st_depression": Effect(0.5),
    "st_slope": Effect((0, 0.7, 1.0)),
    "vessels": Effect((0, 1.0, 1.6, 2.0)),
    "thallium": Effect((0, 0.75, 1.36)),
    "smoking": Effect((0, 0.46), beside_calcium=0.45),
    "diabetes": Effect((0, 0.83), beside_calcium=0.79),
    "hypertension": Effect((0, 0.34), beside_calcium=0.7),
    "dyslipidaemia": Effect((0, 0.42), beside_calcium=0.44),
    "family_history": Effect((0, 0.35)),
    "stroke": Effect((0, 0.6)),
    "bp_treatment": Effect((0, 0.25)),
    "physically_active": Effect((0, -0.2)),
    "cigarettes": Effect(0.015),
    "bmi": Effect(0.02),
    "diastolic_bp": Effect(0.005),
    "resting_heart_rate": Effect(0.005),
    "ldl": Effect(0.006, beside_calcium=0.44),
    "hdl": Effect(-0.018),
    "triglycerides": Effect(0.001),
    "glucose": Effect(0.005),
}
