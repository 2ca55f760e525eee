"""Keep what a student wrote or printed as text and pictures, as formgrader would run HTML."""

import re
from typing import Any

PICTURES = ("image/png", "image/jpeg", "image/gif")
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
TAG_START = re.compile(r"<(?=[A-Za-z/!?])")
CODE_OR_MATH = re.compile(r"((?<!`)`++[^`]++`++|(?<!\$)\$++[^$]++\$++)")
ODD_LINK = re.compile(
    r"\](?=\((?!https?://|attachment:|data:image/(?:png|jpeg|gif);|#)|:(?! *https?://))"
)


def text(value: Any) -> str:
    """`value` as a string that UTF-8 can hold."""
    return str(value).encode(errors="replace").decode()


def markdown(source: str) -> str:
    """Markdown whose tags and odd links are shown as text."""
    # Either change stops a tag, so a wrong guess at where code ends spoils only the looks.
    parts = CODE_OR_MATH.split(source)
    parts[0::2] = (ODD_LINK.sub("]&#8288;", TAG_START.sub("&lt;", part)) for part in parts[0::2])
    parts[1::2] = (ODD_LINK.sub("] ", TAG_START.sub("< ", part)) for part in parts[1::2])
    return "".join(parts)


def _pictures(bundle: Any) -> dict[str, str]:
    """The well-formed pictures in a MIME bundle."""
    found = {}
    for kind in PICTURES if isinstance(bundle, dict) else ():
        value = bundle.get(kind, "")
        found[kind] = "".join(map(str, value)) if isinstance(value, list) else str(value)
    return {kind: value for kind, value in found.items() if BASE64.fullmatch(value)}


def attachments(found: Any) -> dict[str, dict[str, str]]:
    items = found.items() if isinstance(found, dict) else ()
    return {text(name): kept for name, bundle in items if (kept := _pictures(bundle))}


def output(kind: str, shown: str, pictures: dict[str, str]) -> dict[str, Any]:
    """A notebook output that holds only text and pictures."""
    if kind in ("stdout", "stderr"):
        return {"output_type": "stream", "name": kind, "text": shown}
    data = {"text/plain": shown or " ", **_pictures(pictures)}
    count = {"execution_count": None} if kind == "execute_result" else {}
    return {"output_type": kind, "data": data, "metadata": {}, **count}


def error(name: str, message: str, traceback: list[str] | None = None) -> dict[str, Any]:
    lines = traceback or [f"{name}: {message}"]
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}
