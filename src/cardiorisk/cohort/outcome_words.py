"""Which of an outcome's values mean disease by convention."""

from cardiorisk.clinical.fields import vocabulary
from cardiorisk.common.spelling import word

_DISEASE = "presence disease diseased heartdisease sick ill cad chd abnormal case pos dead died"
_HEALTH = "absence nodisease noheartdisease healthy health buff normal control neg nocad none <50"
_WORDS = vocabulary("") | dict.fromkeys(_DISEASE.split(), 1.0) | dict.fromkeys(_HEALTH.split(), 0.0)


def disease_values(seen: list[str]) -> list[str] | None:
    """Of an outcome's sorted keys, those that mean disease by convention, if that is clear."""
    if seen in (
        list("0123"),
        list("01234"),
    ):  # grades, as in the UCI data; a lone 2 may be anything
        return seen[1:]
    if seen in (["-1", "1"], ["+", "-"]):
        return ["1" if "1" in seen else "+"]
    meanings = {
        text: 1.0 if text.startswith(">50") else _WORDS.get(text if text[0] in "-0" else word(text))
        for text in seen
    }
    if None in meanings.values():
        return None
    return [text for text in seen if meanings[text]]
