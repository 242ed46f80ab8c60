"""Results as JSON holds them, and the versions that made them."""

import math
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from cardiorisk.common.version import __version__


def plain(value: Any) -> Any:
    """As JSON can hold it. An undefined number is None."""
    if isinstance(value, dict):
        return {str(name): plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(each) for each in value]
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "pandas")}
    return {"cardiorisk": __version__, "Python": platform.python_version(), **libraries}
