"""The seccomp filter: the system calls that student code may not make, by Linux's numbers."""

import errno
import os
import platform
import socket
import struct
import sys
from functools import cache
from typing import NamedTuple

AUDIT_ARCH = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
X32_CALL_BIT = 0x40000000
# Classic BPF: its instructions, the offsets in `struct seccomp_data`, and what a filter may return.
LOAD, AND, JUMP_IF_EQUAL, JUMP_IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
NUMBER_AT, ARCHITECTURE_AT, ARGUMENTS_AT, ARGUMENT_BYTES = 0, 4, 16, 8
ALLOW, FAIL_WITH_ERRNO = 0x7FFF0000, 0x00050000
REFUSE, IGNORE = FAIL_WITH_ERRNO | errno.EACCES, FAIL_WITH_ERRNO | 0
INSTRUCTION = struct.Struct("HBBI")
ACCESS_MODE, SOCKET_TYPE, ALL_BITS = 0b11, 0b1111, 0xFFFFFFFF

# Each call's numbers on x86-64 and on ARM64.
# What these make outlives the process, so it could carry a hidden input to a later one.
LASTING = {
    **{"shmget": (29, 194), "semget": (64, 190), "msgget": (68, 186), "mq_open": (240, 180)},
    **{"add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219)},
}
GUARDED = {
    **LASTING,
    **{"socket": (41, 198), "socketpair": (53, 199), "connect": (42, 203), "bind": (49, 200)},
    **{"open": (2, None), "openat": (257, 56), "openat2": (437, 437), "truncate": (76, 45)},
    **{"io_uring_setup": (425, 425), "prlimit64": (302, 261)},
}
# These report success and do nothing, so that `subprocess` and `shutil.copy` still work.
IGNORED = {
    # No process can leave the group that is killed at the end.
    **{"setsid": (112, 157), "setpgid": (109, 154)},
    # Landlock does not guard a file's mode, owner or times.
    **{"chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452)},
    **{"chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54)},
    **{
        "utime": (132, None),
        "utimes": (235, None),
        "futimesat": (261, None),
        "utimensat": (280, 88),
    },
    **{
        "setxattr": (188, 5),
        "lsetxattr": (189, 6),
        "fsetxattr": (190, 7),
        "setxattrat": (463, 463),
    },
}


class Rule(NamedTuple):
    """Gives `result` if `argument & mask == value`. The first rule that fits decides."""

    call: str
    result: int
    argument: int = 0
    mask: int = 0
    value: int = 0


RULES = [
    # A connected stream, which asyncio needs, can reach no other socket. A datagram pair could.
    Rule("socketpair", ALLOW, 1, SOCKET_TYPE, socket.SOCK_STREAM),
    Rule("prlimit64", ALLOW, 0, ALL_BITS, 0),  # Its own limits only.
    *(
        Rule(call, REFUSE)
        for call in ("socket", "socketpair", "connect", "bind", "prlimit64", "io_uring_setup")
    ),
    *(Rule(call, REFUSE) for call in LASTING),
    # Before Linux 6.2, Landlock lets these empty a file without the right to write to it.
    *(Rule(call, REFUSE) for call in ("truncate", "openat2")),
    *(
        Rule(call, REFUSE, flags, os.O_TRUNC | ACCESS_MODE, os.O_TRUNC | mode)
        for call, flags in (("open", 1), ("openat", 2))
        for mode in (os.O_RDONLY, ACCESS_MODE)
    ),
    *(Rule(call, IGNORE) for call in IGNORED),
]


def is_known() -> bool:
    return sys.platform == "linux" and platform.machine() in AUDIT_ARCH and sys.maxsize > 2**32


@cache
def program() -> bytes:
    """The filter, as classic BPF instructions."""
    machine, refuse = platform.machine(), (RETURN, 0, 0, REFUSE)
    # The 32-bit conventions number their calls differently, so they are refused as a whole.
    steps = [(LOAD, 0, 0, ARCHITECTURE_AT), (JUMP_IF_EQUAL, 1, 0, AUDIT_ARCH[machine]), refuse]
    steps += [(LOAD, 0, 0, NUMBER_AT), (JUMP_IF_AT_LEAST, 0, 1, X32_CALL_BIT), refuse]
    for rule in RULES:
        if (number := (GUARDED | IGNORED)[rule.call][list(AUDIT_ARCH).index(machine)]) is not None:
            then = [(RETURN, 0, 0, rule.result)]
            if rule.mask:
                argument = (LOAD, 0, 0, ARGUMENTS_AT + ARGUMENT_BYTES * rule.argument)
                test = [argument, (AND, 0, 0, rule.mask), (JUMP_IF_EQUAL, 0, 1, rule.value)]
                then = [*test, *then, (LOAD, 0, 0, NUMBER_AT)]
            steps += [(JUMP_IF_EQUAL, 0, len(then), number), *then]
    return b"".join(INSTRUCTION.pack(*step) for step in [*steps, (RETURN, 0, 0, ALLOW)])
