"""Whatever the bytes, reading gives a cohort or an InputError. `make fuzz` tries harder."""

import gzip
from contextlib import suppress

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from simulated import private_cohort

import cardiorisk as cr
from cardiorisk.audit.loading import load_with
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.data.builtin import bundled
from cardiorisk.server.scoring import score_file

TABLE = private_cohort(25)
SAMPLES = [
    TABLE.to_csv(index=False).encode(),
    TABLE.to_csv(sep=";", decimal=",").encode("utf-16"),
    TABLE.to_json(orient="records").encode(),
    bundled("kaggle-918")[400:440].to_csv(index=False).encode(),
    bundled("cleveland")[:30].to_csv(index=False, header=False, sep=" ", na_rep="-9").encode(),
    gzip.compress(TABLE.to_csv().encode()),
]
PIECES = st.sampled_from(
    [b'"', b",", b";", b"\n", b"\r", b"\t", b" ", b"-9", b"1e999", b"\x00", b"<5", b"?"]
)
CELLS = st.one_of(
    st.sampled_from(
        [
            "",
            "0",
            "1",
            "2",
            "yes",
            "male",
            "typical",
            "1,5",
            "1,234",
            "-9",
            "999",
            "5 mg",
            "<3",
            "=1",
        ]
    ),
    st.floats(),
    st.integers(),
    st.text(max_size=6),
    st.none(),
)
NAMES = st.sampled_from(
    [
        "age",
        "sex",
        "cp",
        "chol",
        "thal",
        "ca",
        "id",
        "site",
        "male",
        "x",
        "",
        "substernal",
        "chol (mmol/L)",
        "fbs",
    ]
)


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 5))):
        at = draw(st.integers(0, len(data)))
        data = (
            data[:at]
            + draw(PIECES | st.binary(max_size=4))
            + data[at + draw(st.sampled_from([0, 1, 9, 5000])) :]
        )
    return data


@st.composite
def tables(draw):
    names = draw(st.lists(NAMES, min_size=1, max_size=6))
    rows = draw(st.integers(1, 12))
    columns = [
        draw(
            st.lists(
                draw(st.sampled_from([CELLS, st.integers(0, 3)])), min_size=rows, max_size=rows
            )
        )
        for _ in names
    ]
    table = pd.DataFrame(zip(*columns, strict=True), columns=names, dtype=object)
    return table.assign(target=[at % 2 for at in range(rows)])


def check(model, data, as_is=False):
    with suppress(cr.InputError):
        cohort = load_with(data, ReadingOptions(as_is=as_is))
        assert len(cohort.X) == len(cohort.y) == len(cohort.rows) > 0
        assert set(cohort.y) <= {0, 1}
    if isinstance(data, bytes):
        with suppress(cr.InputError):  # which the server answers with 422
            assert score_file(model, data).status == 200


@given(damaged() | st.binary(max_size=60) | st.text(max_size=60).map(str.encode))
def test_damaged_files(model, data):
    check(model, data)


@given(tables(), st.booleans())
def test_odd_tables(model, table, as_is):
    check(model, table, as_is)
    check(model, table.to_csv(index=False).encode())
