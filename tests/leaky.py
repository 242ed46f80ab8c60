"""Clean cohorts with awkward but honest columns, and ways to plant a leak in one.

Each `plant_*` takes a generator and a clean table, and returns the table with the leak and the
names of the columns that should be found. Run as a script, this prints the rates in docs/data.md.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

import cardiorisk as cr
from cardiorisk.common.questions import QuestionsError


def random_name(rng):
    return "q" + "".join(rng.choice(list("bcdfgjkvwxz"), 6))


def _honest_columns(rng, rows):
    """Each column with its log odds ratio per standard deviation, or for a flag per yes."""
    frailty = rng.normal(size=rows)

    def normal(loading=0.0):
        return loading * frailty + np.sqrt(1 - loading**2) * rng.normal(size=rows)

    def strong():
        return rng.choice([0.3, 0.8, 1.4])

    smokes = rng.random(rows) < 0.4
    height, weight = 170 + 9 * normal(), 78 + 13 * normal(0.2)
    pressure = 135 + 20 * normal(0.4)
    stage = np.digitize(normal(0.5), [-0.3, 0.6, 1.5])
    return {
        "ejection fraction": (((52 + 12 * normal(-0.4)).clip(10, 75) / 5).round() * 5, -strong()),
        "eGFR": ((75 + 25 * normal(-0.5)).clip(4, rng.choice([90, 140])).round(), -strong()),
        "exercise time": ((8 + 3 * normal(-0.4)).clip(0.5, 21).round(1), -strong()),
        "walk": ((380 + 120 * normal(-0.4)).clip(20).round(), -strong()),
        "activity": ((rng.random(rows) < 0.6) * rng.gamma(1.5, 90, rows).round(), -strong()),
        "vitamin": (np.exp(3 + 0.7 * normal(-0.2)).round(1), -strong()),
        "pack-years": (smokes * rng.gamma(2, 12, rows).round(), strong()),
        "smokes": (smokes * 1, 0.4),
        "calcium": ((normal(0.5) > 0) * np.exp(4 + 1.5 * normal(0.4)).round(), strong()),
        "peptide": (np.exp(5.5 + 1.2 * normal(0.5)).round(), strong()),
        "platelets": ((250 + 60 * normal()).round() * 1000, 0),
        "systolic": ((pressure / 10).round() * 10, 0.3),
        "diastolic": (((0.45 * pressure + 20 + 7 * normal()) / 5).round() * 5, 0),
        "height": (height.round(), 0),
        "weight": (weight.round(1), 0),
        "mass index": ((weight / height**2 * 1e4).round(2), 0.2),
        "stage": (np.array(["I", "II", "III", "IV"])[stage], 0.6 * stage),
        "rare flag": ((rng.random(rows) < 0.02) * 1, np.log(rng.choice([2, 10]))),
        "strong flag": ((normal(0.3) > 0.9) * 1, np.log(rng.choice([3, 8]))),
        "protective flag": ((normal(-0.3) > 0.8) * 1, -np.log(rng.choice([2, 5]))),
        "ordered test": (np.where(normal(0.5) > 0, normal(0.3).round(2), np.nan), 0),
        "district": (rng.choice([f"d{at}" for at in range(25)], rows), np.zeros(rows)),
    }


def clean_cohort(rng, rows=None, prevalence=None):
    """Age, sex and some honest columns under random names, with `outcome` last."""
    rows = rows or int(rng.choice([150, 300, 600, 1500]))
    prevalence = prevalence or rng.uniform(max(0.05, 30 / rows), 0.6)
    age, is_male = rng.normal(60, 10, rows).clip(25, 92).round(), rng.random(rows) < 0.55
    table = {"age": age, "sex": np.where(is_male, "male", "female")}
    log_odds = 0.04 * age + 0.5 * is_male
    honest = list(_honest_columns(rng, rows).values())
    for at in rng.permutation(len(honest))[: rng.integers(5, 13)]:
        values, effect = honest[at]
        table[random_name(rng)] = values
        if np.ndim(effect):
            log_odds = log_odds + effect
        elif effect:
            scale = 1 if values.max() <= 1 else values.std()
            log_odds = log_odds + effect * values / scale
    # Together they reach an AUROC of about 0.9 at most, as the best real models do.
    log_odds *= min(1, 2.2 / log_odds.std())
    latent = log_odds + rng.logistic(size=rows)
    return pd.DataFrame(table).assign(outcome=(latent > np.quantile(latent, 1 - prevalence)) * 1)


def _with(rng, table, *columns):
    names = [random_name(rng) for _ in columns]
    table = table.copy()
    for name, values in zip(names, columns, strict=True):
        table.insert(rng.integers(table.shape[1]), name, values)
    return table, names


def _as_flag(rng, is_yes):
    no, yes = [(0, 1), (1, 2), ("nein", "ja"), ("libre", "atteint")][rng.integers(4)]
    return np.where(is_yes, yes, no)


def plant_copy(rng, table):
    y = table["outcome"].to_numpy()
    marker = np.exp(rng.normal(rng.uniform(3.3, 5) * y)).round(3)
    return _with(rng, table, marker if rng.random() < 0.5 else _as_flag(rng, y))


def plant_subset(rng, table):
    """A flag, an amount or a grade that only some of the sick have."""
    y = table["outcome"].to_numpy()
    share = rng.uniform(min(max(0.2, 25 / y.sum()), 0.8), 0.85)
    has = (y == 1) & (rng.random(len(y)) < share)
    amount, grade = rng.gamma(3, 8, len(y)).round(1) + 1, rng.integers(1, 4, len(y))
    return _with(rng, table, [_as_flag(rng, has), has * amount, has * grade][rng.integers(3)])


def plant_filled_in(rng, table):
    y = table["outcome"].to_numpy()
    has = (y == 1) & (rng.random(len(y)) < rng.uniform(min(max(0.3, 25 / y.sum()), 0.9), 1))
    return _with(rng, table, np.where(has, rng.normal(3, 0.5, len(y)).round(2), np.nan))


def plant_joint(rng, table):
    """Columns that define the outcome: any, all or most of them, a sum, or a difference."""
    y, kind = table["outcome"].to_numpy(), rng.choice(["any", "all", "most", "sum", "change"])
    if kind == "change":
        before = rng.normal(100, 30, len(y))
        return _with(rng, table, before.round(1), (before + rng.normal(10 * y, 2)).round(1))
    pool = rng.uniform(0, 100, (4000, 3)).round()
    cut = {"any": 70, "all": 30}.get(kind, 50)
    over = (pool >= cut).sum(axis=1)
    is_sick = {"any": over > 0, "all": over == 3, "most": over > 1, "sum": pool.sum(axis=1) > 150}
    drawn = np.where(
        y, *(rng.choice(np.flatnonzero(is_sick[kind] == each), len(y)) for each in (1, 0))
    )
    if kind == "sum" or rng.random() < 0.4:
        return _with(rng, table, *pool[drawn].T)
    return _with(rng, table, *_as_flag(rng, pool[drawn] >= cut).T)


def plant_follow_up(rng, table):
    """Times from a Weibull hazard, under a fixed term or staggered entry, with some dropouts."""
    y, count = table["outcome"].to_numpy(), 20_000
    end = rng.uniform(rng.choice([0.2, 0.4, 0.7, 1]), 1, count)
    end = np.minimum(end, rng.exponential(rng.choice([5, 20, 1e6]), count))
    shape = rng.uniform(0.6, 1.3)
    event = rng.weibull(shape, count) * 0.75 / (-np.log(1 - y.mean())) ** (1 / shape)
    times = np.where(
        y, rng.choice(event[event < end], len(y)), rng.choice(end[event >= end], len(y))
    )
    return _with(rng, table, np.ceil(times * rng.choice([36, 120, 1826])))


def plant_visits(rng, table):
    """Some or all patients come back, and their measurements drift. The rows may be shuffled."""
    returns = rng.random(len(table)) < rng.choice([0.25, 0.6, 1])
    person = np.repeat(np.arange(len(table)), 1 + returns * rng.integers(1, 5, len(table)))
    visits = table.iloc[person].reset_index(drop=True)
    drift = rng.uniform(0.1, 0.6)
    for name in table.select_dtypes(float):
        spread = table[name].std() * (0.1 if name == "age" else drift)
        visits[name] = (visits[name] + rng.normal(0, spread, len(visits))).abs().round(1)
    numbers = (
        rng.choice(900_000, len(table), replace=False)
        if rng.random() < 0.5
        else np.arange(len(table))
    )
    ids = numbers[person] + 1000
    visits, names = _with(rng, visits, ids if rng.random() < 0.5 else [f"K-{each}" for each in ids])
    return (visits.sample(frac=1, random_state=rng) if rng.random() < 0.5 else visits), names


def oversampled(rng, is_rounded, is_shuffled=False):
    """A table balanced by SMOTE (Chawla and others, 2002), and which of its rows are made up."""
    rows, width = int(rng.choice([300, 600, 1500])), rng.integers(6, 11)
    digits = rng.integers(2, size=width)
    real = rng.normal(size=(rows, width)) + 0.5 * rng.normal(size=(rows, 1))
    y = rng.random(rows) < expit(real[:, 0] + rng.uniform(-2.2, -1))
    real = np.round((100 + real * rng.uniform(6, 40, width)) * 10.0**digits) / 10.0**digits
    sick = real[y]
    space = sick / sick.std(axis=0) if rng.random() < 0.5 else sick
    nearest = np.argsort(((space[:, None] - space) ** 2).sum(axis=2))[:, 1:6]
    start = rng.integers(len(sick), size=rows - 2 * len(sick))
    end = nearest[start, rng.integers(5, size=len(start))]
    made = sick[start] + rng.random((len(start), 1)) * (sick[end] - sick[start])
    if is_rounded:
        made = rng.choice([np.round, np.floor])(made * 10.0**digits + 1e-9) / 10.0**digits
    table = pd.DataFrame(np.vstack([real, made]), columns=[random_name(rng) for _ in digits])
    table["outcome"] = np.append(y * 1, np.ones(len(made), dtype=int))
    order = rng.permutation(len(table)) if is_shuffled else np.arange(len(table))
    return table.iloc[order], order >= rows


def load_yes_or_no(table, **options):
    """Answers a question about follow-up time by dropping that column."""
    try:
        return cr.load(table, **options)
    except QuestionsError as error:
        [[*_, drop, _]] = [each.answers for each in error.questions]
        return cr.load(table, **options, drop=drop.option[1].split(","))


def doubted(cohort):
    """Why each column was left out, by the audit or in answer to it."""
    asked = dict.fromkeys(cohort.options.get("drop", []), "follow-up")
    return asked | {each.column.source: each.reason for each in cohort.doubtful}


def is_found(kind, rng):
    """Whether the audit finds one leak of this kind, in a fresh cohort."""
    people = clean_cohort(rng)
    table, names = PLANTERS[kind](rng, people)
    cohort = load_yes_or_no(table)
    if kind != "visits":
        return set(names) <= doubted(cohort).keys()
    counts = (cohort.codebook.patient_id, cohort.patients, cohort.events)
    return counts == (*names, len(people), people["outcome"].sum())


def is_alarmed(cohort):
    return "drop" in cohort.options or any(finding.code in ALARMS for finding in cohort.findings)


def shares_left_out(rng, is_rounded, is_shuffled):
    """Of a fresh oversampled table's made-up rows, and of its real ones; NaN if asked about."""
    table, is_made_up = oversampled(rng, is_rounded, is_shuffled)
    try:
        is_left_out = ~np.isin(np.arange(len(table)), cr.load(table).rows)
    except QuestionsError:
        return np.nan, np.nan
    return is_left_out[is_made_up].mean(), is_left_out[~is_made_up].mean()


def generators(series, count):
    return (np.random.default_rng([series, seed]) for seed in range(count))


PLANTERS = {
    "copy": plant_copy,
    "subset": plant_subset,
    "filled-in": plant_filled_in,
    "joint": plant_joint,
    "follow-up": plant_follow_up,
    "visits": plant_visits,
}
ALARMS = {
    "outcome-leak",
    "follow-up-column",
    "later-column",
    "near-perfect",
    "interpolated-rows",
    "patient-id",
}

if __name__ == "__main__":
    FRESH = 77  # a series of seeds that set no threshold
    for kind in PLANTERS:
        print(kind, np.mean([is_found(kind, rng) for rng in generators(FRESH, 200)]))
    for how in ((False, False), (False, True), (True, False), (True, True)):
        shares = np.array([shares_left_out(rng, *how) for rng in generators(FRESH, 50)])
        asked, found = np.isnan(shares[:, 0]).mean(), np.mean(shares[:, 0] > 0)
        print("rounded, shuffled:", how, asked, found, np.nanmean(shares, axis=0))
    print(
        "alarms",
        np.mean([is_alarmed(load_yes_or_no(clean_cohort(rng))) for rng in generators(FRESH, 600)]),
    )
