"""Printing. Users' text is never taken as markup or as a terminal's control codes."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e]")


def _shown(text: str, indent: str = "") -> str:
    """Wrapped for a terminal; a log or a pipe gets whole lines."""
    text = _CONTROL.sub("\ufffd", text)
    if not sys.stdout.isatty() or "\n" in text:
        return text
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(text, width, subsequent_indent=indent, break_on_hyphens=False)


def show(text: str = "", indent: str = "") -> None:
    print(_shown(text, indent))


def log(text: str, indent: str = "") -> None:
    """A message, which goes to stderr."""
    print(_shown(text, indent), file=sys.stderr)


def show_json(document: Any) -> None:
    print(json.dumps(document, indent=1, allow_nan=False))


def finding_line(finding: Mapping[str, Any]) -> str:
    return f"{finding['level']:>7}: {finding['message']}"


def log_findings(findings: Iterable[Any]) -> None:
    for finding in findings:
        log(finding_line(finding.to_dict()), " " * 9)


def show_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(_CONTROL.sub("\ufffd", cell) for cell in row))
    width = None if sys.stdout.isatty() else 160
    Console(markup=False, highlight=False, emoji=False, width=width).print(table)


def log_written(paths: list[Path]) -> None:
    log(f"\nWrote {', '.join(map(str, paths))}")
