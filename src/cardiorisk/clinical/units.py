"""Units of measurement, however they are spelt."""

import re

from cardiorisk.common.spelling import word

_UNIT_SPELLINGS = {
    "years": "year yr yrs y",
    "mm Hg": "",
    "mg/dL": "mg100ml",
    "mmol/L": "mmol",
    "beats/min": "bpm min beatsperminute beatsaminute",
    "mm": "",
    "mV": "",
    "kg/m²": "",
    "a day": "day perday",
    "g/L": "",
    "mmol/mol": "",
    "mL/min/1.73 m²": "mlmin mlmin173",
    "Agatston": "au agatstonunits",
}
_UNITS = {
    spelling: unit
    for unit, others in _UNIT_SPELLINGS.items()
    for spelling in [word(unit), *others.split()]
}
_OTHER_UNITS = re.compile(
    r"[km]?g|mgday|[cm]?m|[mµμnp]?(g|mol|u|iu)[dm]?l|days|months|[mk]?s|lbs?|kpa|units?"
)


def unit_named(text: str) -> str:
    """The usual spelling of a unit that a field can have, or ''."""
    return "%" if text.strip() == "%" else _UNITS.get(word(text), "")


def is_unit(text: str) -> bool:
    return bool(unit_named(text) or _OTHER_UNITS.fullmatch(word(text)) or set(text) & set("%£€$°"))
