"""Opening a model file."""

from pathlib import Path

from cardiorisk.common.errors import InputError
from cardiorisk.model.format import MAX_BYTES, from_json
from cardiorisk.model.model import Model

BUILT_IN = Path(__file__).with_name("uci.cardiorisk")


def load_model(path: str | Path | None = None) -> Model:
    """Open a model file of this release or an earlier one. Loading never runs code.

    Parameters
    ----------
    path : path, optional
        A model file, or a study's folder. Without it, the built-in model is opened.

    Returns
    -------
    Model

    Raises
    ------
    InputError
        If the file cannot be read, is damaged, or is of a newer format.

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
    model = Model(from_json(data, str(path)))
    model.path = path
    return model
