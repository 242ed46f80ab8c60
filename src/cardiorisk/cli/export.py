"""`cardiorisk export`."""

from pathlib import Path

from cardiorisk.cli.parameters import Json
from cardiorisk.cli.terminal import log, show_json
from cardiorisk.common.wording import counted


def export(
    source: Path, /, *, to: str = "manuscript", out: Path | None = None, json: Json = False
) -> None:
    """Turn a finished study or validation into a Word manuscript, with its figures and tables.

    Parameters
    ----------
    source
        The folder that `study` or `validate` wrote.
    to
        What to write: manuscript.
    out
        The folder to write to; by default cardiorisk-manuscript.
    """
    from cardiorisk.api import export as api

    main, *rest = api.export(source, to, out=out)
    if json:
        show_json({"files": [str(path) for path in (main, *rest)]})
    folders = [path.parent for path in rest]
    beside = (f"{counted(folders.count(each), 'file')} in {each}" for each in sorted(set(folders)))
    log(f"Wrote {', '.join([str(main), *beside])}")
