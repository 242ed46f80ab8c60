"""Reading and writing model files: JSON, with a format version and a checksum."""

import hashlib
import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from cardiorisk.common.documents import first_problem
from cardiorisk.common.errors import InputError
from cardiorisk.model.contents import Contents
from cardiorisk.model.model import Model

FORMAT, VERSION = "cardiorisk-model", 1
MAX_BYTES = 2**27
BUILT_IN = Path(__file__).with_name("uci.cardiorisk")


def _compact(document: Any) -> str:
    return json.dumps(document, separators=(",", ":"), allow_nan=False)


def checksum(body: Any) -> str:
    return hashlib.sha256(_compact(body).encode()).hexdigest()


def model_text(contents: Contents) -> str:
    body = contents.model_dump(mode="json")
    head = {"format": FORMAT, "version": VERSION, "sha256": checksum(body)}
    return _compact(head | {"model": body}) + "\n"


def parse_model(data: bytes, name: str = "The model") -> Model:
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit for a model, {MAX_BYTES // 2**20} MB.")
    if FORMAT.encode() not in data[:200]:
        raise InputError(f"{name} is not a cardiorisk model file. `cardiorisk study` writes one.")
    try:
        document = json.loads(data)
        version = document["version"]
        if isinstance(version, int) and version > VERSION:
            raise InputError(
                f"{name} is in format {version}, newer than this release reads ({VERSION}). "
                "Upgrade cardiorisk."
            )
        if version != VERSION or document["sha256"] != checksum(document["model"]):
            raise InputError(f"{name} was edited or damaged: its checksum does not match.")
        return Model(Contents.model_validate(document["model"]))
    except InputError:
        raise
    except ValidationError as error:
        raise InputError(f"{name} is damaged: {first_problem(error)}.") from None
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise InputError(f"{name} is cut short or damaged.") from None


def load_model(path: str | Path | None = None) -> Model:
    """Open a model file, or with no path the built-in model. Loading never runs code.

    Examples
    --------
    >>> model = load_model()
    >>> model.risk({"age": 67, "sex": "male", "chest_pain": "typical"}) > 0.8
    True
    """
    path = BUILT_IN if path is None else Path(path)
    if (path / "model.cardiorisk").is_file():
        path /= "model.cardiorisk"
    try:
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size or MAX_BYTES, MAX_BYTES) + 1)
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
    model = parse_model(data, str(path))
    model.path = path
    return model
