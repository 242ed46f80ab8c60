"""The list of commands."""

from collections.abc import Callable

from cyclopts import App, Parameter

from cardiorisk.cli.audit import audit
from cardiorisk.cli.describe import describe
from cardiorisk.cli.export import export
from cardiorisk.cli.predict import predict
from cardiorisk.cli.recalibrate import recalibrate
from cardiorisk.cli.reproduce import reproduce
from cardiorisk.cli.serve import serve
from cardiorisk.cli.study import study
from cardiorisk.cli.validate import validate
from cardiorisk.common.version import __version__

app = App(
    name="cardiorisk",
    help="Audit a table of heart patients, compare methods honestly, and predict for one patient.",
    version=__version__,
    default_parameter=Parameter(negative=()),
    help_format="markdown",
)


_COMMANDS: tuple[Callable[..., int | None], ...] = (
    study,
    audit,
    predict,
    describe,
    validate,
    recalibrate,
    export,
    reproduce,
    serve,
)
for position, command in enumerate(_COMMANDS):
    app.command(command, sort_key=position)
