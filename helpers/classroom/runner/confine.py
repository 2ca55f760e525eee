"""Confine this process and its descendants, on Linux: Landlock for files, seccomp for the rest."""

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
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

# From linux/landlock.h. Each version knows more rights, and refuses those that it does not know.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION, PATH_BENEATH = 1, 1
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1 << 0, 1 << 1, 1 << 2, 1 << 3
REFER, TRUNCATE, IOCTL_DEV = 1 << 13, 1 << 14, 1 << 15
READ, EVERYTHING = EXECUTE | READ_FILE | READ_DIR, ~0
FILE_RIGHTS_SINCE = {1: REFER - 1, 2: REFER, 3: TRUNCATE, 5: IOCTL_DEV}
TCP_BIND_AND_CONNECT, TCP_SINCE = 0b11, 4
ABSTRACT_SOCKETS_AND_SIGNALS, SCOPES_SINCE = 0b11, 6
# From linux/prctl.h, linux/seccomp.h and linux/capability.h.
SET_PARENT_DEATH_SIGNAL, SET_SECCOMP, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVILEGES = 1, 22, 36, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3, DAC_OVERRIDE, CAPABILITY_SETS = 0x20080522, 1 << 1, struct.Struct("6I")

PathRule = tuple[str, int]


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
    """0 where there is no Landlock."""
    if sys.platform == "linux":
        with suppress(OSError):
            return _call("syscall", CREATE_RULESET, None, 0, ASK_VERSION)
    return 0


@cache
def _can_filter_calls() -> bool:
    return system_calls.is_known() and "Seccomp:" in Path("/proc/self/status").read_text()


def warning() -> str | None:
    """What this system leaves unconfined, as a sentence."""
    is_unfiltered = not _can_filter_calls()
    gaps = {
        "read and write your files, the answers among them": not landlock_version(),
        "empty the files that it can read": is_unfiltered and not _file_rights() & TRUNCATE,
        "use the network and local sockets": is_unfiltered,
        "leave processes running": is_unfiltered,
        "use any amount of memory": sys.platform != "linux",
    }
    can = ", ".join(gap for gap, is_open in gaps.items() if is_open)
    return f"Student code is not fully confined on this system. It can: {can}." if can else None


def readable(private: Iterable[Path], parts: Iterable[str] | None = None) -> list[PathRule]:
    """Rules that open the system and Python's libraries, but nothing private among them.

    Of this package they open only `parts` and the data, or without `parts` all but the notebooks.
    """
    closed = [path.resolve() for path in private]
    closed += {Path(name, PACKAGE.name).resolve() for name in sys.path} - {PACKAGE}
    if parts is not None:
        kept = {*parts, "__init__"}
        closed += [p for p in PACKAGE.iterdir() if p.stem not in kept and p.suffix != ".csv"]
    prefixes = [Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)]
    # An editable install puts the whole checkout on sys.path; only the package is needed.
    others = {Path(name).resolve() for name in (*SYSTEM, *sys.path) if name} - {BUNDLE}
    outside = [path for path in others if not any(path.is_relative_to(folder) for folder in closed)]
    closed = [path for path in closed if path.exists()]
    rules = {rule for path in {*prefixes, PACKAGE, *outside} for rule in _around(path, closed)}
    return [*rules, (str(PACKAGE), READ_DIR)]


def _around(path: Path, closed: list[Path]) -> Iterator[PathRule]:
    """Rules that open all of `path` apart from what is `closed`."""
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


def confine(scratch: str, rules: list[PathRule], memory: int) -> None:
    """From here on, write only in `scratch`, read what `rules` open, and grow by `memory`."""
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
        own = [("/proc/self", READ), (os.devnull, EVERYTHING), (scratch, EVERYTHING)]
        _restrict_files(rules + own)
    if _can_filter_calls():
        _filter_calls()


def _drop_capabilities() -> None:
    """Keep root from lifting the limits. It may still pass file modes, to reach Python's files."""
    header = struct.pack("Ii", CAPABILITY_VERSION_3, 0)
    _libc().capget(header, held := ctypes.create_string_buffer(CAPABILITY_SETS.size))
    kept = CAPABILITY_SETS.unpack(held.raw)[0] & DAC_OVERRIDE
    _call("capset", header, CAPABILITY_SETS.pack(kept, kept, 0, 0, 0, 0))


def _file_rights() -> int:
    return sum(rights for since, rights in FILE_RIGHTS_SINCE.items() if landlock_version() >= since)


def _restrict_files(rules: list[PathRule]) -> None:
    """Apply Landlock: only what the rules open, and no TCP or signals where it can tell."""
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
        rule = struct.pack("=Qi", access & files, opened)
        _call("syscall", ADD_RULE, ruleset, PATH_BENEATH, rule, 0)
        os.close(opened)
    _call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _filter_calls() -> None:
    code = ctypes.create_string_buffer(system_calls.program())
    length = len(system_calls.program()) // system_calls.INSTRUCTION.size
    program = struct.pack("HP", length, ctypes.addressof(code))
    _call("prctl", SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0)
