"""The patients that other programs scored, as records of our fields."""

import csv

# Each file of reference patients, the equation that it tests, and what all of its patients share.
REFERENCE_FILES = {
    "clinical-likelihood": ("chest-pain", {}),
    "framingham-2008-bmi": ("framingham", {}),
    "framingham-2008-lipid": ("framingham", {}),
    "pooled-cohort": ("pooled-cohort", {}),
    "prevent": ("prevent", {}),
    "score2": ("score2", {"diabetes": "no"}),
    "score2-diabetes": ("score2", {"diabetes": "yes"}),
    "score2-op": ("score2", {}),
}
RISK_FACTORS = ("family_history", "smoking", "dyslipidaemia", "hypertension", "diabetes")
CRITERIA = {"nonanginal": 1, "atypical": 2, "typical": 3}


def _yes_or_no(cell):
    return ("no", "yes")[int(cell)]


_COLUMNS = {
    "sex": ("sex", str),
    "race": ("race", str),
    "region": ("region", lambda cell: cell.replace("_", "-")),
    "symptom": ("angina_criteria", CRITERIA.get),
    "calcium": ("calcium_score", float),
    "sbp": ("resting_bp", float),
    "total_cholesterol_mgdl": ("cholesterol", float),
    "hdl_mgdl": ("hdl", float),
    "total_cholesterol_mmol": ("cholesterol", lambda cell: 38.67 * float(cell)),
    "hdl_mmol": ("hdl", lambda cell: 38.67 * float(cell)),
    "hba1c_mmol_mol": ("hba1c", lambda cell: float(cell) / 10.929 + 2.15),
    "age_at_diagnosis": ("diabetes_age", float),
    "smoker": ("smoking", _yes_or_no),
    "bp_treated": ("bp_treatment", _yes_or_no),
    **{name: (name, float) for name in ("age", "bmi", "egfr")},
    **{name: (name, _yes_or_no) for name in ("statin", *RISK_FACTORS)},
}


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def reference_cases(shared, file):
    """Each record, with its risk under "" and its further outcomes under their names."""
    for row in rows_of(shared.parent / "equations" / "reference" / f"{file}.csv"):
        del row["computed_by"]
        record = dict(REFERENCE_FILES[file][1])
        for column in row.keys() & _COLUMNS.keys():
            name, read = _COLUMNS[column]
            record[name] = read(row.pop(column))
        risks = {name: float(cell) if cell else None for name, cell in row.items()}
        if file != "clinical-likelihood":
            yield record, {"": risks.pop("risk", None) or risks.pop("ascvd_10")} | risks
            continue
        for form, left_out in (
            ("cacs_cl", ()),
            ("rf_cl", ("calcium_score",)),
            ("basic", ("calcium_score", *RISK_FACTORS)),
        ):
            known = {name: value for name, value in record.items() if name not in left_out}
            yield known, {"": risks[form], "on_ct": risks[f"ct_{form}"]}
