"""Labs and questions that work in a browser with no kernel, for the website and the slides.

A page needs `script()` and `stylesheet()` once. `player.lab_player` gives a lab's HTML, from the
frames of `frames.draw_ahead`. `questions` gives the HTML of a prediction or a question.
"""

from pathlib import Path

STATIC = Path(__file__).with_name("static")


def script() -> str:
    """The JavaScript of all the widgets. It may stand anywhere in the page."""
    return "\n".join(path.read_text("utf-8") for path in sorted(STATIC.glob("*.js")))


def stylesheet() -> str:
    """The CSS of all the widgets. Sizes follow the font, and `--live-accent` sets the colour."""
    return (STATIC / "live.css").read_text("utf-8")
