"""Run a homework by the right student id: the one that each check used at home."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from statistics import mode

from helpers.authoring import Problem, Question
from helpers.classroom.grading import concept_questions, variants
from helpers.classroom.grading.execution import execute, problems_solved
from helpers.classroom.grading.kernel import RunSettings
from helpers.classroom.submissions.cells import Notes, course_meta, name
from helpers.classroom.submissions.master import Master
from helpers.classroom.submissions.typed_ids import TypedIds
from helpers.course import Cell

# Each further id costs a run of the notebook.
MOST_TRIED = 4
# How alike a typed id and one on record must be, for the first to be a slip for the second.
SLIP = 0.65

Ids = dict[str, str]  # By problem or concept question.


@dataclass
class Homework:
    """A notebook whose items depend on an id. `own` are the ids on record for its student."""

    master: Master
    settings: RunSettings
    typed: TypedIds
    own: list[str]
    reveals_keys: bool

    def run(self, cells: list[Cell], notes: Notes) -> None:
        """Fill in the outputs of `cells`, and note the ids that they were graded by."""
        items = variants.salts(self.master, Problem | Question)
        if not self.typed.ids:
            found = self._recovered(cells, notes)
            return self._run_by(dict.fromkeys(items, found) if found else {}, cells, notes)
        ids = {item: self.typed.for_item(item)[0] for item in items}
        left = {item: self._candidates(item) for item in variants.salts(self.master)}
        if any(len(candidates) > 1 for candidates in left.values()):
            ids = _moved(ids, self._fitting(cells, left))
        self._run_by(ids, cells, notes)
        lost = items.keys() - variants.passed(cells) - _blank(cells)
        if lost & left.keys() and not {*self.typed.ids} & {*self.own}:
            notes.ids_tried = self.own  # A class list may yet bring the id that fits.
        self._explain(ids, lost, notes)

    def _run_by(self, ids: Ids, cells: list[Cell], notes: Notes) -> None:
        if ids:
            on_record = [each for each in ids.values() if each in self.own]
            notes.student_id = mode(on_record or ids.values())
            notes.other_ids = {item: each for item, each in ids.items() if each != notes.student_id}
        whose = self.master, notes.student_id, notes.other_ids
        drawn = variants.drawn_for(*whose) if ids else {}
        draws = concept_questions.draws_for(*whose) if ids else {}
        marked = concept_questions.check_outputs(
            cells, self.master, notes.student_id, notes, reveal=self.reveals_keys
        )
        settings = replace(self.settings, variants=drawn, marked=marked)
        execute(cells, self.master.name, settings, notes)
        variants.show_statements(cells, {**drawn, **draws})

    def _candidates(self, problem: str) -> list[str]:
        """The ids that a problem may have been solved for, the likeliest first.

        A concept question gets no second id, which would be a second guess.
        """
        used = self.typed.for_item(problem)
        if not (others := [each for each in self.typed.ids if each in self.own]):
            slips = get_close_matches(used[0], self.own, cutoff=SLIP)
            others = [*reversed(self.typed.ids), *(self.own if self.typed.is_computed else slips)]
        return [*dict.fromkeys([*used, *others])][:MOST_TRIED]

    def _fitting(self, cells: list[Cell], left: dict[str, list[str]]) -> Ids:
        """For each problem, the first of its ids whose variant the answer solves."""
        found: Ids = {}
        for turn in range(MOST_TRIED):
            tried = {key: ids[turn] for key, ids in left.items() if ids[turn:] and key not in found}
            if tried:
                drawn = variants.drawn_for(self.master, self.typed.ids[0], tried)
                solved = problems_solved(cells, self.settings, {key: drawn[key] for key in tried})
                found |= {key: tried[key] for key in tried if key in solved}
        return found

    def _explain(self, ids: Ids, lost: set[str], notes: Notes) -> None:
        """Note a change of id, and flag it unless one typed id fits every answer."""
        typed, used = self.typed.ids, [*dict.fromkeys(ids.values())]
        if len({*typed, *used}) == 1:
            if lost and self.typed.is_computed:
                notes.flag(f"Code changes the student id. It was graded as written: {used[0]}.")
        elif len(used) == 1 and used[0] in typed and not lost:
            notes.repair("Corrected student id used", used[0])
        else:
            groups = {each: [item for item in ids if ids[item] == each] for each in used}
            how = "; ".join(f"{each} for {', '.join(items)}" for each, items in groups.items())
            what = "Several student ids were typed" if typed[1:] else "The student id is mistyped"
            notes.flag(f"{what} ({', '.join(typed[:MOST_TRIED])}). Graded by {how}.")

    def _recovered(self, cells: list[Cell], notes: Notes) -> str:
        """Which of the student's own ids the answers fit. A classmate's id is never tried."""
        solved, notes.ids_tried = {}, self.own
        for own in self.own:
            marked = concept_questions.check_outputs(
                cells, self.master, own, Notes(), reveal=self.reveals_keys
            )
            drawn = variants.drawn_for(self.master, own)
            solved[own] = len(problems_solved(cells, replace(self.settings, marked=marked), drawn))
        found = max(solved, key=solved.__getitem__) if any(solved.values()) else ""
        if found:
            notes.repair("Missing student id taken from the class's records", found)
            fit = "fit their own id" if self.reveals_keys else "were taken to be for their own id"
            ending = f". The answers {fit} {found}, and were graded by it."
        else:
            ending = ", and no answer fits an id known to be theirs, so the problems score 0."
        notes.flag(f"No student id was typed{ending}")
        return found


def _moved(ids: Ids, fitting: Ids) -> Ids:
    """The ids with the `fitting` ones. An id that had to give way, and fits nothing, is dropped."""
    disproved = {ids[problem] for problem in fitting} - {*fitting.values()}
    moved = {item: mode(fitting.values()) for item, each in ids.items() if each in disproved}
    return ids | moved | fitting


def _blank(cells: Sequence[Cell]) -> set[str]:
    return {name(cell) for cell in cells if course_meta(cell).get("blank")}
