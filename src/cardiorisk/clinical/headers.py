"""What a column's name suggests: a field, its unit and its codes."""

import re
from functools import lru_cache

from cardiorisk.clinical.fields import FIELDS, Field, vocabulary
from cardiorisk.clinical.units import is_unit, unit_named
from cardiorisk.common.spelling import key, tidy, word

_BRACKETED = re.compile(r"(.+?)[(\[](.*)[)\]]")

_EXPLAINED_CODE = re.compile(r"(\w+)\s*[=:]\s*([^,;/=]+)")
_HARMLESS = re.compile(r"total|serum|fasting|systolic|yesno|yn|mf|fm|malefemale|\d*(to\d+)?")


@lru_cache(maxsize=4096)
def split_unit(header: str) -> tuple[str, str]:
    """A header's name, as a word, and the unit or remark that follows it."""
    text = tidy(header)
    match = _BRACKETED.fullmatch(text) if len(text) < 200 else None
    if match:
        return word(match[1]), match[2]
    for cut in re.finditer(r"[ _,]+(?:in[ _])?", text[:200]):
        if unit_named(text[cut.end() :]) and len(text) - cut.end() > 1:
            return word(text[: cut.start()]), text[cut.end() :]
    return word(text), ""


@lru_cache(maxsize=4096)
def fields_named(header: str) -> tuple[Field, ...]:
    """The fields that this header could name. Only the values can confirm one."""
    name, remark = split_unit(header)
    # "Cholesterol (LDL)" is not the cholesterol, so only a remark that is understood is set aside.
    is_aside = (
        is_unit(remark) or _EXPLAINED_CODE.search(remark) or _HARMLESS.fullmatch(word(remark))
    )
    spellings = {word(header), name} if is_aside else {word(header)}
    return tuple(
        field for field in FIELDS.values() if spellings & {word(field.name), *field.aliases.split()}
    )


def explained_codes(field: Field, header: str) -> dict[str, str | float]:
    """The codes that a header explains itself: `male`, or `Sex (1 = male, 2 = female)`."""
    name, remark = split_unit(header)
    words = vocabulary(field.name)
    if field.name == "sex" and (one := re.fullmatch(r"(?:is|sex)?(m|male|female)", name)):
        meanings = {text: 1 - abs(yes - words[one[1]]) for text, yes in vocabulary("").items()}
    else:
        pairs = _EXPLAINED_CODE.findall(remark)
        meanings = {key(code): words[word(text)] for code, text in pairs if word(text) in words}
    return {text: field.value_of(code) for text, code in meanings.items()}
