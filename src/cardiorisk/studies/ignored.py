"""Refusing reading options that would have no effect."""

from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option

ALREADY_READ = "the cohort is read already. Give it to `load` instead"


def refuse_options(options: ReadingOptions, reason: str) -> None:
    for name in options.given():
        raise InputError(f"{option(name)} would have no effect: {reason}.", option=name)
