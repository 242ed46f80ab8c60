import json
from pathlib import Path

import pandas as pd
import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures" / "survival"


@pytest.fixture(scope="session")
def patients():
    return pd.read_csv(FIXTURES / "patients.csv")


@pytest.fixture(scope="session")
def reference():
    """What other libraries make of `patients`; scripts/build_survival_references.py wrote it."""
    return json.loads((FIXTURES / "references.json").read_text())
