"""Which of an outcome's values mean disease by convention."""

import re

from cardiorisk.clinical.fields import vocabulary
from cardiorisk.common.spelling import word

_DISEASE = (
    "presence disease diseased heartdisease sick ill cad chd abnormal case pos dead died event "
    "death deceased malignant positiv positif positivo krank malade enfermo"
)
_HEALTH = (
    "absence healthy health buff normal control neg none <50 alive survived censored living "
    "benign negativ negatif negativo gesund sain sano"
)
_LEADING_CODE = re.compile(r"^\d[ _.:=)-]+(?=[^\W\d])")  # as in "1 = yes"
_WORDS = vocabulary("") | dict.fromkeys(_DISEASE.split(), 1.0) | dict.fromkeys(_HEALTH.split(), 0.0)


def means_disease(text: str) -> bool | None:
    """What one key says by itself, or None if it says nothing certain."""
    if text.startswith(">50"):
        return True
    text = _LEADING_CODE.sub("", text)
    spelling = text if text[0] in "-0" else word(text)
    if spelling in _WORDS:
        return bool(_WORDS[spelling])
    return False if _WORDS.get(spelling.removeprefix("no")) and spelling[2:].isalpha() else None


def disease_values(seen: list[str]) -> list[str] | None:
    """Of an outcome's sorted keys, those that mean disease by convention, if that is clear.

    Grades have no convention: one study's disease starts at 1, and the next one's at 3.

    >>> disease_values(["no stroke", "stroke"]), disease_values(["0", "1", "2"])
    (['stroke'], None)
    """
    if seen in (["-1", "1"], ["+", "-"]):
        return ["1" if "1" in seen else "+"]
    meanings = {text: means_disease(text) for text in seen}
    if None not in meanings.values():
        return [text for text in seen if meanings[text]]
    denied = [text for text in seen if f"no {text}" in seen and meanings[text] is not False]
    return denied if denied and len(seen) == 2 else None
