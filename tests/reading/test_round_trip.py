"""Any valid table, written in any format that we read, comes back with the same rows and cells."""

import csv
import gzip
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from cardiorisk.tables.formats import read_table

SEEDS = range(40)
NAMES = ["age", "sex", "total", "mean", "note", "ward", "smoker", "dose", "v1", "x2", "health"]
# Among them are words that start totals, name columns or units, and that need quoting.
WORDS = ["total", "average", "mean", "sum", "male", "female", "day", "kg", "age", "smoker", "été"]
PHRASES = [
    "chest pain",
    "seen Monday, call back",
    'said "no"',
    "it's fine; 50% better",
    "Größe µ",
    "BP today:\n120, 130, 125, 140, 135",
    "a | b",
    "{braces}",
    "back\\slash",
]


def column(rng, kind, rows):
    if kind == "whole":
        return rng.integers(0, rng.choice([2, 5, 300]), rows).astype(float).tolist()
    if kind == "decimal":
        return rng.normal(3, 4, rows).round(2).tolist()
    if kind == "id":
        return [f"P{number}" for number in range(rows)]
    pool = rng.choice(WORDS if kind == "word" else PHRASES, 3, replace=False)
    return rng.choice(pool, rows).tolist()


def made_up(seed):
    """Tables of numbers, of text alone, of one column and of one row all occur."""
    rng = np.random.default_rng(seed)
    rows, width = rng.choice([1, 2, 3, 8, 60]), rng.choice([1, 2, 3, 7])
    kinds = [["word", "phrase"], ["whole", "decimal"], ["whole", "decimal", "word", "phrase", "id"]]
    names = rng.choice(NAMES, width, replace=False).tolist()
    table = pd.DataFrame({name: column(rng, rng.choice(kinds[seed % 3]), rows) for name in names})
    is_gap = rng.random(table.shape) < rng.choice([0, 0.3])
    is_gap[np.arange(rows), rng.integers(0, width, rows)] = False  # a blank row is no patient
    table = table.mask(is_gap)
    spells_header = (table.astype(object) == names).all(axis=1)
    return made_up(seed + 3_000_000) if spells_header.any() else table


def delimited(separator, encoding="utf-8", **options):
    def write(table, path):
        # Text beside a separator is quoted by every writer, but in one column there is none.
        quoting = {"quoting": csv.QUOTE_NONNUMERIC} if table.shape[1] == 1 else {}
        table.to_csv(path, sep=separator, encoding=encoding, index=False, **quoting | options)

    return write


def spreadsheet(engine):
    def write(table, path):
        with path.open("wb") as file:
            table.to_excel(file, engine=engine, index=False)

    return write


def arff(table, path, is_sparse=False):
    def token(cell):
        return "?" if pd.isna(cell) else repr(cell)

    lines = ["% made up", "@RELATION 'a table'"]
    for name, kind in table.dtypes.items():
        lines.append(f"@attribute '{name}' {'integer' if kind.kind == 'f' else 'string'}")
    lines.append("@data")
    for row in table.astype(object).to_numpy().tolist():
        pairs = ", ".join(f"{at} {token(cell)}" for at, cell in enumerate(row) if cell != 0)
        lines.append(f"{{{pairs}}}" if is_sparse else ",".join(map(token, row)))
    path.write_text("\n".join(lines), encoding="utf-8")


def zipped(table, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("table.csv", table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC))


def gzipped(table, path):
    path.write_bytes(gzip.compress(table.to_json(orient="records").encode()))


WRITERS = {
    "commas": delimited(","),
    "semicolons": delimited(";", "cp1252", lineterminator="\r\n"),
    "decimal commas": delimited(";", "utf-8-sig", decimal=",", quoting=csv.QUOTE_ALL),
    "tabs": delimited("\t", "utf-16"),
    "bars": delimited("|", "utf-16-le", quoting=csv.QUOTE_ALL),
    "xlsx": spreadsheet("openpyxl"),
    "ods": spreadsheet("odf"),
    "ARFF": arff,
    "sparse ARFF": lambda table, path: arff(table, path, is_sparse=True),
    "JSON": lambda table, path: table.to_json(path, orient="records", force_ascii=False),
    "JSON lines": lambda table, path: table.to_json(path, orient="records", lines=True),
    "Parquet": lambda table, path: table.to_parquet(path),
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
    "zip": zipped,
    "gzip": gzipped,
}


def comparable(cell):
    if pd.isna(cell) or cell == "":
        return None
    try:
        return round(float(str(cell).replace(",", ".")), 9)
    except ValueError:
        return " ".join(cell.split())


@pytest.mark.parametrize("way", WRITERS)
def test_a_table_comes_back(tmp_path, way):
    for seed in SEEDS:
        table, path = made_up(seed), tmp_path / "table"
        WRITERS[way](table, path)
        found = read_table(path)
        assert list(found.frame) == list(table), seed
        assert not found.faults, seed
        rows = [[*map(comparable, row)] for row in found.frame.astype(object).to_numpy()]
        assert rows == [[*map(comparable, row)] for row in table.astype(object).to_numpy()], seed
