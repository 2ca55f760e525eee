"""Make a zip that is the same on every system."""

import io
import stat
from collections.abc import Container
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

UNIX = 3


def zipped(files: dict[str, bytes], executable: Container[str] = ()) -> bytes:
    """A zip of these files, without dates, and with Unix's modes even when made on Windows."""
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = ZipInfo(name)
            entry.create_system = UNIX
            entry.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    return buffer.getvalue()
