"""Widgets that say how to wake them once their kernel is gone."""

import ipywidgets

# The browser alone shows the note. After a restart it marks each widget; after a shutdown only the toolbar tells.
RESTARTED = ".jupyter-widgets-disconnected"
SHUT_DOWN = ':has(.jp-Notebook-ExecutionIndicator[data-status="unknown"])'
# A rule with :has() only sets variables. One that reached for descendants would have the browser
# restyle the whole notebook each time that the kernel turns busy, which doubles a slider's step.
STYLE = f"""
.scaling-widgets{RESTARTED}, .jp-NotebookPanel{SHUT_DOWN} {{
    --scaling-note: flex; --scaling-opacity: 0.5; --scaling-pointer: none;
}}
.scaling-wake-note {{ display: var(--scaling-note, none) !important; }}
.scaling-wake-note p {{ margin: 0; padding: 0.3em 0.9em; border-left: 5px solid #E69F00; line-height: 1.5; }}
.scaling-wake-note ~ .jupyter-widgets {{
    opacity: var(--scaling-opacity, 1); pointer-events: var(--scaling-pointer, auto);
}}
.scaling-widgets::before, .scaling-widgets {RESTARTED}::before {{ display: none; }}
"""


def with_wake_note(parts: list[ipywidgets.Widget], controls: str, style: str = "") -> ipywidgets.VBox:
    """Stack `parts` below a note that shows only without a kernel. `controls` is its word for them; `style` is CSS."""
    text = f"These {controls} are asleep, because Python has stopped or restarted. To wake them, choose "
    note = ipywidgets.HTMLMath(f'<style>{STYLE}{style}</style><p role="status">{text}<b>Run ▸ Run All Cells</b>.</p>')
    note.add_class("scaling-wake-note")
    return ipywidgets.VBox([note, *parts]).add_class("scaling-widgets")
