"""The encoding of text whose file does not declare one."""

import chardet

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def encoding_of(sample: bytes) -> str | None:
    """The encoding of these bytes, or None if they are not text."""
    return chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)[
        "encoding"
    ]
