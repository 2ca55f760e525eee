"""The `scaling-course` command. Each subcommand imports its own code, so that the light ones start fast."""

import argparse
import gc
import io
import logging
import os
import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from helpers.course import PACKAGE, CourseError
from helpers.whole_files import lack_of_room, write_no_half_bytecode

# Python's 700 has the collector go through each notebook many times while it is graded.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def _warming_up() -> AbstractContextManager[None]:
    """The process for student code loads its libraries while this one loads nbgrader."""
    from helpers.classroom.runner.launch import ONE_THREAD, warm_parent

    os.environ.update(ONE_THREAD)
    return warm_parent()


@contextmanager
def _loading() -> Iterator[None]:
    """Import without the garbage collector, which would go through the libraries many times."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()


def _start(options: argparse.Namespace) -> int:
    from helpers.learner.start import copy_lessons, launch

    print(copy_lessons(options.dir))
    return 0 if options.no_launch else launch(options.dir)


def _check(options: argparse.Namespace) -> int:
    with _warming_up():
        from helpers.classroom.grading.check import check_notebook

        return check_notebook(options.notebook)


def _progress(options: argparse.Namespace) -> int:
    from helpers.learner.progress import progress

    progress(options.dir)
    return 0


def _init(options: argparse.Namespace) -> int:
    if options.plan is not None:
        from helpers.plans.set_up import init_with_plan

        return init_with_plan(options.dir, options.plan)
    from helpers.classroom.authoring.init import init_course
    from helpers.publishing.slides.folder import copy_text

    status = init_course(options.dir)
    copy_text(options.dir)
    return status


def _build(options: argparse.Namespace) -> int:
    from helpers.classroom.authoring.build import build

    return build(Path.cwd(), check_only=options.check)


def _assign(options: argparse.Namespace) -> int:
    from helpers.classroom.authoring.assign import assign, list_items

    return list_items() if options.list else assign(options.name, options.items, options.title)


def _new(options: argparse.Namespace) -> int:
    from helpers.classroom.authoring.new import new_item

    return new_item(options.kind, options.id)


def _verify(options: argparse.Namespace) -> int:
    from helpers.verify import verify

    return verify(options.ids)


def _key(options: argparse.Namespace) -> int:
    from helpers.classroom.authoring.key import write_key

    return write_key(options.name, options.student_id, options.to)


def _handout(options: argparse.Namespace) -> int:
    from helpers.classroom.authoring.handout import write_handout

    return write_handout(options.name, options.to)


def _gradescope(options: argparse.Namespace) -> int:
    from helpers.classroom.gradescope.command import write_autograder

    limits = {"minutes": options.minutes, "megabytes": options.megabytes}
    return write_autograder(options.name, options.to, packages=options.packages, **limits)


def _quiz(options: argparse.Namespace) -> int:
    from helpers.publishing.quiz import write_quiz

    return write_quiz(options.name, options.items, options.to, options.versions)


def _slides(options: argparse.Namespace) -> int:
    from helpers.publishing.slides.decks import slides_command

    return slides_command(options.to, for_students=options.students)


def _site(options: argparse.Namespace) -> int:
    from helpers.publishing.site.build import write_site

    return write_site(options.to, options.repository)


def _sample(options: argparse.Namespace) -> int:
    from helpers.classroom.sample import write_sample

    return write_sample(options.name, options.students, options.to)


def _grade(options: argparse.Namespace) -> int:
    with _warming_up():
        with _loading():
            from helpers.classroom.grading.grade import grade_lesson

        return grade_lesson(
            options.lesson,
            download=options.download,
            jobs=options.jobs,
            timeout=options.timeout,
            force=options.force,
            roster=options.roster,
        )


def _mark(options: argparse.Namespace) -> int:
    from helpers.classroom.marking.mark import mark_lesson

    shown = options.show_scheme
    mark_lesson(options.lesson, markers=options.markers, filled=options.filled, show_scheme=shown)
    if not options.filled and shown is None:
        return 0
    return _grade_again(options.lesson)


def _grade_again(lesson: str) -> int:
    """Renew the penalties, the feedback and the report. No unchanged work is run."""
    return _grade(_parser().parse_args(["grade", "--", lesson]))


def _deadline(options: argparse.Namespace) -> int:
    """`due`, and `extend`, which also names a student."""
    from helpers.classroom.deadlines import commands

    name, student, when = options.name, options.student, " ".join(options.when)
    if options.remove and options.when:
        raise CourseError("Give a time or --remove, but not both.")
    if not options.remove and not options.when:
        if student is not None:
            raise CourseError("Give the student and then their own due date, or --remove.")
        commands.show_deadlines(name)
        return 0
    if options.is_for_class:
        has_grades = commands.set_due_date(name, None if options.remove else when)
    elif student is None:
        raise CourseError("Say whose extension to remove.")
    elif options.remove:
        has_grades = commands.remove_extension(name, student)
    else:
        has_grades = commands.extend(name, student, when)
    return _grade_again(name) if has_grades else 0


def _export(options: argparse.Namespace) -> int:
    from helpers.classroom.export import export_grades
    from helpers.classroom.folder import locked, open_course

    with locked(open_course(Path.cwd()).root):
        return export_grades(
            options.to, into=options.into, lesson=options.lesson, column=options.column, scale=options.scale
        )


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scaling-course", description="A course on feature scaling.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    start = commands.add_parser("start", help="copy the lessons to a folder and open JupyterLab")
    start.add_argument("dir", nargs="?", type=Path, default=Path("work"), metavar="DIR", help="default: work")
    start.add_argument("--no-launch", action="store_true", help="copy only")
    start.set_defaults(run=_start)

    check = commands.add_parser("check", help="run a notebook's visible checks as the grader would")
    check.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    check.set_defaults(run=_check)

    progress = commands.add_parser("progress", help="show what is solved and what is next")
    progress.add_argument("dir", nargs="?", type=Path, metavar="DIR", help="default: work, or where you are")
    progress.set_defaults(run=_progress)

    init = commands.add_parser("init", help="make a course folder for nbgrader and formgrader")
    init.add_argument("dir", type=Path, metavar="DIR")
    plans = ", ".join(sorted(path.stem for path in PACKAGE.glob("plans/*.toml")))
    init.add_argument("--plan", metavar="PLAN", help=f"also set up {plans}, or your own .toml file")
    init.set_defaults(run=_init)

    build = commands.add_parser("build", help="in a checkout: regenerate release/ and solutions/")
    build.add_argument("--check", action="store_true", help="only report what is stale")
    build.set_defaults(run=_build)

    assign = commands.add_parser("assign", help="in a course folder: make a homework from exercises and problems")
    assign.add_argument("name", nargs="?", metavar="NAME", help="such as hw1")
    assign.add_argument("items", nargs="*", metavar="ITEM", help="ids of problems, exercises and written questions")
    assign.add_argument("--title", metavar="TEXT", help="default: NAME")
    assign.add_argument("--list", action="store_true", help="show every item with its lesson, points and minutes")
    assign.set_defaults(run=_assign)

    new = commands.add_parser("new", help="in a course folder: write content/ID.py, an item of your own to edit")
    kinds = sorted(path.stem for path in PACKAGE.glob("classroom/authoring/templates/*.txt"))
    new.add_argument("kind", choices=kinds, metavar="KIND", help=", ".join(kinds))
    new.add_argument("id", metavar="ID", help="such as my_rain")
    new.set_defaults(run=_new)

    verify = commands.add_parser("verify", help="in a course folder: try your own items, and name each fault")
    verify.add_argument("ids", nargs="*", metavar="ID", help="default: all of content/")
    verify.set_defaults(run=_verify)

    key = commands.add_parser("key", help="in a course folder: write one student's notebook, solved")
    key.add_argument("name", metavar="NAME", help="a lesson or assignment")
    key.add_argument("student_id", metavar="STUDENT_ID", help="the id that the student typed")
    key.add_argument("--to", required=True, type=Path, metavar="FILE")
    key.set_defaults(run=_key)

    handout = commands.add_parser("handout", help="in a course folder: write one notebook that needs no install")
    handout.add_argument("name", metavar="NAME", help="a lesson or assignment; NAME/NOTEBOOK if it has several")
    handout.add_argument("--to", required=True, type=Path, metavar="FILE")
    handout.set_defaults(run=_handout)

    scope = commands.add_parser("gradescope", help="in a course folder: write an autograder's zip")
    scope.add_argument("name", metavar="NAME", help="a lesson or assignment")
    scope.add_argument("--to", required=True, type=Path, metavar="ZIP")
    scope.add_argument("--minutes", type=_positive, metavar="N", help="its time limit; default: 10")
    scope.add_argument("--megabytes", type=_positive, metavar="N", help="its memory; default: 768")
    more = "further packages that students may import"
    scope.add_argument("--packages", nargs="+", default=[], metavar="PACKAGE", help=more)
    scope.set_defaults(run=_gradescope)

    quiz = commands.add_parser("quiz", help="in a course folder: write an exam for paper or an LMS")
    quiz.add_argument("name", metavar="NAME", help="its title, which also decides the draws")
    quiz.add_argument("items", nargs="+", metavar="ITEM", help="ids of questions, or @exam")
    formats = ".pdf for paper, .zip for Canvas, .xml for Moodle"
    quiz.add_argument("--to", required=True, type=Path, metavar="FILE", help=formats)
    usual = "default: 1 on paper, 10 in an LMS"
    quiz.add_argument("--versions", type=_positive, metavar="N", help=usual)
    quiz.set_defaults(run=_quiz)

    slides = commands.add_parser("slides", help="write the lectures, each as one HTML file")
    slides.add_argument("--to", required=True, type=Path, metavar="DIR")
    slides.add_argument("--students", action="store_true", help="omit the notes and votes' answers")
    slides.set_defaults(run=_slides)

    site = commands.add_parser("site", help="write the course as a static website with live labs")
    site.add_argument("--to", required=True, type=Path, metavar="DIR")
    site.add_argument("--repository", metavar="URL", help="where you host the course, for Binder")
    site.set_defaults(run=_site)

    sample = commands.add_parser("sample", help="write a generated class, to rehearse grading on")
    sample.add_argument("name", metavar="NAME", help="a lesson, or this folder's assignment")
    sample.add_argument("--to", required=True, type=Path, metavar="ZIP")
    sample.add_argument("--students", type=_positive, default=30, metavar="N", help="default: 30")
    sample.set_defaults(run=_sample)

    grade = commands.add_parser("grade", help="in a course folder: grade, write feedback and the class report")
    grade.add_argument("lesson", metavar="LESSON")
    grade.add_argument("--from", dest="download", type=Path, metavar="ZIP_OR_DIR", help="a bulk download")
    grade.add_argument("--jobs", type=_positive, metavar="N", help="default: one for each core")
    grade.add_argument("--timeout", type=_positive, metavar="SECONDS", help="the time limit for one cell")
    grade.add_argument("--force", action="store_true", help="grade unchanged submissions again too")
    grade.add_argument("--roster", type=Path, metavar="LMS_CSV", help="your LMS's gradebook, to tell who is enrolled")
    grade.set_defaults(run=_grade)

    due = commands.add_parser("due", help="in a course folder: set or show a due date")
    extend = commands.add_parser("extend", help="in a course folder: give a student more time")
    for command in (due, extend):
        command.add_argument("name", metavar="NAME", help="a lesson or assignment")
        if command is extend:
            command.add_argument("student", nargs="?", metavar="STUDENT", help='id, or "Full Name"')
        example = "such as 2026-03-02 23:59 America/Los_Angeles, or 2026-03-02 23:59 -0800"
        command.add_argument("when", nargs="*", metavar="WHEN", help=example)
        command.add_argument("--remove", action="store_true", help="remove it")
        command.set_defaults(run=_deadline, student=None, is_for_class=command is due)

    mark = commands.add_parser("mark", help="in a course folder: write sheets for markers, or read their marks")
    mark.add_argument("lesson", metavar="LESSON")
    way = mark.add_mutually_exclusive_group()
    way.add_argument("--markers", nargs="+", default=[], metavar="NAME", help="their names, or how many; default: 1")
    way.add_argument(
        "--from", dest="filled", nargs="+", type=Path, default=[], metavar="CSV_OR_DIR", help="filled sheets"
    )
    mark.add_argument(
        "--show-scheme",
        action=argparse.BooleanOptionalAction,
        help="let feedback name the points of the mark scheme that were lost; it is remembered",
    )
    mark.set_defaults(run=_mark)

    export = commands.add_parser("export", help="in a course folder: write the grades as CSV, or feedback as a zip")
    export.add_argument("--to", required=True, type=Path, metavar="FILE", help="a .csv for grades, a .zip for feedback")
    export.add_argument(
        "--into", type=Path, metavar="LMS_CSV", help="your Canvas, Moodle or Brightspace file, to fill in"
    )
    export.add_argument("--lesson", metavar="LESSON", help="only this lesson")
    export.add_argument("--column", metavar="HEADING", help="the column of LMS_CSV to fill")
    export.add_argument("--scale", action="store_true", help="scale the scores to that column's maximum")
    export.set_defaults(run=_export)
    return parser


def _users_fault(error: Exception) -> str | None:
    """The message for an error that the user can mend, and None for a bug of ours."""
    if message := lack_of_room(error):
        return message
    if isinstance(error, CourseError):
        return str(error)
    from helpers.classroom.folder import damage_behind
    from helpers.content import explain

    return explain(error) or (str(error) if isinstance(error, OSError) else damage_behind(error))


def _has_room(_: logging.LogRecord) -> bool:
    return not lack_of_room(sys.exception())


def main(argv: Sequence[str] | None = None) -> int:
    write_no_half_bytecode()
    words = sys.argv[1:] if argv is None else argv
    # argparse would take the offset -08:00 for an option, but not after a space.
    options = _parser().parse_args([re.sub(r"^-\d+:", r" \g<0>", word) for word in words])
    # To make a gradebook, nbgrader runs `alembic` by name, even where our environment is not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    # nbgrader's gradebook logs a traceback on a full disk, of which our one line says enough.
    logging.getLogger("tornado.application").addFilter(_has_room)
    # jsonschema would spend over a second on a grammar for IRIs, which no notebook holds.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe may have no way to write "✓" or a student's name.
        sys.stdout.reconfigure(errors="replace")
    try:
        return int(options.run(options))
    except Exception as error:
        if not (cause := _users_fault(error)):
            raise
        print(f"scaling-course: {cause}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
