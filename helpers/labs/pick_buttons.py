"""The live buttons with which a learner picks a prediction."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from helpers.labs.asleep import RESTARTED, SHUT_DOWN, with_wake_note
from helpers.labs.stills import widget_view
from helpers.learner.picks import next_step

UNPICKED = "scaling-unpicked"
# In JupyterLab, the fold two cells below stays shut while buttons that work are waiting for a pick.
WAITING = f".jp-Cell:has(.scaling-widgets:not({RESTARTED}) > .{UNPICKED})"
# A narrow window moves the sign of a shutdown out of the notebook, so the whole page is searched.
# As in `asleep`, a rule with :has() only sets variables.
STYLE = f"""
.scaling-pick .widget-toggle-button {{ width: 4.5em; height: 2.4em; font-size: 15px; }}
.scaling-pick .widget-toggle-button.mod-active {{
    background: #0072B2; color: white; font-weight: bold;
}}
.scaling-pick-status p {{ margin: 0; line-height: 1.5; font-size: 14px; }}
body:not({SHUT_DOWN}) {{
    --scaling-if-awake: none; --scaling-awake-note: " (opens once you have picked a letter above)";
}}
{WAITING} + .jp-CodeCell + .jp-MarkdownCell {{
    --scaling-if-shut: var(--scaling-if-awake); --scaling-shut-note: var(--scaling-awake-note);
}}
.jp-MarkdownCell details > summary {{ pointer-events: var(--scaling-if-shut, auto); }}
.jp-MarkdownCell details > summary::after {{ content: var(--scaling-shut-note, none); }}
.jp-MarkdownCell details > :not(summary) {{ display: var(--scaling-if-shut, revert); }}
"""


def pick_buttons(
    letters: str, picked: str | None, on_pick: Callable[[str], None]
) -> dict[str, Any]:
    """The MIME bundle of a button for each letter. `on_pick` gets the letter at each change."""
    buttons = ipywidgets.ToggleButtons(options=list(letters), value=picked)
    status = ipywidgets.HTML()

    def show_status() -> None:
        status.value = f'<p role="status">{next_step(letters, buttons.value)}</p>'
        (status.remove_class if buttons.value else status.add_class)(UNPICKED)

    def pick(change: dict[str, Any]) -> None:
        on_pick(change["new"])
        show_status()

    show_status()
    buttons.observe(pick, "value")
    parts = [buttons.add_class("scaling-pick"), status.add_class("scaling-pick-status")]
    return widget_view(with_wake_note(parts, "buttons", STYLE))
