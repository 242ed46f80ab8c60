"""Writing files so that a failed run loses nothing."""

import os
import secrets
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from cardiorisk.common.errors import InputError


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[str | Path | None]) -> None:
    """Stop if any output is one of the inputs, under whatever name or link."""
    sources = [Path(path) for path in inputs if path is not None and Path(path).is_file()]
    for output in outputs:
        if output.is_dir():
            raise InputError(f"{output} is a folder. Give the name of a file to write.")
        if output.exists() and any(output.samefile(source) for source in sources):
            raise InputError(f"{output} is an input of this run. Choose another output.")


@contextmanager
def replacing(*paths: Path, remove: Iterable[Path] = ()) -> Iterator[list[Path]]:
    """Yield a draft beside each path; the drafts replace the paths only if the block succeeds.

    The files in `remove` go in the same step.
    """
    drafts = [path.with_name(f".{secrets.token_hex(4)}.{path.name}") for path in paths]
    try:
        for path, draft in zip(paths, drafts, strict=True):
            if path.exists() and not path.is_file():
                raise InputError(f"Cannot write {path}: it is not an ordinary file.")
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.touch(mode=path.stat().st_mode & 0o777 if path.exists() else 0o666)
        yield drafts
        with _as_one_step(paths):
            for draft, path in zip(drafts, paths, strict=True):
                draft.replace(path)
            for path in remove:
                path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {paths[0] if len(paths) == 1 else paths[0].parent}: "
            f"{error.strerror or error}. Earlier files are unchanged."
        ) from error
    finally:
        for draft in drafts:
            if os.path.lexists(draft):
                draft.unlink()


@contextmanager
def _as_one_step(paths: tuple[Path, ...]) -> Iterator[None]:
    """Keep Ctrl-C and other runs from leaving a mix of old and new files."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for stop in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, stop, signal.signal(stop, signal.SIG_IGN))
        if len(paths) > 1 and sys.platform != "win32":
            import fcntl

            folder = os.open(paths[0].parent, os.O_RDONLY)
            stack.callback(os.close, folder)
            with suppress(OSError):  # some network drives have no locks
                fcntl.flock(folder, fcntl.LOCK_EX)
        yield


def write_files(contents: Mapping[Path, str | bytes], remove: Iterable[Path] = ()) -> None:
    """Write all of the files and remove those in `remove`, or change nothing. Text is UTF-8."""
    with replacing(*contents, remove=remove) as drafts:
        for draft, each in zip(drafts, contents.values(), strict=True):
            draft.write_bytes(each.encode() if isinstance(each, str) else each)
