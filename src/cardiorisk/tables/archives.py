"""Opening a file's bytes, inside a zip or gzip archive too, within a limit on their size."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import listed, quoted
from cardiorisk.tables import limits

BLOCK_BYTES = 2**20
ZIP_SIGNATURE = b"PK\x03\x04"
GZIP_SIGNATURE = b"\x1f\x8b"
_ZIP_ENCRYPTED = 1  # a bit of a member's flags
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
Opener = Callable[[], IO[bytes]]


def read_whole(opener: Opener, limit: int) -> bytes:
    """All the bytes, for a format that cannot be read in blocks."""
    with opener() as stream:
        limits.check_size(stream.seek(0, io.SEEK_END), limit)
        stream.seek(0)
        return stream.read()


def is_archive(head: bytes) -> bool:
    """Whether a file that starts with these bytes is zip or gzip."""
    return head.startswith((ZIP_SIGNATURE, GZIP_SIGNATURE))


@contextmanager
def unpacked(head: bytes, opener: Opener, most_bytes: int) -> Iterator[Opener]:
    """The one file in an archive. Its size is measured, since a header can understate it."""
    with opener() as stream:
        is_zip = head.startswith(ZIP_SIGNATURE)
        member = _zip_member(stream, most_bytes) if is_zip else partial(_gunzip, stream)
        with member() as contents:
            size = 0
            while block := contents.read(BLOCK_BYTES):
                limits.check_size(size := size + len(block), most_bytes)
        yield member


def _gunzip(stream: IO[bytes]) -> Any:
    stream.seek(0)
    return gzip.GzipFile(fileobj=stream)


def _zip_member(stream: IO[bytes], most_bytes: int) -> Opener:
    archive = zipfile.ZipFile(stream)
    clutter = re.compile(r"(?i)(^|/)(__MACOSX|\.|readme|licen[cs]e)|/$|\.(md|pdf|names)$")
    members = [each for each in archive.infolist() if not clutter.search(each.filename)]
    if len(members) != 1:
        names = listed(quoted(each.filename) for each in members) or "no table"
        raise InputError(f"The archive holds {names}. Unpack it and name one table.")
    if members[0].flag_bits & _ZIP_ENCRYPTED or members[0].compress_type not in _ZIP_METHODS:
        raise InputError("The archive has a password or an unusual compression. Unpack it first.")
    limits.check_size(members[0].file_size, most_bytes)
    return partial(archive.open, members[0])
