"""The error that blames the input rather than the program."""


class InputError(ValueError):
    """A problem that the user can fix.

    Parameters
    ----------
    cause : str
        What is wrong, and the way out. It names options through `options.option`, so that Python
        users read keywords and command users read flags.
    column : str, optional
        The column at fault, for a front end that can point at it.
    option : str, optional
        The Python keyword that is at fault or would mend it, likewise.
    """

    def __init__(self, cause: str, *, column: str = "", option: str = "") -> None:
        super().__init__(cause)
        self.cause, self.column, self.option = cause, column, option
