"""Follow-up time, horizons and competing events, as the audit reads and asks about them."""

import numpy as np
import pandas as pd
import pytest
from followed import followed
from simulated import codes

import cardiorisk as cr
from cardiorisk.common.questions import QuestionsError

TABLE = followed(400, competing=True).table
SINGLE = followed(400).table
TIMED = {"target": "status", "time": "years", "horizon": 5}


def answers(table, **options):
    """The one question's answers, each as keywords."""
    with pytest.raises(QuestionsError) as raised:
        cr.load(table, **options)
    [question] = raised.value.questions
    return [dict([each.option, *each.further]) for each in question.answers]


def test_the_outcome_is_the_incidence_by_the_horizon():
    cohort = cr.load(TABLE, **TIMED, competing=2)
    assert cohort.follow_up.cause.tolist() == TABLE["status"].tolist()
    assert cohort.events == ((TABLE["status"] == 1) & (TABLE["years"] <= 5)).sum()
    assert cohort.outcome.prevalence > cohort.events / 400 + 0.02
    assert cohort.outcome.meaning.name.endswith("within 5 years")
    assert list(cohort.X) == list(TABLE)[:-2]


def test_follow_up_time_is_asked_about_and_each_answer_settles_it():
    table = SINGLE.rename(columns={"years": "followup_years"})
    table["followup_months"] = (12 * table["followup_years"]).round()
    found = answers(table, target="status")
    cohorts = [cr.load(table, target="status", **each) for each in found]
    assert [each.outcome.kind for each in cohorts[-3:]] == ["time-to-event", "binary", "binary"]
    assert [each.X.shape[1] for each in cohorts[-3:]] == [6, 6, 8]
    assert cr.load(table, target="status", drop="followup_years").X.shape[1] == 6


def test_a_copy_of_the_time_in_another_unit_is_no_predictor():
    cohort = cr.load(SINGLE.assign(q7=(SINGLE["years"] * 12).round()), **TIMED)
    assert "q7" not in cohort.X


def test_a_third_value_is_never_taken_for_censoring_unasked():
    assert {"positive": "1", "competing": "2"} in answers(TABLE, **TIMED)
    assert answers(TABLE, **TIMED, positive=1) == [{"competing": "2"}, {"negative": "0,2"}]
    assert not cr.load(TABLE, **TIMED, positive=1, negative="0,2").follow_up.has_competing
    assert cr.load(TABLE, **TIMED, competing=1).codebook.positive == ["2"]


def test_words_serve_as_codes_and_a_censoring_flag_is_asked_about():
    words = TABLE.assign(status=np.array(["Censored", "MI", "Died"])[TABLE["status"]])
    cohort = cr.load(words, **TIMED, competing="died")
    assert cohort.follow_up.cause.tolist() == TABLE["status"].tolist()
    flagged = SINGLE.assign(censored=1 - SINGLE["status"]).drop(columns="status")
    assert {"positive": "0"} in answers(flagged, **TIMED | {"target": "censored"})


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        (-1, {}, "'years' is negative in 1 row. Row 8 has"),
        (None, {}, "'years' is missing or is no number in 1 row. Row 8 has nothing"),
        ("lost", {}, "Row 8 has 'lost'"),
        (1, {"horizon": 60}, "past nearly all of the follow-up.*The longest"),
        (1, {"horizon": 0.001}, "too few events by the horizon"),
        (1, {"horizon": 0}, "expected a time above 0"),
        (1, {"horizon": "5"}, "expected a time above 0"),
        (1, {"horizon": None}, "needs `horizon`"),
        (1, {"time": None}, "`horizon` has no effect without"),
        (1, {"time": "status"}, "is the follow-up time, and also the outcome"),
        (1, {"drop": "years"}, "is the follow-up time, and also dropped"),
        (1, {"keep": "years,age"}, "also the follow-up time"),
        (1, {"time_unit": "weeks"}, "expected days, months or years"),
        (1, {"competing": 2}, "`competing` names '2', but 'status' holds"),
        (1, {"competing": 1, "positive": 1}, "has another meaning"),
    ],
)
def test_bad_follow_up_is_refused(cell, options, message):
    table = SINGLE.astype({"years": object})
    table.loc[7, "years"] = cell
    with pytest.raises(cr.InputError, match=message):
        cr.load(table, **TIMED | options)


def dated(style, start):
    days = (SINGLE["years"] * 365.25).round()
    ends = start + pd.to_timedelta(days, unit="D")
    dates = {"admitted": start, "last_seen": ends}
    texts = {name: each.dt.strftime(style) if style else each for name, each in dates.items()}
    return SINGLE.drop(columns="years").assign(**texts), days


def codebook(tmp_path, *lines):
    path = tmp_path / "dates.toml"
    dates = 'target = "status"', 'start_date = "admitted"', 'end_date = "last_seen"'
    path.write_text("\n".join([*dates, *lines]))
    return path


STARTS = pd.Series(pd.date_range("2001-01-02", periods=400))


@pytest.mark.parametrize(
    "style", [None, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y%m%d"]
)
def test_time_is_the_span_between_two_dates(tmp_path, style):
    table, days = dated(style, STARTS)
    cohort = cr.load(table, codebook=codebook(tmp_path, "horizon = 5", 'time_unit = "years"'))
    assert cohort.follow_up.time == pytest.approx(days / 365.25)
    assert cohort.X.shape[1] == 6


def test_dates_that_read_two_ways_are_asked_about(tmp_path):
    table, _ = dated("%d/%m/%Y", STARTS)
    table["admitted"], table["last_seen"] = "02/01/2001", "03/04/" + table["last_seen"].str[-4:]
    with pytest.raises(QuestionsError, match="two ways") as raised:
        cr.load(table, codebook=codebook(tmp_path), horizon=1000)
    [day_first] = [each for each in raised.value.questions[0].answers if each.meaning == "the day"]
    cohort = cr.load(table, codebook=codebook(tmp_path, day_first.codebook), horizon=1000)
    assert cohort.follow_up.time.min() == 91


def test_an_end_before_its_start_is_refused(tmp_path):
    table, _ = dated("%Y-%m-%d", STARTS)
    table.loc[3, "last_seen"] = "1999-01-01"
    with pytest.raises(cr.InputError, match="'last_seen' is before 'admitted' in 1 row"):
        cr.load(table, codebook=codebook(tmp_path), horizon=1000)


def test_the_clean_table_and_its_codebook_read_back(cli, tmp_path):
    TABLE.to_csv(tmp_path / "own.csv", index=False)
    dated("%d/%m/%Y", STARTS)[0].to_csv(tmp_path / "dated.csv", index=False)
    for name, flags in (
        ("own", ["--target", "status", "--time", "years", "--horizon", 5, "--competing", 2]),
        ("dated", ["--codebook", codebook(tmp_path), "--horizon", 1000]),
    ):
        assert cli("audit", f"{name}.csv", *flags, "--write", f"{name}-clean.csv").code == 0
        source, clean = (
            cr.load(each, codebook=f"{name}-clean.codebook.toml")
            for each in (f"{name}.csv", f"{name}-clean.csv")
        )
        assert clean.follow_up.time == pytest.approx(source.follow_up.time)
        assert clean.follow_up.cause.tolist() == source.follow_up.cause.tolist()
        assert clean.codebook.outcome == source.codebook.outcome


def ending_at(last_seen):
    """A cohort with no other censoring."""
    table = followed(len(last_seen), censored=0.001).table
    status = table["status"] * (table["years"] <= last_seen)
    return table.assign(years=np.minimum(table["years"], last_seen), status=status)


def test_a_time_of_entry_is_no_predictor():
    entry = np.random.default_rng(0).uniform(0, 6, 600).round(1)
    table = ending_at(9 - entry).assign(q3=entry)
    assert [(each.column.source, each.reason) for each in cr.load(table, **TIMED).doubtful] == [
        ("q3", "censoring")
    ]
    assert "uneven-censoring" in codes(cr.load(table, **TIMED, trust="q3"))
    assert "q3" in cr.load(table, **TIMED | {"horizon": 2}).X  # which everybody reached


def test_censoring_that_depends_on_a_predictor_is_a_warning_and_chance_is_none():
    age = followed(2000).table["age"]
    table = ending_at(np.random.default_rng(0).exponential(12 / np.exp(0.07 * (age - 60))))
    cohort = cr.load(table, **TIMED)
    [warning] = [each for each in cohort.findings if each.code == "uneven-censoring"]
    assert "'age'" in warning.seen
    assert "age" in cohort.X
    for seed in range(15):
        cohort = cr.load(followed(150 * (1 + seed), seed).table, **TIMED)
        assert not codes(cohort) & {"uneven-censoring", "entry-time-column"}
