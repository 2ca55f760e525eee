"""What a student saw at home, as far as their saved outputs tell. It only ever raises a flag."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

from helpers.checking.display import LOOKS
from helpers.checking.verdict import Status, verdicts_in

STATUS_OF_SIGN = {sign: status for status, (sign, _, _) in LOOKS.items()}
VERDICT = re.compile(rf"([{''.join(STATUS_OF_SIGN)}]) (\w+): ")
QUESTION = re.compile(r"""show_question\(\s*["'](\w{1,100})""")


def passed_checks(cells: Sequence[Any]) -> list[str]:
    """The exercises whose lowest saved verdict is a pass. Some editors keep only its text."""
    latest = {}
    for output in (output for cell in cells for output in _outputs(cell)):
        if written := VERDICT.match(_text(output)):
            latest[written[2]] = STATUS_OF_SIGN[written[1]]
        latest |= {str(verdict.exercise): verdict.status for verdict in verdicts_in([output])}
    return [key for key in latest if latest[key] is Status.RIGHT and key.isidentifier()]


def shown_questions(cells: Sequence[Any]) -> dict[str, str]:
    """By concept question, a digest of the draw that was last shown."""
    shown = {}
    for cell in cells:
        asked = QUESTION.match("".join(cell.get("source") or ""))
        if asked and (text := _text(next(_outputs(cell), None))):
            shown[asked[1]] = digest(text)
    return shown


def digest(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def _outputs(cell: Any) -> Iterator[Any]:
    return iter(cell["outputs"] if isinstance(cell.get("outputs"), list) else ())


def _text(output: Any) -> str:
    try:
        return "".join(output["data"]["text/plain"])
    except (KeyError, TypeError):
        return ""
