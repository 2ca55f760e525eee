"""Confine the calling process and its descendants, on Linux: Landlock for files, seccomp for the rest."""

import ctypes
import errno
import os
import platform
import struct
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from helpers.course import BUNDLE, PACKAGE

LARGEST_FILE = 256 * 2**20
SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib64", "/nix/store"),
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types"),
    *("/etc/os-release", "/etc/passwd", "/dev/random", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
)

# From linux/landlock.h and linux/prctl.h.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 2, 4, 8, 1 << 14
READ = EXECUTE | READ_FILE | READ_DIR
SET_PARENT_DEATH_SIGNAL, SET_SECCOMP, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVILEGES = 1, 22, 36, 38

# System calls, each as its numbers on x86-64 and on ARM64.
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
REFUSED = {"socket": (41, 198), "io_uring_setup": (425, 425), "truncate": (76, 45)}
# These report success and do nothing, so that `shutil.copy` and `subprocess` still work.
IGNORED = {
    # No process can leave the group that is killed at the end.
    **{"setsid": (112, 157), "setpgid": (109, 154)},
    # Landlock does not guard a file's mode, owner or times.
    **{"chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452)},
    **{"chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54)},
    **{"utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88)},
    **{"setxattr": (188, 5), "lsetxattr": (189, 6), "setxattrat": (463, 463)},
}

Rule = tuple[str, int]


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes | None) -> int:
    wide = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result = getattr(_libc(), function)(*wide)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return int(result)


def prctl(option: int, value: int) -> None:
    _call("prctl", option, value, 0, 0, 0)


@cache
def landlock_version() -> int:
    try:
        return _call("syscall", CREATE_RULESET, None, 0, 1) if sys.platform == "linux" else 0
    except OSError:
        return 0


@cache
def _can_filter_calls() -> bool:
    known = sys.platform == "linux" and platform.machine() in ARCHITECTURES and sys.maxsize > 2**32
    return known and "Seccomp:" in Path("/proc/self/status").read_text()


def warning() -> str | None:
    """What this system leaves unconfined, as a sentence."""
    gaps = {
        "read and write your files": not landlock_version(),
        "use the network": not _can_filter_calls() and landlock_version() < 4,
        "leave processes running": not _can_filter_calls(),
        "use any amount of memory": sys.platform != "linux",
    }
    if not any(gaps.values()):
        return None
    can = ", ".join(gap for gap, is_open in gaps.items() if is_open)
    return f"Student code is not fully confined on this system. It can: {can}."


def readable(private: Iterable[Path]) -> list[Rule]:
    """Rules that open the system and Python's libraries, but no private folder that lies among them."""
    closed = [path.resolve() for path in private]
    prefixes = [Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)]
    # An editable install puts the whole checkout on sys.path; only the package is needed.
    others = {Path(name).resolve() for name in (*SYSTEM, *sys.path) if name} - {BUNDLE}
    outside = [path for path in others if not any(path.is_relative_to(folder) for folder in closed)]
    return [rule for path in {*prefixes, PACKAGE, *outside} for rule in _around(path, closed)]


def _around(path: Path, closed: list[Path]) -> Iterator[Rule]:
    if path in closed or path == BUNDLE:
        return
    holds_private = any(folder.is_relative_to(path) and folder.exists() for folder in closed)
    if not holds_private and not BUNDLE.is_relative_to(path):
        yield str(path), READ
        return
    if not holds_private:
        yield str(path), READ_DIR
    for child in path.iterdir():
        if not child.is_symlink():
            yield from _around(child, closed)


def confine(scratch: str, rules: list[Rule], memory: int) -> None:
    """From here on: write only in `scratch`, read only what `rules` open, grow by `memory` bytes at most."""
    import resource

    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    limits = {
        resource.RLIMIT_AS: in_use + memory,
        resource.RLIMIT_FSIZE: LARGEST_FILE,
        resource.RLIMIT_CORE: 0,
    }
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))
    prctl(SET_NO_NEW_PRIVILEGES, 1)
    if os.geteuid() == 0:
        _drop_capabilities()
    if landlock_version():
        _restrict_files([*rules, ("/proc/self", READ), (os.devnull, ~0), (scratch, ~0)])
    if _can_filter_calls():
        _filter_calls()


def _drop_capabilities() -> None:
    """Root could lift the limits again. It keeps only its way past file modes, to reach Python's files."""
    header, held = struct.pack("Ii", 0x20080522, 0), ctypes.create_string_buffer(24)
    _libc().capget(header, held)
    kept = struct.unpack("6I", held.raw)[0] & 2
    _call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def _restrict_files(rules: list[Rule]) -> None:
    version = landlock_version()
    files = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
    tcp = 0b11 if version >= 4 else 0
    signals_and_sockets = 0b11 if version >= 6 else 0
    ruleset = _call("syscall", CREATE_RULESET, struct.pack("3Q", files, tcp, signals_and_sockets), 24, 0)
    for path, access in rules:
        try:
            opened = os.open(path, os.O_PATH)
        except OSError:
            continue
        if not os.path.isdir(path):
            access &= EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
        _call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", access & files, opened), 0)
        os.close(opened)
    _call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _filter_calls() -> None:
    load, if_equal, if_at_least, give = 0x20, 0x15, 0x35, 0x06
    allow, fail = 0x7FFF0000, 0x00050000
    column, architecture = ARCHITECTURES[platform.machine()]
    refuse = (give, 0, 0, fail | errno.EACCES)
    # The 32-bit calling conventions number their calls differently, so they are refused as a whole.
    program = [(load, 0, 0, 4), (if_equal, 1, 0, architecture), refuse]
    program += [(load, 0, 0, 0), (if_at_least, 0, 1, 0x40000000), refuse]
    for calls, result in ((REFUSED, refuse), (IGNORED, (give, 0, 0, fail))):
        for numbers in calls.values():
            if (number := numbers[column]) is not None:
                program += [(if_equal, 0, 1, number), result]
    program.append((give, 0, 0, allow))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    _call("prctl", SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)
