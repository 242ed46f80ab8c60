"""What workbooks, statistics packages, ARFF and Parquet say of themselves is used."""

import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from odf import opendocument, table, text
from simulated import private_cohort

import cardiorisk as cr
from cardiorisk.tables.formats import read_table


def book_of(rows, top=0, left=0):
    book = openpyxl.Workbook()
    for row, cells in enumerate(rows, start=top + 1):
        for column, cell in enumerate(cells, start=left + 1):
            book.active.cell(row, column, cell)
    return book


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


def with_sheet_edited(data, old, new):
    edited = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(edited, "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(old, new, source.read(name)))
    assert edited.getvalue().count(new)
    return edited.getvalue()


def counts(found):
    return {finding.code: finding.rows for finding in found.findings}


def numbers(found, header):
    cells = found.cells[header]
    return cells.numbers[cells.index].tolist()


def test_errors_and_uncomputed_formulas_are_unreadable_and_not_blank():
    rows = [["age", "chol"], [50, "#DIV/0!"], [60, "#N/A"], [70, "=5*38"], [55, 200], ["=1", "=2"]]
    found = read_table(saved(book_of(rows, top=2, left=1)))
    assert found.frame["chol"].tolist() == ["#DIV/0!", "#N/A!", "#UNCOMPUTED!", 200, "#UNCOMPUTED!"]
    assert counts(found) == {"error-cells": 2, "uncomputed-formulas": 2}


@pytest.mark.parametrize(("stored", "read"), [(b"190", 190), (b"0", "#UNCOMPUTED!")])
def test_a_stored_result_is_read_unless_it_is_a_placeholder(stored, read):
    data = saved(book_of([["age", "chol"], [70, "=5*38"]]))
    data = with_sheet_edited(data, b"</f><v ?(/>|></v>)", b"</f><v>" + stored + b"</v>")
    assert read_table(data).frame["chol"].tolist() == [read]


def test_a_patient_with_an_error_cell_gets_no_risk(model, tmp_path):
    book_of([["age", "cholesterol"], [50, "#REF!"], [60, "=1+1"], [55, 200]]).save(tmp_path / "a")
    risks = model.predict(tmp_path / "a", errors="mark")["risk"]
    assert risks.isna().tolist() == [True, True, False]


def test_a_hidden_sheet_is_read_only_by_name():
    book = book_of([["age"], [50]])
    old = book.create_sheet("old")
    old.sheet_state = "hidden"
    for row in [["age"], *[[60]] * 30]:
        old.append(row)
    assert len(read_table(saved(book)).frame) == 1
    assert len(read_table(saved(book), "old").frame) == 30


def test_a_merged_cell_holds_for_each_of_its_rows():
    rows = [["Study"], ["site", "age"], ["A", 50], [None, 61], ["B", 72], [None, 43], [None, 54]]
    book = book_of(rows, top=1, left=2)
    for cells in ("C2:D2", "C4:C5", "C6:C7"):
        book.active.merge_cells(cells)
    assert read_table(saved(book)).frame["site"].tolist() == ["A", "A", "B", "B", ""]


def test_opendocument_has_merged_cells_and_uncomputed_formulas_too():
    def cell(words="", **attributes):
        made = table.TableCell(**attributes, **({"valuetype": "string"} if words else {}))
        if words:
            made.addElement(text.P(text=words))
        return made

    sheet, book = table.Table(name="a"), opendocument.OpenDocumentSpreadsheet()
    for cells in [
        [cell("site"), cell("sex")],
        [cell("A", numberrowsspanned=2), cell(formula="of:=1+1")],
        [table.CoveredTableCell(), cell("male")],
    ]:
        sheet.addElement(row := table.TableRow())
        for each in cells:
            row.addElement(each)
    book.spreadsheet.addElement(sheet)
    found = read_table(saved(book)).frame
    assert found.to_numpy().tolist() == [["A", "#UNCOMPUTED!"], ["A", "male"]]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ([114, "1,406", 35], [114, 1406, 35]),
        ([114.5, "12,406", 35], [114.5, 12406, 35]),
        ([114, "1.406", 35], [114, 1406, 35]),
        ([114, 1.406, 35], [114, 1.406, 35]),
        ([114.5, "1.406", 35], [114.5, 1.406, 35]),
        (["0,9", "1,406", 2], [0.9, 1.406, 2]),
        ([0.9, "1,406", 2], [0.9, np.nan, 2]),
    ],
)
def test_a_mark_typed_among_numbers_follows_its_column(typed, meant):
    frame = pd.DataFrame({"bnp": typed})
    workbook = saved(book_of([["bnp"], *zip(typed)]))
    for source in (frame, workbook, frame.to_json(orient="records").encode()):
        np.testing.assert_equal(numbers(read_table(source), "bnp"), meant)


@pytest.mark.parametrize("typed", ["1.406", "1,406"])
def test_thousands_follow_their_column_where_the_file_has_no_decimals(typed):
    found = read_table(f"age;bnp\n50;114\n60;{typed}\n70;35\n".encode())
    assert numbers(found, "bnp") == [114, 1406, 35]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_labels_are_kept_beside_the_codes(tmp_path, write):
    frame = pd.DataFrame({"v1": [1, 2, 2], "v2": [0, 4, 10]})
    labels = {"v1": {1: "Nein", 2: "Ja"}, "v2": {0: "No pain"}}
    write(frame, tmp_path / "a", column_labels={"v1": "Diabetes"}, variable_value_labels=labels)
    found = read_table(tmp_path / "a")
    assert found.variable_labels == {"v1": "Diabetes"}
    assert found.value_labels == {"v1": {"1": "Nein", "2": "Ja"}, "v2": {"0": "No pain"}}
    assert (numbers(found, "v1"), numbers(found, "v2")) == ([1, 2, 2], [0, 4, 10])


def test_codes_that_spss_declares_missing_are_missing(tmp_path):
    frame = pd.DataFrame({"cigs": [20, 97, 98, 88], "ward": ["a", "x", "b", "b"]})
    declared = {"cigs": [{"lo": 97, "hi": 99}, 77], "ward": ["x"]}
    pyreadstat.write_sav(frame, tmp_path / "a", missing_ranges=declared)
    found = read_table(tmp_path / "a")
    np.testing.assert_equal(numbers(found, "cigs"), [20, np.nan, np.nan, 88])
    assert found.frame["ward"].isna().tolist() == [False, True, False, False]
    assert found.value_labels["cigs"] == dict.fromkeys(["77", "97", "98"], "missing")
    assert counts(found) == {"declared-missing": 2}


def test_a_transport_file_may_be_in_windows_1252(tmp_path):
    frame = pd.DataFrame({"ward": ["s#d"]})
    pyreadstat.write_xport(frame, tmp_path / "a", column_labels=["Doctor#s ward"])
    data = (tmp_path / "a").read_bytes().replace(b"r#s", b"r\x92s").replace(b"s#d", b"s\xfcd")
    found = read_table(data)
    assert (found.variable_labels["ward"], found.frame["ward"][0]) == ("Doctor’s ward", "süd")


def test_arff_has_dates_sparse_rows_and_decimals_in_integers():
    document = """@relation x
        @attribute "first seen" date "yyyy-MM-dd HH:mm"
        @attribute sex{'a woman', man} % the first is the default
        @attribute peak INTEGER
        @data
        "2020-01-02 10:30", man, 1.5
        {0 ?}
        {1 man, 2 -0.5} % a remark
    """
    assert read_table(document.encode()).frame.to_dict("list") == {
        "first seen": ["2020-01-02 10:30", "", ""],
        "sex": ["man", "a woman", "man"],
        "peak": ["1.5", "0", "-0.5"],
    }


@pytest.mark.parametrize("row", ["1,{5}", "{7 1}", "{0}", "1,2"])
def test_an_arff_row_that_does_not_fit_is_named(row):
    with pytest.raises(cr.InputError, match="line 4"):
        read_table(f"@relation x\n@attribute a real\n@data\n{row}\n".encode())


def test_no_level_of_an_index_predicts(tmp_path):
    cohort = private_cohort(80)
    levels = np.random.default_rng(0).integers(0, 20, (2, 80))
    cohort.set_index([np.arange(80), *levels]).to_parquet(tmp_path / "a")
    assert list(cr.load(tmp_path / "a").X) == list(cr.load(cohort).X)
