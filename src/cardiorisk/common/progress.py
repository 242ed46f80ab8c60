"""A progress bar on stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_bar(label: str, total: int | None, shown: bool) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step. A log gets an occasional line instead of a bar."""
    console = Console(stderr=True)
    is_live = console.is_terminal
    done, last = 0, time.monotonic()
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not (shown and is_live)
    ) as bar:
        task = bar.add_task(label, total=total)

        def advance() -> None:
            nonlocal done, last
            done += 1
            bar.advance(task)
            if shown and not is_live and time.monotonic() - last > SECONDS_BETWEEN_LINES:
                last = time.monotonic()
                print(f"{label}: {done}{f' of {total}' if total else ''} steps", file=sys.stderr)

        yield advance
