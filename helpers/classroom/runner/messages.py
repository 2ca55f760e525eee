"""All that passes between the grader and a student's process.

An order goes out as a pickle. A reply may be forged, so it comes back as typed plain data.
"""

import math
import re
from typing import IO, Any, Literal

import msgspec
import numpy as np

from helpers.checking.protocol import MOST_VALUES, Request
from helpers.classroom.submissions import escaping

LONGEST_REPLY = 16 * 2**20
LONGEST_TEXT = 100_000
LENGTH_BYTES = 4
NUMERIC_TYPE = re.compile(r".[biuf]\d+")

Role = Literal["course", "student", "test"]


class Start(msgspec.Struct, frozen=True):
    """The first order: `imports` to do ahead, the names of `answers`, and what is `private`."""

    imports: tuple[str, ...]
    answers: tuple[str, ...]
    private: tuple[str, ...]
    reference_open: bool
    memory: int
    scratch: str = ""
    # Where the grader is root, the user to run as.
    user: int | None = None
    # When all of the submission has to be done, by `time.monotonic`.
    ends_at: float = math.inf
    # The signatures of the functions that hold solutions: see `package_code`.
    solutions: frozenset[bytes] = frozenset()


class Run(msgspec.Struct, frozen=True):
    """Run one statement. Its value may be shown as the cell's result, or kept to be judged."""

    text: str
    line: int
    role: Role
    reads: frozenset[str] = frozenset()
    value: Literal["drop", "show", "judge"] = "drop"
    starts_cell: bool = False
    ends_cell: bool = False


class Restore(msgspec.Struct, frozen=True):
    """Give functions and modules their names back, where those were reused for a value."""


class CallAnswer(msgspec.Struct, frozen=True):
    """Call an answer that the last statement handed over. Without a request, describe it."""

    answer: int
    request: Request | None


class Output(msgspec.Struct):
    kind: Literal["stdout", "stderr", "display_data", "execute_result"]
    text: str
    pictures: dict[str, str] = {}


class Failure(msgspec.Struct):
    name: str
    message: str
    traceback: list[str] = []


class RunResult(msgspec.Struct, tag=True):
    """What a statement did. `checks` has the id and `fresh` of each call of `check`."""

    outputs: list[Output] = []
    failure: Failure | None = None
    restored: list[str] = []
    checks: list[tuple[str, bool]] = []
    ran_solutions: bool = False


class CallResults(msgspec.Struct, tag=True):
    packed: Any
    ran_solutions: bool = False


class BlackBox(int):
    """Stands in an order for the grader's black box with this number."""


class CallBack(msgspec.Struct, tag=True):
    """Asks the grader to call a black box. The answer is the result and the exception."""

    box: int
    packed: Any


Order = Run | Restore | CallAnswer
Reply = RunResult | CallResults | CallBack
REPLIES = msgspec.msgpack.Decoder(Reply)


def write(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(LENGTH_BYTES) + message)
    stream.flush()


def read(stream: IO[bytes], longest: float = math.inf) -> bytes:
    length = int.from_bytes(stream.read(LENGTH_BYTES))
    if not 0 < length <= longest:
        raise EOFError
    return stream.read(length)


def pack(value: Any) -> Any:
    """Plain data in MessagePack's few types. Each list starts with the name of its type."""
    match value:
        case float() | None:
            return value
        case str():
            return escaping.text(value)
        case np.ndarray():
            return ["array", value.dtype.str, value.shape, value.tobytes()]
        case dict():
            return ["dict", *(["tuple", pack(key), pack(part)] for key, part in value.items())]
        case list() | tuple():
            return [type(value).__name__, *map(pack, value)]
        case int() if value.bit_length() >= 64:
            return ["int", hex(value)]
    return value


def unpack(packed: Any) -> Any:
    """The value that `pack` was given. Raises ValueError or TypeError for anything else."""
    match packed:
        case None | float():
            return packed
        case ["array", str(kind), list(shape), bytes(data)] if NUMERIC_TYPE.fullmatch(kind):
            array = np.frombuffer(data, kind).reshape(shape)
            size = array.size or math.prod(filter(None, shape))
            if array.shape == tuple(shape) and size <= MOST_VALUES:
                return array.copy()
        case str():
            return packed[:LONGEST_TEXT]
        case int():
            return packed
        case ["dict", *items]:
            return dict(map(unpack, items))
        case ["list", *parts]:
            return [*map(unpack, parts)]
        case ["tuple", *parts]:
            return (*map(unpack, parts),)
        case ["int", str(digits)]:
            return int(digits[:LONGEST_TEXT], 16)
    raise ValueError("not plain data")
