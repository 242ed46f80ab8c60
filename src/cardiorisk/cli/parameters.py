"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from cardiorisk.cohort.options import ReadingOptions

ReadingFlags = Annotated[ReadingOptions | None, Parameter(name="*", group="Reading the data")]
Json = Annotated[bool, Parameter(help="Print one JSON document and nothing else.")]
ModelFile = Annotated[
    Path | None, Parameter(help="A model file; by default the built-in model, trained on uci.")
]
CostsFile = Annotated[
    Path | None,
    Parameter(help="A TOML file of local test prices and the harms of wrong diagnoses."),
]
Threshold = Annotated[
    float | None,
    Parameter(help="The risk from which a patient is called positive; by default the model's."),
]
Jobs = Annotated[int | None, Parameter(help="Processes to use; by default one per core, up to 8.")]
