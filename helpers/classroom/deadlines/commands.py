"""`scaling-course due` and `extend`: show, set or remove a deadline."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.api import Gradebook

from helpers.classroom.deadlines.schedule import Deadlines, Extension
from helpers.classroom.deadlines.students import Directory, match_extensions
from helpers.classroom.deadlines.summary import summarise
from helpers.classroom.deadlines.times import Moment, read_time
from helpers.classroom.folder import AssignmentFolders, locked, open_course, open_gradebook
from helpers.classroom.grading.recorder import drop_held_extension
from helpers.classroom.lms.class_list import apply_class_list
from helpers.classroom.lms.scores import ClassResults
from helpers.course import CourseError, unknown


def show_deadlines(name: str) -> None:
    """Print the due date, what late work loses, and the extensions."""
    with _opened(name) as (gradebook, folders):
        remarks, directory = match_extensions(gradebook, folders), Directory(gradebook, folders)
        summary = summarise(ClassResults(gradebook, folders))
        print(f"{folders.name}: {summary.headline}", *summary.remarks, sep="\n")
        for who, until in sorted(summary.extensions.items()):
            print(f"Extension for {directory.label(who)}: until {until}.")
        for who, remark in remarks:
            print(f"{directory.label(who)}: {remark}")


def set_due_date(name: str, when: str | None) -> bool:
    """Set the due date, or remove it if `when` is None. Returns whether there are grades to renew."""
    due = None if when is None else read_time(when)
    with _opened(name) as (gradebook, folders):
        entry, deadlines = gradebook.find_assignment(folders.name), Deadlines.read(folders)
        directory = Directory(gradebook, folders)
        before = f" It was {deadlines.as_moment(entry.duedate)}." if entry.duedate else ""
        for row in entry.submissions if entry.duedate else ():
            if row.extension and not deadlines.until(row.student_id):
                # nbgrader's own extension is a length of time, which would move with the date.
                until = deadlines.as_moment(entry.duedate + row.extension)
                deadlines.extensions.append(Extension(row.student_id, until, row.student_id))
        deadlines.due, entry.duedate = due, due and due.utc
        if not due:
            for part in (part for row in entry.submissions for part in row.notebooks):
                part.late_submission_penalty = None
        _save(deadlines, gradebook, folders)

        print(f"{folders.name} {f'is due {_in_full(due)}' if due else 'has no due date.'}{before}")
        summary = summarise(ClassResults(gradebook, folders))
        for remark in summary.remarks:
            print(remark)
        for who, ends in sorted(summary.extensions.items()):
            print(f"The extension for {directory.label(who)} stays: until {ends}.")
        return _has_grades(gradebook, folders)


def extend(name: str, typed: str, when: str) -> bool:
    """Give one student a due date of their own. Returns whether there are grades to renew."""
    if not any(map(str.isalnum, typed := typed.strip())):
        raise CourseError("Give the student's id or name.")
    try:
        until = read_time(when)
    except CourseError as error:
        advice = "" if when.lstrip()[:1].isdigit() else " Put a name of several words in quotes."
        raise CourseError(f"{error}{advice}") from None
    with _opened(name) as (gradebook, folders):
        match_extensions(gradebook, folders)
        deadlines, directory = Deadlines.read(folders), Directory(gradebook, folders)
        if not (due := gradebook.find_assignment(folders.name).duedate):
            advice = f"Set one first, with `scaling-course due {folders.name} WHEN`."
            raise CourseError(f"{folders.name} has no due date to extend. {advice}")
        if until.utc <= due:
            cause = f"{until} is not after the due date, {deadlines.as_moment(due)}."
            raise CourseError(f"{cause} Nothing was changed.")
        who = _one_of(directory, typed)
        student = who if who in directory.ids else None
        earlier = _take_out(deadlines, typed, student)
        deadlines.extensions.append(Extension(typed, until, student))
        _save(deadlines, gradebook, folders)

        before = f" It was {earlier[-1].until}." if earlier else ""
        label = directory.label(who or typed)
        print(f"For {label}, {folders.name} is due {_in_full(until)}{before}")
        if not who:
            nearest = " or ".join(map(directory.label, directory.nearest(typed)))
            print(
                f'Warning: no student is known as "{typed}" so far. The extension waits for work '
                f"under that id or name.{f' Did you mean {nearest}?' if nearest else ''}"
            )
        return _has_grades(gradebook, folders)


def remove_extension(name: str, typed: str) -> bool:
    """Take one student's extension back. Returns whether there are grades to renew."""
    with _opened(name) as (gradebook, folders):
        match_extensions(gradebook, folders)
        deadlines, directory = Deadlines.read(folders), Directory(gradebook, folders)
        given = _take_out(deadlines, typed, None)
        students = {each.student for each in given} if given else {_one_of(directory, typed)}
        is_removed = bool(given)
        for student in filter(None, students):
            is_removed |= bool(_take_out(deadlines, typed, student))
            is_removed |= drop_held_extension(folders, student)
        for row in gradebook.assignment_submissions(folders.name):
            if row.student_id in students and row.extension:
                row.extension, is_removed = None, True
        label = " and ".join(directory.label(student or typed) for student in students)
        if not is_removed:
            advice = f"`scaling-course due {folders.name}` lists those who have."
            raise CourseError(f"{label} has no extension for {folders.name}. {advice}")
        _save(deadlines, gradebook, folders)
        print(f"{label} no longer has an extension for {folders.name}.")
        return _has_grades(gradebook, folders)


@contextmanager
def _opened(name: str) -> Iterator[tuple[Gradebook, AssignmentFolders]]:
    """The gradebook and the assignment's folders, under the course's lock."""
    coursedir, name = open_course(Path.cwd()), Path(name).name
    with locked(coursedir.root), open_gradebook(coursedir) as gradebook:
        if not (known := [entry.name for entry in gradebook.assignments]):
            raise CourseError("The gradebook has no assignments. Run `scaling-course init .` first.")
        if name not in known:
            raise unknown("lesson or assignment", name, known)
        yield gradebook, AssignmentFolders(name, coursedir)


def _one_of(directory: Directory, typed: str) -> str | None:
    """The one whom `typed` fits, if anyone. Raises CourseError if it fits several."""
    if len(found := directory.find(typed)) > 1:
        everyone = "; ".join(map(directory.label, found))
        raise CourseError(f'"{typed}" fits several students: {everyone}. Give the id.')
    return found[0] if found else None


def _take_out(deadlines: Deadlines, typed: str, student: str | None) -> list[Extension]:
    """Remove and return the extensions that are this student's, or were given in these words."""

    def is_own(each: Extension) -> bool:
        if student and each.student:
            return each.student == student
        return each.typed.casefold() == typed.casefold()

    own = [*filter(is_own, deadlines.extensions)]
    deadlines.extensions = [each for each in deadlines.extensions if each not in own]
    return own


def _save(deadlines: Deadlines, gradebook: Gradebook, folders: AssignmentFolders) -> None:
    """Write the deadlines, and copy the extensions to the gradebook for nbgrader's own commands."""
    for row in gradebook.assignment_submissions(folders.name):
        row.extension = deadlines.extension(row)
    gradebook.db.flush()
    deadlines.write(folders)
    gradebook.db.commit()
    apply_class_list(gradebook, folders)


def _has_grades(gradebook: Gradebook, folders: AssignmentFolders) -> bool:
    rows = gradebook.assignment_submissions(folders.name)
    return bool({row.student_id for row in rows} & (folders.handed_in() - folders.excluded))


def _in_full(moment: Moment) -> str:
    """The time as it was read, also in UTC, and a remark if it lies in the past."""
    in_utc = f", which is {moment.utc:%Y-%m-%d %H:%M:%S} UTC" if moment.time.utcoffset() else ""
    return f"{moment}{in_utc}.{' That has passed.' if moment.time < datetime.now(UTC) else ''}"
