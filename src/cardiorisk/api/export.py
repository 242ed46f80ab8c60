"""`cardiorisk.export`."""

from collections.abc import Callable
from pathlib import Path

from cardiorisk.api.export_folder import write_export
from cardiorisk.api.outputs import check_is_folder
from cardiorisk.api.saved_results import damaged, read_results, results_file
from cardiorisk.api.study import Study
from cardiorisk.api.validate import Validation
from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option
from cardiorisk.common.wording import listed, quoted
from cardiorisk.report.manuscript.files import manuscript_files

Source = Study | Validation | str | Path


def export(source: Source, to: str = "manuscript", *, out: str | Path | None = None) -> list[Path]:
    """Write finished results in another form, without running anything again.

    Parameters
    ----------
    source : Study, Validation, or path
        What `study` or `validate` returned, or the folder that it was saved to.
    to : {"manuscript"}
        A manuscript is manuscript.docx, with each figure in figures/ as SVG, PDF and PNG, and each
        table in tables/ as CSV.
    out : str or Path, optional
        The folder to write to; by default cardiorisk-manuscript. An earlier export there is
        replaced whole, unless one of its files has been edited.

    Returns
    -------
    list of Path
        The files written.
    """
    if to not in _FORMS:
        raise InputError(
            f"{option('to')} is {quoted(to)}; expected {listed(_FORMS, last='or')}.", option="to"
        )
    return _FORMS[to](source, Path(f"cardiorisk-{to}" if out is None else out))


def _manuscript(source: Source, folder: Path) -> list[Path]:
    check_is_folder(folder)
    if isinstance(source, Study | Validation):
        return write_export(folder, manuscript_files(source.results), source.inputs)
    if not isinstance(source, str | Path):
        raise InputError(
            f"A manuscript is made from a study or a validation, not a {type(source).__name__}."
        )
    path = results_file(Path(source))
    results = read_results(path)
    try:
        files = manuscript_files(results)
    except (LookupError, ValueError, ArithmeticError, TypeError) as error:
        raise damaged(path, "its parts do not agree") from error  # each has the right type
    return write_export(folder, files, [path])


_FORMS: dict[str, Callable[[Source, Path], list[Path]]] = {"manuscript": _manuscript}
