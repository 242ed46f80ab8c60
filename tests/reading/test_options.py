import gzip
import io

import pytest
from simulated import private_cohort

import cardiorisk as cr
from cardiorisk.common.options import as_flag, options_spelt

TABLE = private_cohort(80)


def test_an_unknown_keyword_is_named_beside_the_known_ones():
    with pytest.raises(cr.InputError, match=r"no option `taget`.*`target`"):
        cr.load(TABLE, taget="disease")


def test_an_error_names_the_option_as_its_reader_types_it():
    with pytest.raises(cr.InputError, match="`patient_id` names 'nobody'") as raised:
        cr.load(TABLE, patient_id="nobody")
    assert (raised.value.column, raised.value.option) == ("nobody", "patient_id")
    with options_spelt(as_flag), pytest.raises(cr.InputError, match="--patient-id names 'nobody'"):
        cr.load(TABLE, patient_id="nobody")


def test_a_sheet_is_refused_for_anything_but_a_workbook(tmp_path):
    TABLE.to_csv(tmp_path / "plain.csv", index=False)
    TABLE.to_csv(tmp_path / "packed.csv.gz", index=False)
    for data in (TABLE, "cleveland", tmp_path / "plain.csv", tmp_path / "packed.csv.gz"):
        with pytest.raises(cr.InputError, match="Only a workbook has sheets"):
            cr.load(data, sheet="first")


def test_a_workbook_inside_an_archive_takes_a_sheet(tmp_path):
    workbook = io.BytesIO()
    TABLE.to_excel(workbook, sheet_name="first", index=False)
    (tmp_path / "book.gz").write_bytes(gzip.compress(workbook.getvalue()))
    assert cr.load(tmp_path / "book.gz", sheet="first").patients == len(TABLE)


@pytest.mark.parametrize(
    "options", [{"site": "ward", "drop": "ward"}, {"site": "disease", "target": "disease"}]
)
def test_a_site_that_would_be_ignored_is_refused(options):
    with pytest.raises(cr.InputError, match="Give it one role"):
        cr.load(TABLE, **options)
