import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cardiorisk.metrics.grouping import UNKNOWN, SafeGrouping, patient_weights

CELLS = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=2, max_size=7)


def rows_of(cells):
    """The first pair of counts is of the unknown rows; five of each outcome are always known."""
    counts = np.array([*cells, (5, 5)]).ravel()
    cell = np.repeat(np.arange(len(counts)), counts)
    return cell // 2 - 1, cell % 2


def assert_no_small_cell(codes, y):
    """The unknown rows count too, since the totals give them away."""
    counts = np.bincount(2 * (codes - UNKNOWN) + y)
    assert not ((counts > 0) & (counts < 5)).any()


@settings(max_examples=300)
@given(CELLS, st.integers(1, 8))
def test_no_group_or_bin_holds_a_few_patients_of_an_outcome(cells, most):
    codes, y = rows_of(cells)
    grouping, names = SafeGrouping(y, np.ones(len(y))), [f"<{at}>" for at in range(len(cells))]
    groups = grouping.categories(codes, names, most)
    assert_no_small_cell(groups.codes, y)
    assert not [
        name for at, name in enumerate(names) if (codes == at).sum() < 5 and name in str(groups[0])
    ]
    values = np.where(codes == UNKNOWN, np.nan, codes)
    bins = grouping.bins(values, np.arange(len(cells) + 1.0))
    assert_no_small_cell(bins.codes, y)
    known = codes != UNKNOWN
    assert (bins.codes[known] == np.digitize(values[known], bins.edges) - 1).all()


def test_safe_groups_are_left_as_they_are():
    codes, y = rows_of([(6, 0), (9, 7), (0, 5)])
    groups = SafeGrouping(y, np.ones(len(y))).categories(codes, "abc", 8)
    assert groups.labels == ["a", "b", "c"]
    assert (groups.codes == codes).all()


def test_the_visits_of_one_patient_are_not_a_group():
    patient = np.array([0] * 6 + list(range(1, 13)) + [UNKNOWN] * 8)
    codes = np.array([0] * 6 + [1] * 12 + [2] * 8)
    grouping = SafeGrouping(np.zeros(26, dtype=int), patient_weights(patient))
    assert grouping.categories(codes, "abc", 8).labels == ["b", "c or other"]
