"""`scaling-course verify`: try items as students would meet them, and name each fault.

The course's own tests put every item of the catalogue through the same functions.
"""

import contextlib
import inspect
import io
import linecache
import pickle
import shutil
from collections.abc import Iterator, Sequence
from copy import copy, deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from helpers import catalogue, content
from helpers.authoring import Exercise, Lab, Problem, Question, Variant, Written
from helpers.authoring.problem import EXAMPLE_ID
from helpers.authoring.statement import answer_code
from helpers.checking import Status, Verdict, judge_subject
from helpers.checking.cases import draw_cases
from helpers.checking.compare import alike
from helpers.checking.describe import describe_arguments
from helpers.checking.exercise import Answer
from helpers.checking.local import LocalRunner
from helpers.checking.rules import is_given
from helpers.course import CourseError, require_course_folder, unknown
from helpers.stress import question_faults

SEEDS, CLASS_SIZE, VARIANTS_WITH_MISTAKES = 20, 24, 8
# The share of pairs of students in which one's answer may pass the other's variant.
MOST_SHARED = 0.01
SALT = "verify"
BLANK = "raise NotImplementedError()"
DECLARE_DATA = 'Open a data file as data_file("NAME"), and list it in `data`.'

Faults = Iterator[str]


def verify(wanted: list[str]) -> int:
    """Try these items of the course folder, or all of them. Returns 1 if any has a fault."""
    content.use_course_folder(require_course_folder(Path.cwd()))
    own = catalogue.own_items()
    if not own:
        raise CourseError(
            "content/ has no items yet. `scaling-course new problem my_first` writes one."
        )
    for item_id in wanted:
        if item_id not in own:
            raise unknown("item in content/", item_id, own)
    faulty = 0
    for item_id in wanted or own:
        fault = first_fault(own[item_id])
        print(f"✗ {item_id} ({content.place(own[item_id])}): {fault}" if fault else f"✓ {item_id}")
        faulty += bool(fault)
    return min(faulty, 1)


def first_fault(own: content.OwnItem) -> str | None:
    """Try an item in an empty folder with only the files that it declares, as in a handout."""
    with TemporaryDirectory() as name, contextlib.chdir(name):
        carried = Path(name, content.FOLDER)
        carried.mkdir()
        for path in (own.file, *own.data_files.values()):
            shutil.copy(path, carried)
        try:
            return next(faults(content.load(carried)[own.item.id].item), None)
        except Exception as error:
            fault = content.explain(error) or f"{error}"
    return f"{fault} {DECLARE_DATA}" if "FileNotFoundError" in fault else fault


def faults(item: Any) -> Faults:
    """All that is wrong with an item of any kind."""
    if isinstance(item, Problem):
        return problem_faults(item)
    if isinstance(item, Question):
        return question_faults(item)
    if isinstance(item, Written):
        return written_faults(item)
    return exercise_faults(item) if isinstance(item, Exercise) else lab_faults(item)


def exercise_faults(exercise: Exercise) -> Faults:
    yield from _case_faults(exercise)
    yield from _answer_faults(exercise, exercise, range(SEEDS))
    yield from mistake_faults(exercise)


def problem_faults(problem: Problem) -> Faults:
    example, again = (problem.for_student(EXAMPLE_ID, SALT) for _ in range(2))
    if problem.text(example) != problem.text(again):
        yield "One id gives different variants. Take every random number from `rng`."
    yield from _case_faults(example)
    variants = [problem.for_student(f"s{number}", SALT) for number in range(CLASS_SIZE)]
    for seed, variant in enumerate(variants):
        yield from _answer_faults(problem, variant, [seed])
    for variant in variants[:VARIANTS_WITH_MISTAKES]:
        yield from mistake_faults(variant)
    shared, pairs = sum(_classmates_passes(problem, variants)), CLASS_SIZE * (CLASS_SIZE - 1)
    if shared >= MOST_SHARED * pairs:
        yield (
            f"A classmate's answer passes in {shared} of {pairs} pairs of students. "
            "Draw more of what the answer depends on, so that this is under 1 in 100."
        )


def _classmates_passes(problem: Problem, variants: list[Variant]) -> Iterator[bool]:
    """For each student and each classmate, whether the classmate's right answer passes."""
    answers = [_typed(problem, variant.worked) for variant in variants]
    drawn = [draw_cases(variant) for variant in variants]
    for variant, mine, own in zip(variants, drawn, answers, strict=True):
        # Nearly all fail on the first case. Variants that share it need one run of each answer.
        twins = (other for other in drawn if alike(other.cases[0], mine.cases[0], tolerance=0))
        twin = next(twins, mine)
        for answer in (answer for answer in answers if answer is not own):
            yield not mine.fault(0, twin.attempt_of(answer, 0)) and _passes(variant, answer)


def _case_faults(exercise: Exercise) -> Faults:
    """The cases must repeat, and must be able to reach a student's process."""
    first, second = (_drawn_anew(exercise) for _ in range(2))
    if not first:
        yield "It has no cases. Yield a dict of arguments for each."
    if [*map(describe_arguments, first)] != [*map(describe_arguments, second)]:
        yield "One seed gives different cases. Take every random number from `rng`."
    try:
        _PlainDataOnly(io.BytesIO()).dump([draw_cases(exercise).request(range(len(first)))])
    except (pickle.PicklingError, AttributeError, TypeError):
        yield (
            "A case holds a function or class of this file, which the grader cannot send to a "
            "student. Wrap a function in `given`. An own item cannot have a driver."
        )


def _drawn_anew(exercise: Exercise) -> list[dict[str, Any]]:
    unused = copy(exercise)
    unused.draws = {}
    return draw_cases(unused, fresh=True).cases


class _PlainDataOnly(pickle.Pickler):
    def persistent_id(self, value: Any) -> int | None:
        if is_given(value):
            return 0
        if str(getattr(value, "__module__", "")).startswith(content.MODULE_PREFIX):
            raise pickle.PicklingError
        return None


def _answer_faults(item: Exercise | Problem, exercise: Exercise, seeds: Sequence[int]) -> Faults:
    """The right answers pass under each seed, and neither a blank nor a typed-in result does."""
    if not (exercise.statement.strip() and exercise.worked.strip()):
        yield "It needs a `statement`, and `worked`: the body of a right answer, as text."
        return
    tests = draw_cases(exercise)
    for index in range(len(tests.cases)):
        # Called directly, so that an error in it is shown with its line.
        (arguments,) = tests.request([index]).calls
        yield from _result_faults(exercise, exercise.solution(*deepcopy(arguments)))
    bodies = {"worked": exercise.worked, "another_way": exercise.another_way}
    answers = {name: (exercise, _typed(item, body)) for name, body in bodies.items() if body}
    answers |= {
        method.__name__: (_unwatched(exercise), method) for method in exercise.other_methods
    }
    for name, (judged, answer) in answers.items():
        for seed in (None, *seeds):
            verdict = _verdict(judged, answer, seed)
            if verdict.status is not Status.RIGHT:
                cases = "the visible cases" if seed is None else f"the fresh cases of seed {seed}"
                yield f"The right answer `{name}` fails on {cases}. {verdict.summary}"
                break
    if _passes(exercise, _typed(item, BLANK)):
        yield "A blank answer passes."
    first_result = tests.attempt_of(exercise.solution, 0).result
    if all(
        _verdict(_unwatched(exercise), lambda *_: first_result, s).status is Status.RIGHT
        for s in (None, *seeds)
    ):
        yield "The first case's result, typed in, passes every case. Add cases with other results."


def _result_faults(exercise: Exercise, result: Any) -> Faults:
    """A table is compared by its numbers alone, so its labels and words would go unchecked."""
    for part in result if isinstance(result, tuple) else [result]:
        is_table = hasattr(part, "iloc") and not exercise.verify
        if is_table and any(
            np.asarray(each).dtype.kind not in "biuf" for each in (part.index, part)
        ):
            yield (
                "The solution returns a table with labelled rows or with words, and a table is "
                "compared only by its numbers, in order. Return a dict, as `.to_dict()` makes."
            )


def mistake_faults(exercise: Exercise) -> Faults:
    for mistake in exercise.mistakes:
        verdict = judge_subject(_unwatched(exercise), LocalRunner(_results_only(mistake.answer)))
        if verdict.status is Status.RIGHT:
            yield f"The mistake `{mistake.name}` passes. Add a case that shows it up."
        elif verdict.diagnosis != mistake.message:
            told = verdict.diagnosis or verdict.summary
            yield f"The mistake `{mistake.name}` does not get its own message, but: {told}"


def _results_only(function: Answer) -> Answer:
    """Wrap the function, so that the diagnosis does not read its code as a learner's."""
    return lambda *values: function(*values)


def written_faults(written: Written) -> Faults:
    for part in ("statement", "mark_scheme", "model_answer"):
        if not getattr(written, part):
            yield f"It needs a `{part}`."
    if written.points and written.points > len(written.mark_scheme):
        yield f"It has {written.points:g} points, and its mark scheme only {len(written.mark_scheme)}."


def lab_faults(lab: type[Lab]) -> Faults:
    """A lab must draw at every stop of each slider, and its picture must change along each."""
    from helpers.labs.base import Frames

    if not getattr(lab, "alt", ""):
        yield "It needs `alt`: a sentence on what the picture shows."
    frames = Frames(lab())
    for name, slider in lab.sliders.items():
        if slider.start not in slider.stops:
            yield f"The slider `{name}` starts at {slider.start}, which is not one of its stops."
        elif (
            len({frames.draw(**frames.lab.start() | {name: stop})[0] for stop in slider.stops}) == 1
        ):
            yield f"The slider `{name}` changes no picture. Only artists from `line`, `area` or `moving` can move."


def _typed(item: Exercise | Problem, body: str) -> Any:
    """The function that a student's cell would define, after the homework's set-up cell."""
    answer = item.as_code(body) if isinstance(item, Problem) else answer_code(item, body)
    code = f"import numpy as np\n{inspect.cleandoc(item.imports)}\n{answer}"
    filename, names = f"<answer {hash(code)}>", {"__name__": "__main__"}
    linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
    try:
        exec(compile(code, filename, "exec"), names)
    except Exception as error:
        raise CourseError(
            f"Its `imports` and a right answer do not run: {error!r}\n{code}"
        ) from None
    return names[item.id]


def _unwatched(exercise: Exercise) -> Exercise:
    """The same exercise, for an answer that is its author's code and so may use anything."""
    free: Any = copy(exercise)
    free.rules_out = None
    return free


def _verdict(exercise: Exercise, answer: Any, seed: int | None) -> Verdict:
    runner = LocalRunner(answer)
    return judge_subject(exercise, runner, fresh=seed is not None, seed=seed, diagnose=False)


def _passes(exercise: Exercise, answer: Any) -> bool:
    return _verdict(exercise, answer, None).status is Status.RIGHT
