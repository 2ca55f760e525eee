"""The verdict on a typed answer to a question."""

from helpers.asking.reading import Response, Unreadable, as_text, read
from helpers.authoring import Draw
from helpers.checking import Status, Verdict

# The kinds of a verdict's cause.
RECORDED, UNREADABLE, MISCONCEPTION = "recorded", "unreadable answer", "misconception"


def receipt(question_id: str, draw: Draw, text: str) -> tuple[Verdict, Response | None]:
    """The answer as it is read, with a verdict that passes any readable one and ignores the key."""
    if not text:
        return Verdict(question_id, Status.NOT_ATTEMPTED, "There is no answer yet."), None
    try:
        response = read(text, draw)
    except Unreadable as error:
        why = f"The answer cannot be read. {error}"
        return Verdict(question_id, Status.WRONG, why, diagnosis=why, cause_kind=UNREADABLE), None
    summary = f"Your answer {as_text(response)} is recorded."
    return Verdict(question_id, Status.RIGHT, summary, cause_kind=RECORDED), response


def mark(question_id: str, draw: Draw, response: Response) -> Verdict:
    """Right or wrong, with the misconception behind a known wrong answer."""
    summary = f"You answered {as_text(response)}."
    if draw.is_right(response):
        return Verdict(question_id, Status.RIGHT, summary)
    if not (tempting := draw.tempted_by(response)):
        return Verdict(question_id, Status.WRONG, summary)
    belief = tempting.misconception.belief
    diagnosis = f"The answer follows from the false belief “{belief}”"
    return Verdict(
        question_id, Status.WRONG, summary, {}, belief, diagnosis, cause_kind=MISCONCEPTION
    )
