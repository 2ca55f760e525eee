"""Links from names and exercises to the work. Each stays inside its page; see `class_work`."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from markupsafe import Markup, escape

from helpers.classroom.lms.names import with_id
from helpers.classroom.reports.class_work import Answer, Work


@lru_cache(4096)
def _quoted(part: str) -> str:
    return quote(part, safe="", errors="replace")


def _link(anchor: str, text: object) -> Markup:
    return Markup(f'<a href="#{anchor}">{escape(text)}</a>')  # An anchor is quoted already.


class Links:
    """`names` has each student on the page, and `works` their work by assignment and student."""

    def __init__(self, names: dict[str, str], works: dict[str, dict[str, Work]]) -> None:
        self.works, self._names = works, names
        self._namesakes = {name for name, count in Counter(names.values()).items() if count > 1}
        self.students = self.in_order(names)
        self.exercises = {
            lesson: {each.exercise: each.points for work in own.values() for each in work.answers}
            for lesson, own in works.items()
        }

    @staticmethod
    def anchor(*parts: str) -> str:
        return "/".join(map(_quoted, parts))

    def name(self, who: str) -> str:
        """The student's name, with the id if a classmate has that name too."""
        name = self._names.get(who, who)
        # Without a class list, Canvas's "doejane" says less than the id doejane_9101.
        return self.label(who) if name in self._namesakes or who.startswith(f"{name}_") else name

    def label(self, who: str) -> str:
        """The student's name, with the id that their folders have."""
        return with_id(self._names.get(who, who), who)

    def in_order(self, students: Iterable[str]) -> list[str]:
        return sorted(students, key=lambda who: (self.name(who).casefold(), who))

    def student(self, who: str, *place: str, text: object = None) -> Markup:
        """A name, or `text`, as a link to a student's work, or to an assignment or answer in it."""
        shown = escape(self.name(who) if text is None else text)
        if who not in self._names or (place and place[0] not in self.works):
            return shown
        return _link(self.anchor("student", who, *place), shown)

    def exercise(self, lesson: str, exercise: str) -> Markup:
        """An exercise's name, as a link to everyone's answers."""
        shown = Markup(f"<code>{escape(exercise)}</code>")
        if exercise not in self.exercises.get(lesson, ()):
            return shown
        return _link(self.anchor("exercise", lesson, exercise), shown)

    def assignment(self, lesson: str, text: str = "") -> Markup:
        """A link to everyone's points on each exercise."""
        if lesson not in self.works:
            return escape(text or lesson)
        return _link(self.anchor("assignment", lesson), text or lesson)

    def answers(self, lesson: str, exercise: str) -> list[tuple[str, Answer]]:
        """Everyone's answer to an exercise, the lowest score first."""
        works = self.works[lesson]
        found = ((who, each) for who in self.in_order(works) for each in works[who].answers)
        own = (pair for pair in found if pair[1].exercise == exercise)
        return sorted(own, key=lambda pair: pair[1].share)
