"""The gist of the class report, as `grade` prints it."""

import os
from pathlib import Path
from textwrap import shorten

from helpers.classroom.deadlines.summary import BEFORE_PENALTIES
from helpers.classroom.reports.report import Report

MOST_LINES = 15


def printable(line: str) -> str:
    """The line without the control characters that a student's text could send to a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in line)


def print_summary(report: Report, page: Path, feedback: Path) -> None:
    repaired = set().union(*report.repairs.values())
    print(
        f"{report.lesson}: {len(report.automatic_scores)} graded ({report.unchanged} unchanged, "
        f"{len(repaired)} repaired), {len(report.not_graded)} not graded."
    )
    for item, count in sorted(report.regraded_for.items()):
        print(f"{item} was edited, so {count} regraded. Marks given by hand stay.")
    if report.regraded_for and report.changes:
        print("If you changed what a problem draws, undo that: students solved other variants.")
    _print_attention(report)
    _print_leads(report)
    _print_class(report)
    if report.unmarked:
        advice = "Use `scaling-course mark`, or formgrader and then `grade`."
        print(f"Answers to mark by hand: {report.unmarked}. {advice}")
    if report.comparison:
        print(report.comparison.announcement)
    print(f"Class report: {os.path.relpath(page)}\nFeedback:     {os.path.relpath(feedback)}")


def _print_attention(report: Report) -> None:
    if found := report.needs_attention():
        print("Needs attention:")
    for who, ungraded, reasons in found[:MOST_LINES]:
        for number, why in enumerate(reasons):
            verdict = "NOT GRADED. " if ungraded and not number else ""
            print(printable(f"  {report.links.label(who)}: {verdict}{why}"))
    if len(found) > MOST_LINES:
        print(f"  ... and {len(found) - MOST_LINES} more, in the report.")


def _print_leads(report: Report) -> None:
    if report.leads:
        remark = "None changes a score. The report has the evidence in full."
        print(f"Leads on copying: {len(report.leads)}. {remark}")
    for lead in report.leads[:MOST_LINES]:
        who = shorten(", ".join(map(report.links.name, lead.students)), 200)
        print(printable(f"  {lead.kind} ({who}). {lead.evidence.splitlines()[0]}"))


def _print_class(report: Report) -> None:
    """The due date, and how many are missing, exempt or late."""
    enrolled, deadline = report.class_list, report.deadline
    if deadline.due:
        print(deadline.headline, *deadline.remarks)
    if enrolled.missing or enrolled.late or enrolled.exempt:
        counts = f"Handed in nothing: {len(enrolled.missing)}. Late: {len(enrolled.late)}."
        exempt = f" Excused or not assigned: {len(enrolled.exempt)}." if enrolled.exempt else ""
        print(f"{counts}{exempt} The report names them.")
    if deadline.penalties:
        print(f"Late penalties: {len(deadline.penalties)}. {BEFORE_PENALTIES}")
