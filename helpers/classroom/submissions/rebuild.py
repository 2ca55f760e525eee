"""Build the notebook to grade from the master, with the student's work carried into it.

The submitted structure is never trusted, so a deleted, doubled, moved or edited cell needs no
special cure.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from difflib import SequenceMatcher
from typing import Any

from helpers.classroom.submissions import escaping, statements, stray_text
from helpers.classroom.submissions.cells import (
    ANSWER_LINE,
    ID_CELL,
    KEY,
    TAKEN_FROM_ELSEWHERE,
    Notes,
    is_added,
    is_answer,
    is_code,
    is_locked,
    is_test,
    name,
    nbgrader_meta,
    new_cell,
)
from helpers.classroom.submissions.course_text import lines_of, squeeze, typed_into
from helpers.classroom.submissions.master import Master, match_cells
from helpers.classroom.submissions.shown_points import show_points
from helpers.classroom.submissions.stray_text import is_text, without_given
from helpers.course import Cell

ALSO = "[Also, from elsewhere in the notebook:]"
SHOWN_WITH = "Other text shown to the marker with an answer"
FENCE = re.compile(r"^ *```\w* *$", re.MULTILINE)


def rebuild(master: Master, submitted: list[Cell], notes: Notes) -> list[Cell]:
    """The master's cells with the student's answers, and their added cells in between."""
    placement = _Placement(master, submitted, notes)
    cells: list[Cell] = []
    for index, original in enumerate(master.cells):
        cells += map(_added, placement.before[index])
        if index not in placement.replaced:
            cells.append(_from_master(master, original, placement.answers.get(index)))
    cells += map(_added, placement.before[len(master.cells)])
    show_points([cell for cell in cells if not is_added(cell)])
    for number, cell in enumerate(cells):
        cell["id"] = cell["id"] or f"student-cell-{number}"
    return cells


def answer_texts(master: Master, submitted: list[Cell]) -> dict[str, str]:
    """By cell, the text of each answer that the student gave. Their id is no answer."""
    answers = _Placement(master, submitted, Notes()).answers
    texts = {name(master.cells[index]): answers[index]["source"] for index in sorted(answers)}
    return {cell: text for cell, text in texts.items() if cell != ID_CELL}


class _Placement:
    """Where each submitted cell belongs. All keys are positions in the master."""

    def __init__(self, master: Master, submitted: list[Cell], notes: Notes) -> None:
        self.master, self.notes = master, notes
        self.answers: dict[int, Cell] = {}
        self.before: dict[int, list[Cell]] = defaultdict(list)
        self.replaced: set[int] = set()
        self._copies: dict[int, list[Cell]] = defaultdict(list)

        asked = {index: cell for index, cell in enumerate(master.cells) if is_answer(cell)}
        self._written = {index for index, original in asked.items() if not is_code(original)}
        self._submitted = [c for c in submitted if c["source"].strip() or nbgrader_meta(c)]
        self._sort()
        for index, original in enumerate(master.cells):
            self._note_damage(original, self._copies[index])
            if is_answer(original):
                self._take_answer(index, original)
            else:
                self._keep_additions(index, original)
        for index, original in asked.items():
            if is_code(original) and index not in self.answers:
                self._take_from_elsewhere(index, self._find_code(index, original))
        # All are found before any is moved, since text between two questions may answer either.
        for index, found in [(index, self._find_text(index)) for index in sorted(self._written)]:
            self._take_from_elsewhere(index, found)

    def _sort(self) -> None:
        """Tell copies of the master's cells from added ones, which keep their place."""
        origins = match_cells(self.master.cells, self._submitted)
        known = [position for position, origin in enumerate(origins) if origin is not None]
        order = [origins[position] for position in known]
        runs = SequenceMatcher(None, order, range(len(self.master.cells)), autojunk=False)
        matches = runs.get_matching_blocks()
        in_order = {known[run.a + step] for run in matches for step in range(run.size)}
        place = 0
        for position, (cell, origin) in enumerate(zip(self._submitted, origins, strict=True)):
            if origin is None:
                if is_code(cell) or without_given(cell, self.master.given_lines):
                    self.before[place].append(cell)
                continue
            self._copies[origin].append(cell)
            # One written answer's cell, pasted under another question, may answer that one.
            if origin in self._written and (self._written - {origin}) & {place - 1, place}:
                is_spare = origins.count(origin) > 1 and place not in (origin, origin + 1)
                self.before[place] += [cell] if is_spare else []
            if position in in_order:
                place = origin + 1
            elif nbgrader_meta(self.master.cells[origin]) and origins.count(origin) == 1:
                self.notes.repair("Moved cell put back", name(self.master.cells[origin]))

    def _note_damage(self, original: Cell, copies: list[Cell]) -> None:
        """Note the repairs that an nbgrader cell needs."""
        if not is_answer(original) and not is_locked(original):
            return
        if not copies:
            self.notes.repair("Deleted cell restored", name(original))
        if len(copies) > 1:
            self.notes.repair("Duplicated cell merged", name(original))
        if copies and not any(map(nbgrader_meta, copies)):
            self.notes.repair("Lost cell metadata restored")
        if any(copy["cell_type"] != original["cell_type"] for copy in copies):
            self.notes.repair("Cell type restored", name(original))

    def _take_answer(self, index: int, original: Cell) -> None:
        """Take the last copy that defines what is asked for. Other copies become added cells."""
        typed = (_as_type(copy, original) for copy in self._copies[index])
        filled = [copy for copy in typed if not _is_blank(copy, original)]
        if not filled:
            return
        wanted = self.master.provides[name(original)]
        defining = [copy for copy in filled if statements.defined(copy["source"]) & wanted]
        self.answers[index] = (defining or filled)[-1]
        last = max(position for position, copy in enumerate(filled) if copy is self.answers[index])
        # A plain copy would only repeat the answer's effects, such as an `append`.
        text = squeeze(self.answers[index]["source"])
        self.before[index] += [copy for copy in filled[:last] if squeeze(copy["source"]) != text]
        self.before[index + 1][:0] = filled[last + 1 :]

    def _keep_additions(self, index: int, original: Cell) -> None:
        """Make an added cell of what a student wrote into one of the course's cells."""
        edited = [cell for cell in self._copies[index] if _differs(cell["source"], original)]
        if edited and is_locked(original):
            self.notes.repair("Edited cell restored", name(original))
        if edited and is_code(original) and not is_locked(original):
            self.before[index] += edited
            self.replaced |= {index} if len(edited) == len(self._copies[index]) else set()
        elif added := [*filter(None, (self._additions(cell, original) for cell in edited))]:
            place = index if is_test(original) else index + 1
            position = len(self.before[place]) if is_test(original) else 0
            cell = new_cell(original["cell_type"], "\n".join(added), "", {})
            cell["attachments"] = _attachments(edited)
            self.before[place].insert(position, cell)

    def _additions(self, copy: Cell, original: Cell) -> str:
        """The lines or statements that the original lacks."""
        if not is_code(original):
            given = self.master.given_lines - lines_of(filter(is_code, self.master.cells))
            return typed_into(original["source"], copy["source"], given)
        # A changed line of the course's own is left out, as it would undo the course's.
        taken, forms = statements.bound(original["source"]), _forms(original["source"])
        added = (part for part in statements.split(copy["source"]) if part.form not in forms)
        code = "\n".join(part.text for part in added if not part.binds or part.binds - taken)
        comments = statements.COMMENT.findall(without_given(copy, self.master.given_lines))
        kept = {*statements.COMMENT.findall(f"{code}\n{original['source']}")}
        typed = [text for text in comments if text not in kept]
        return "\n".join(filter(None, [*typed, code]))

    def _added_cells(self, first: int = 0, last: int | None = None) -> list[Cell]:
        places = range(first, 1 + (len(self.master.cells) if last is None else last))
        return [cell for place in places for cell in self.before[place]]

    def _find_code(self, index: int, original: Cell) -> list[Cell]:
        """The last other cell that defines what a blank answer cell asks for."""
        wanted = self.master.provides[name(original)]
        beside = self._added_cells(index, index + 1)
        # Where two questions ask for one name, only its place tells which of them a cell answers.
        is_shared = sum(bool(wanted & names) for names in self.master.provides.values()) > 1
        near = beside if is_shared else self._added_cells()
        code = [*filter(is_code, near)]
        answers = [] if is_shared else [*filter(is_code, self.answers.values())]
        return (
            [cell for cell in [*answers, *code] if statements.defined(cell["source"]) & wanted]
            or [cell for cell in code if statements.bound(cell["source"]) & wanted]
            or [cell for cell in beside if is_code(cell) and not (wanted and self._copies[index])]
            or [cell for cell in near if statements.defined(cell["source"]) & wanted]
        )[-1:]

    def _find_text(self, index: int) -> list[Cell]:
        """The cells that may hold a written answer. The less its own has, the more may."""
        own = [self.answers[index]] if index in self.answers else []
        beside = [cell for cell in self._added_cells(index, index + 1) if self._has_words(cell)]
        elsewhere = [*self._text_elsewhere(index, own[0]["source"] if own else "", bool(beside))]
        if own:  # The marker sees the cells beside it anyway.
            return [*own, new_cell("markdown", ALSO, "", {}), *elsewhere] if elsewhere else []
        return [*beside, *elsewhere]

    def _has_words(self, cell: Cell) -> bool:
        own = cell | {"source": without_given(cell, self.master.given_lines)}
        return is_text(own) or bool(stray_text.PROSE.search(own["source"]))

    def _text_elsewhere(self, index: int, answer: str, has_neighbour: bool) -> Iterator[Cell]:
        """The student's words away from a written answer, whose own cell holds `answer`.

        Text beside that cell may be for another question, so it does not count as an answer.
        """
        given, (start, topic) = self.master.given_lines, self._question_above(index)
        length, is_pointer = len(stray_text.words(answer)), stray_text.points_elsewhere(answer)
        is_short, is_empty = is_pointer or length < stray_text.SENTENCE, not (length or has_neighbour)
        for place in range(len(self.master.cells) + 1):
            # Without the question's cell, as in a fresh notebook, a place tells nothing.
            is_near = place >= start or not self._copies[index - 1]
            rivals = (self._written - {index}) & {place - 1, place}
            is_near &= place == start or not rivals
            apart = topic.difference(*(self._question_above(other)[1] for other in rivals))
            for cell in self._cells_at(place, index):
                own = without_given(cell, given)
                says_something = stray_text.says_something(own, topic)
                if place in rivals and any(cell is copy for copy in self._copies[place]):
                    # It answers another question, and perhaps this one too.
                    has_two_parts = not length and "\n" in own.strip()
                    is_meant = (is_pointer and says_something) or stray_text.is_about(own, apart)
                    yield from [cell] if is_short and (has_two_parts or is_meant) else []
                elif not is_short:  # Such as a second try at the end.
                    is_more = length < stray_text.PARAGRAPH and says_something
                    is_more = is_more or stray_text.is_about(own, apart)
                    yield from [cell] if is_more and is_text(cell) else []
                elif not is_text(cell):
                    yield from stray_text.prose_in_code(cell, given, topic)
                elif own and ((is_near and is_empty) or says_something):
                    yield cell

    def _cells_at(self, place: int, answer: int) -> list[Cell]:
        """The student's cells at a place, but not that answer's own or those beside it."""
        added = self.before[place] if place not in (answer, answer + 1) else []
        is_other = place != answer and any(map(is_answer, self.master.cells[place : place + 1]))
        return [*added, *(self._copies[place] if is_other else [])]

    def _question_above(self, index: int) -> tuple[int, set[str]]:
        """Where the text cells above an answer start, and the telling words of the last one."""
        cells, start = self.master.cells, index
        while start and not is_code(cells[start - 1]) and not is_answer(cells[start - 1]):
            start -= 1
        return start, stray_text.telling_words(cells[index - 1]["source"] if start < index else "")

    def _take_from_elsewhere(self, index: int, found: list[Cell]) -> None:
        """Make an answer from the cells that were found for it."""
        original = self.master.cells[index]
        if not (found := [cell for cell in found if not _is_blank(cell, original)]):
            return
        self.notes.repair(SHOWN_WITH if index in self.answers else TAKEN_FROM_ELSEWHERE, name(original))
        parts = dict.fromkeys(_as_type(cell, original)["source"] for cell in found)
        answer = self.answers[index] = new_cell(original["cell_type"], "\n\n".join(parts), "", {})
        answer["attachments"] = _attachments(found)
        moved = {id(cell) for cell in found if is_code(original) or is_text(cell)}
        for place in (index, index + 1):
            self.before[place] = [cell for cell in self.before[place] if id(cell) not in moved]


def _attachments(cells: list[Cell]) -> dict[str, Any]:
    return {key: value for cell in cells for key, value in cell.get("attachments", {}).items()}


def _as_type(cell: Cell, original: Cell) -> Cell:
    """The cell with its original's type. Code in a Markdown cell loses its fences."""
    is_fenced = is_code(original) and not is_code(cell)
    source = FENCE.sub("", cell["source"]) if is_fenced else cell["source"]
    return {**cell, "cell_type": original["cell_type"], "source": source}


def _is_blank(cell: Cell, stub: Cell) -> bool:
    """Whether an answer is empty, or still the stub."""
    if squeeze(cell["source"]) in ("", squeeze(stub["source"])):
        return True
    # In an answer that is marked by hand or read as text, even a comment may earn something.
    is_read = nbgrader_meta(stub).get("grade") or ANSWER_LINE in stub["metadata"].get("tags", ())
    if not is_code(stub) or is_read:
        return False
    # The names are at hand, and tell most answers from their stub.
    is_alike = statements.read(cell["source"]) <= statements.read(stub["source"])
    return is_alike and _forms(cell["source"]) in ([], _forms(stub["source"]))


def _differs(source: str, original: Cell) -> bool:
    """Whether the text was edited in more than its layout, which a code formatter changes."""
    given = original["source"]
    if squeeze(source) == squeeze(given):
        return False
    has_other_comments = source.count("#") != given.count("#")
    return not is_code(original) or has_other_comments or _forms(source) != _forms(given)


def _forms(source: str) -> list[str]:
    return [statement.form for statement in statements.split(source)]


def _filled_from(source: Cell, cell: Cell) -> Cell:
    """Put a student's text and pictures into `cell`, escaped."""
    cell["source"] = source["source"] if is_code(cell) else escaping.markdown(source["source"])
    if not is_code(cell) and (pictures := escaping.attachments(source.get("attachments", {}))):
        cell["attachments"] = cell.get("attachments", {}) | pictures
    return cell


def _added(cell: Cell) -> Cell:
    kind = "code" if is_code(cell) else "markdown"
    return _filled_from(cell, new_cell(kind, "", "", {KEY: {"own": True}}))


def _from_master(master: Master, original: Cell, answer: Cell | None) -> Cell:
    """The master's cell with its hidden parts, and with the student's answer if there is one."""
    cell = deepcopy(original)
    if recorded := master.recorded.get(name(cell)):
        cell["source"] = recorded["source"]
        nbgrader_meta(cell)["checksum"] = recorded["checksum"]
    if is_answer(cell):
        provides = sorted(master.provides[name(cell)])
        cell["metadata"][KEY] = {"provides": provides, "blank": answer is None}
    return _filled_from(answer, cell) if answer else cell
