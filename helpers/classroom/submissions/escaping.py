"""Keep what a student wrote or printed as text and pictures. Formgrader would run any HTML in it."""

import re
from collections.abc import Iterator
from typing import Any

from helpers.checking.display import as_html, as_text
from helpers.checking.verdict import METADATA_KEY, verdicts_in

PICTURES = ("image/png", "image/jpeg", "image/gif")
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
TAG_START = re.compile(r"<(?=[A-Za-z/!?])")
CODE_OR_MATH = re.compile(r"(`+[^`]+`+|\$+[^$]+\$+)")
ODD_LINK = re.compile(r"\](?=\((?!https?://|attachment:|data:image/(?:png|jpeg|gif);|#)|:(?! *https?://))")


def text(value: Any) -> str:
    """`value` as a string that UTF-8 can hold."""
    return str(value).encode(errors="replace").decode()


def markdown(source: str) -> str:
    # Either change stops a tag, so a wrong guess at where code or mathematics ends spoils only the looks.
    parts = CODE_OR_MATH.split(source)
    parts[0::2] = (ODD_LINK.sub("]&#8288;", TAG_START.sub("&lt;", part)) for part in parts[0::2])
    parts[1::2] = (ODD_LINK.sub("] ", TAG_START.sub("< ", part)) for part in parts[1::2])
    return "".join(parts)


def _pictures(bundle: Any) -> dict[str, str]:
    found = bundle if isinstance(bundle, dict) else {}
    data = {kind: found[kind] for kind in PICTURES if kind in found}
    joined = {kind: "".join(map(str, value)) if isinstance(value, list) else str(value) for kind, value in data.items()}
    return {kind: value for kind, value in joined.items() if BASE64.fullmatch(value)}


def attachments(found: Any) -> dict[str, dict[str, str]]:
    items = found.items() if isinstance(found, dict) else ()
    return {text(name): kept for name, bundle in items if (kept := _pictures(bundle))}


def outputs(reply: dict[str, Any], count: int, secret: str) -> Iterator[dict[str, Any]]:
    """A session's reply as notebook outputs, without `secret`. A malformed reply raises."""

    def clean(value: Any) -> str:
        return text(value).replace(secret, "[hidden]") if secret else text(value)

    for output in reply["outputs"]:
        if output["output_type"] == "stream":
            yield {"output_type": "stream", "name": "stdout", "text": clean(output["text"])}
        elif output["verdict"]:
            stored = {key: value and clean(value) for key, value in output["verdict"].items()}
            stored["details"] = {clean(k): clean(v) for k, v in output["verdict"]["details"].items()}
            stored["fresh"] = bool(stored["fresh"])
            for verdict in verdicts_in([{"metadata": {METADATA_KEY: stored}}]):
                data = {"text/html": as_html(verdict), "text/plain": as_text(verdict)}
                yield {"output_type": "display_data", "data": data, "metadata": verdict.as_metadata()}
        else:
            data = {"text/plain": clean(output["data"]["text/plain"]) or " ", **_pictures(output["data"])}
            shown = {"output_type": "display_data", "data": data, "metadata": {}}
            is_result = output["output_type"] == "execute_result"
            yield {**shown, "output_type": "execute_result", "execution_count": count} if is_result else shown
    if raised := reply["error"]:
        yield error(clean(raised["ename"]), clean(raised["evalue"]), [*map(clean, raised["traceback"])])


def error(name: str, message: str, traceback: list[str] | None = None) -> dict[str, Any]:
    lines = traceback or [f"{name}: {message}"]
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}
