"""Confine the calling process and its descendants, on Linux: Landlock for files, seccomp for the rest."""

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from helpers.classroom.runner import system_calls
from helpers.course import BUNDLE, PACKAGE

LARGEST_FILE = 256 * 2**20
SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib64", "/nix/store"),
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types"),
    *("/etc/os-release", "/etc/passwd", "/dev/random", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
)

# From linux/landlock.h. Each version of Landlock knows more rights, and refuses those that it does not know.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION, PATH_BENEATH = 1, 1
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, REFER, TRUNCATE, IOCTL_DEV = (
    1 << bit for bit in (0, 1, 2, 3, 13, 14, 15)
)
READ, EVERYTHING = EXECUTE | READ_FILE | READ_DIR, ~0
FILE_RIGHTS_SINCE = {1: REFER - 1, 2: REFER, 3: TRUNCATE, 5: IOCTL_DEV}
TCP_BIND_AND_CONNECT, TCP_SINCE = 0b11, 4
ABSTRACT_SOCKETS_AND_SIGNALS, SCOPES_SINCE = 0b11, 6
# From linux/prctl.h, linux/seccomp.h and linux/capability.h.
SET_PARENT_DEATH_SIGNAL, SET_SECCOMP, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVILEGES = 1, 22, 36, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3, DAC_OVERRIDE, CAPABILITY_SETS = 0x20080522, 1 << 1, struct.Struct("6I")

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


def die_with_parent() -> None:
    _call("prctl", SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)


def adopt_orphans() -> None:
    _call("prctl", SET_CHILD_SUBREAPER, 1, 0, 0, 0)


@cache
def landlock_version() -> int:
    try:
        return (
            _call("syscall", CREATE_RULESET, None, 0, ASK_VERSION) if sys.platform == "linux" else 0
        )
    except OSError:
        return 0


@cache
def _can_filter_calls() -> bool:
    return system_calls.is_known() and "Seccomp:" in Path("/proc/self/status").read_text()


def warning() -> str | None:
    """What this system leaves unconfined, as a sentence."""
    gaps = {
        "read and write your files, the answers among them": not landlock_version(),
        "empty the files that it can read": not _can_filter_calls()
        and not _file_rights() & TRUNCATE,
        "use the network and local sockets": not _can_filter_calls(),
        "leave processes running": not _can_filter_calls(),
        "use any amount of memory": sys.platform != "linux",
    }
    if not any(gaps.values()):
        return None
    can = ", ".join(gap for gap, is_open in gaps.items() if is_open)
    return f"Student code is not fully confined on this system. It can: {can}."


def readable(private: Iterable[Path], parts: Iterable[str] | None = None) -> list[Rule]:
    """Rules that open the system and Python's libraries, but nothing private that lies among them.

    Of this package, only `parts` and the data files are opened, or without `parts` all but the notebooks.
    """
    closed = [path.resolve() for path in private]
    closed += {Path(name, PACKAGE.name).resolve() for name in sys.path} - {PACKAGE}
    if parts is not None:
        kept = {*parts, "__init__"}
        closed += [
            path for path in PACKAGE.iterdir() if path.stem not in kept and path.suffix != ".csv"
        ]
    prefixes = [Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)]
    # An editable install puts the whole checkout on sys.path; only the package is needed.
    others = {Path(name).resolve() for name in (*SYSTEM, *sys.path) if name} - {BUNDLE}
    outside = [path for path in others if not any(path.is_relative_to(folder) for folder in closed)]
    closed = [path for path in closed if path.exists()]
    return [
        *{rule for path in {*prefixes, PACKAGE, *outside} for rule in _around(path, closed)},
        (str(PACKAGE), READ_DIR),
    ]


def _around(path: Path, closed: list[Path]) -> Iterator[Rule]:
    if path in closed or path == BUNDLE:
        return
    holds_private = any(folder.is_relative_to(path) for folder in closed)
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
    _call("prctl", SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    if os.geteuid() == 0:
        _drop_capabilities()
    if landlock_version():
        _restrict_files(
            [*rules, ("/proc/self", READ), (os.devnull, EVERYTHING), (scratch, EVERYTHING)]
        )
    if _can_filter_calls():
        _filter_calls()


def _drop_capabilities() -> None:
    """Root could lift the limits again. It keeps only its way past file modes, to reach Python's files."""
    header, held = (
        struct.pack("Ii", CAPABILITY_VERSION_3, 0),
        ctypes.create_string_buffer(CAPABILITY_SETS.size),
    )
    _libc().capget(header, held)
    kept = CAPABILITY_SETS.unpack(held.raw)[0] & DAC_OVERRIDE
    _call("capset", header, CAPABILITY_SETS.pack(kept, kept, 0, 0, 0, 0))


def _file_rights() -> int:
    return sum(rights for since, rights in FILE_RIGHTS_SINCE.items() if landlock_version() >= since)


def _restrict_files(rules: list[Rule]) -> None:
    files = _file_rights()
    network = TCP_BIND_AND_CONNECT if landlock_version() >= TCP_SINCE else 0
    scopes = ABSTRACT_SOCKETS_AND_SIGNALS if landlock_version() >= SCOPES_SINCE else 0
    handled = struct.pack("3Q", files, network, scopes)
    ruleset = _call("syscall", CREATE_RULESET, handled, len(handled), 0)
    for path, access in rules:
        try:
            opened = os.open(path, os.O_PATH)
        except OSError:
            continue
        if not os.path.isdir(path):
            access &= EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
        _call(
            "syscall",
            ADD_RULE,
            ruleset,
            PATH_BENEATH,
            struct.pack("=Qi", access & files, opened),
            0,
        )
        os.close(opened)
    _call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _filter_calls() -> None:
    code = ctypes.create_string_buffer(system_calls.program())
    length = len(system_calls.program()) // system_calls.INSTRUCTION.size
    _call(
        "prctl",
        SET_SECCOMP,
        SECCOMP_MODE_FILTER,
        struct.pack("HP", length, ctypes.addressof(code)),
        0,
        0,
    )
