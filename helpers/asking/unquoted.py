"""Let IPython run an answer line that is not Python, such as `ask_x = B` or `ask_x = 0,05`."""

from helpers.asking.reading import as_python
from helpers.learner.passes import kernel

_names: set[str] = set()


def allow_unquoted(*names: str) -> None:
    """From here on, a line that sets one of these names gives it the line's text."""
    _names.update(names)
    if kernel() and _quote not in kernel().input_transformers_cleanup:
        kernel().input_transformers_cleanup.append(_quote)


def _quote(lines: list[str]) -> list[str]:
    return as_python("".join(lines), _names).splitlines(keepends=True)
