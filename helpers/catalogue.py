"""Every item by its id: the course's own, and then those of the course folder's `content/*.py`.

Modules load only as a search reaches them, so an early lesson does not import what a later one
needs, and a search for an exercise loads no lab.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeVar, overload

from helpers import content
from helpers.authoring import Exercise, Lab, Problem, Question, Written
from helpers.content import AnyItem
from helpers.course import LESSONS, CourseError, topic, unknown

Kind = TypeVar("Kind", Exercise, Problem, Question, Written)

# For each kind, the package that has a module of them for each lesson.
PACKAGES: dict[Any, str] = {
    Exercise: "exercises",
    Written: "exercises",
    Problem: "problems",
    Question: "questions",
    Lab: "labs",
}


@cache
def _items_of(package: str, lesson: str) -> list[AnyItem]:
    module = f"helpers.{package}.{topic(lesson)}"
    items = content.items_in(import_module(module)) if find_spec(module) else []
    for item in items:
        item.lesson = lesson
    return items


def of_lesson(lesson: str, *kinds: Any) -> list[Any]:
    """A lesson's items of these kinds, or of all kinds."""
    return [
        item
        for kind in kinds or PACKAGES
        for item in _items_of(PACKAGES[kind], lesson)
        if item.kind == kind.kind
    ]


def every(*kinds: Any) -> Iterator[Any]:
    """The items of these kinds, or of all: the course's in order, and then the instructor's."""
    for kind in kinds or PACKAGES:
        for lesson in LESSONS:
            yield from of_lesson(lesson, kind)
    wanted = {kind.kind for kind in kinds or PACKAGES}
    yield from (own.item for own in content.own_items().values() if own.item.kind in wanted)


@overload
def find(item_id: str, kind: type[Kind], /) -> Kind: ...
@overload
def find(item_id: str, /, *kinds: Any) -> Any: ...
def find(item_id: str, /, *kinds: Any) -> Any:
    """The item with this id, among these kinds or all. Raises `CourseError` with the nearest id."""
    for item in every(*kinds):
        if isinstance(item_id, str) and item.id == item_id:
            return item
    what = kinds[0].kind if kinds else "item"
    raise unknown(what, item_id, (item.id for item in every(*kinds)))


def chosen(names: Iterable[str]) -> list[Any]:
    """The items that a command line names, by id or by a set such as @exam. None may repeat."""
    own_items()
    known: dict[str, list[Any]] = defaultdict(list)
    for item in every():
        for name in (item.id, *(f"@{each}" for each in item.sets)):
            known[name].append(item)
    items = []
    for name in names:
        if name not in known:
            raise CourseError(f"{unknown('item', name, known)} `assign --list` shows them all.")
        items += known[name]
    for item_id, count in Counter(item.id for item in items).items():
        if count > 1:
            raise CourseError(f"{item_id} is listed {count} times, and can be set only once.")
    return items


def view(
    kind: Any,
) -> tuple[Callable[[str], Any], Callable[[], Iterator[Any]], Callable[[str], list[Any]]]:
    """`find`, `every` and `of_lesson`, for one kind."""
    return (
        lambda item_id: find(item_id, kind),
        lambda: every(kind),
        lambda lesson: of_lesson(lesson, kind),
    )


def own_items() -> dict[str, content.OwnItem]:
    """The instructor's items by id. Raises `CourseError` if a file is broken or an id is taken."""
    own = content.own_items()
    for lesson in LESSONS if own else ():
        for item in of_lesson(lesson):
            if item.id in own:
                reason = (
                    f"The id {item.id} is already taken by the course's {item.kind} in {lesson}."
                )
                raise content.refusal(own[item.id], reason)
    return own
