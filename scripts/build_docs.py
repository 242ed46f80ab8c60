"""Rewrite the manual's generated tables: the fields, and with `papers` the papers' figures."""

import re
import sys
from pathlib import Path

import cardiorisk as cr
from cardiorisk.clinical.effects import EFFECTS
from cardiorisk.clinical.fields import FIELDS
from cardiorisk.cohort.codebook import Column
from cardiorisk.report.formats import percent

ROOT = Path(__file__).parents[1]


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def fill(page, name, text):
    path, marked = ROOT / page, f"<!-- {name} -->\n{text}<!-- /{name} -->"
    old = path.read_text(encoding="utf-8")
    new = re.sub(f"(?s)<!-- {name} -->.*<!-- /{name} -->", lambda _: marked, old)
    path.write_text(new, encoding="utf-8")


def fields_table():
    rows = []
    for field in FIELDS.values():
        values = Column.of_field(field.name).expected + "".join(
            f", or in {unit}" for unit in field.other_units
        )
        aliases = ", ".join(f"`{alias}`" for alias in field.aliases.split()[:3])
        rows.append([f"`{field.name}`", field.label, aliases, values])
    return table(["Field", "Meaning", "Some other names", "Values"], rows)


def effects_table():
    rows = []
    for name, effect in EFFECTS.items():
        is_coded = isinstance(effect.log_odds, tuple)
        text = ", ".join(map(str, effect.log_odds)) if is_coded else f"{effect.log_odds} per unit"
        rows.append([f"`{name}`", text])
    return table(["Field", "Expected log-odds"], rows)


def papers_table():
    rows = [
        [
            *(row[name] for name in ("paper", "dataset", "method")),
            percent(row["published"], 1, "–"),
            "{:.1%} ({low:.1%} to {high:.1%})".format(row["replicated"], **row["spread"]),
            percent(row["held_out"], 1),
        ]
        for row in cr.reproduce().results
    ]
    return table(
        ["Paper", "File", "Method", "Published", "Replicated (range of seeds)", "Held out"], rows
    )


if __name__ == "__main__":
    fill("docs/fields.md", "fields", fields_table())
    fill("docs/recommended.md", "effects", effects_table())
    if "papers" in sys.argv:
        fill("docs/papers.md", "papers", papers_table())
