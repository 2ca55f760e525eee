"""What crosses between the grader and a student's process."""

import pickle

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from helpers import exercises
from helpers.checking.cases import draw_cases
from helpers.classroom.runner.messages import pack, unpack
from helpers.classroom.runner.session import pickled
from helpers.classroom.submissions.statements import split

SEED = 123456789012345678901234567890
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
NUMERIC = arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.floating_dtypes()
PLAIN = st.recursive(
    SCALARS | arrays.arrays(NUMERIC, arrays.array_shapes(min_side=0)),
    lambda parts: st.lists(parts) | st.tuples(parts, parts) | st.dictionaries(st.text() | st.integers(), parts),
    max_leaves=8,
)


@given(PLAIN)
def test_plain_data_comes_back_as_it_was(value):
    assert repr(unpack(msgspec.msgpack.decode(msgspec.msgpack.encode(pack(value))))) == repr(value)


@given(arrays.arrays(NUMERIC, arrays.array_shapes(min_dims=0, min_side=0)), st.sampled_from("CF"))
def test_an_array_in_an_order_arrives_as_it_was(values, layout):
    sent = values.copy(layout)
    arrived = pickle.loads(pickled(sent, []))
    assert (arrived.dtype, arrived.shape, arrived.tobytes()) == (sent.dtype, sent.shape, sent.tobytes())
    assert arrived.flags.writeable and arrived.flags.f_contiguous == sent.flags.f_contiguous


@pytest.mark.parametrize(
    "packed",
    [
        pickle.dumps(np.ones(1)),
        {"a": 1},
        ["array", "|O", [1], bytes(8)],
        ["array", "<f8,|O", [1], bytes(16)],
        ["array", "<f8", [10**9, 0], b""],
        ["array", "<f8", [2], bytes(8)],
        ["dict", 1],
        [],
    ],
)
def test_anything_else_is_refused(packed):
    with pytest.raises((ValueError, TypeError)):
        unpack(packed)


@pytest.mark.parametrize("exercise", list(exercises.every()), ids=lambda exercise: exercise.id)
def test_an_order_holds_no_seed_and_no_code_that_knows_answers(exercise):
    tests = draw_cases(exercise, fresh=True, seed=SEED)
    order = pickled(tests.request(range(len(tests.cases))), [])
    for secret in (SEED.to_bytes(13, "little"), b"numpy.random", b"helpers.reference", b"helpers.exercises"):
        assert secret not in order


@pytest.mark.parametrize(
    ("source", "statements"),
    [
        (
            "é = 'é'; b = 2  # why\n\n@a\ndef f():\n    pass",
            [(1, "é = 'é'"), (1, "b = 2"), (3, "@a\ndef f():\n    pass")],
        ),
        ("x = (1\n% 2)\n!ls", [(1, "x = (1\n% 2)"), (3, "!ls")]),
        ("if a:\n    %time b = 1\nelse:\n    pass\nc?", [(1, "if a:\n    %time b = 1\nelse:\n    pass"), (5, "c?")]),
        ("def f(:\n    pass\nx = [\n1]", [(1, "def f(:\n    pass"), (3, "x = [\n1]")]),
        ("a = 1\rb = 2\r\r\nc = 3\r\n", [(1, "a = 1"), (2, "b = 2"), (4, "c = 3")]),
        ("%%bash\nls\npwd", [(1, "%%bash\nls\npwd")]),
    ],
)
def test_a_cell_is_split_into_the_statements_that_were_typed(source, statements):
    assert [(statement.line, statement.text) for statement in split(source)] == statements
