"""Write a file whole or not at all, so that a full disk or a killed command leaves no half file."""

import errno
import os
import shutil
import sys
from pathlib import Path
from uuid import uuid4

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
_ROOM_FOR_BYTECODE = 50 * 2**20
_SQLITE_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE")


def write_whole(path: Path, content: bytes | str) -> None:
    """Replace the file at `path` in one step, keeping its permissions. Text is written as UTF-8."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # A pipe or a device cannot be replaced.
        return
    target = path.resolve()
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_no_half_bytecode() -> None:
    """Stop caching bytecode if room is short. Python keeps half a .pyc, and then cannot import."""
    room = shutil.disk_usage(Path(__file__).parent).free
    if sys.platform != "win32":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_FSIZE)[0]) != resource.RLIM_INFINITY:
            room = min(room, limit)
    sys.dont_write_bytecode |= room < _ROOM_FOR_BYTECODE


def lack_of_room(error: BaseException | None) -> str:
    """A message if a full disk or a limit on file size is behind the error, or else ""."""
    advice = "The disk may be full. Make room, and run the command again."
    while error:
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            file = error.filename2 or error.filename or "a file"
            return f"Cannot write {file} ({error.strerror}). {advice}"
        if getattr(error, "sqlite_errorname", "") in _SQLITE_NO_ROOM:
            return f"Cannot write the gradebook ({error}). {advice}"
        if isinstance(error, FileNotFoundError) and "No usable temporary directory" in str(error):
            return f"Cannot write a temporary file. {advice}"
        error = error.__cause__ or error.__context__
    return ""
