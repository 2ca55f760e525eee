"""A Jupyter server extension: a notebook opens with its passes, ticks and picks, ready for Run All."""

import inspect
from contextlib import suppress
from pathlib import Path
from typing import Any

from helpers.course import Cell
from helpers.learner.checklist import CHECKLIST_KEY, read_ticks, record_tick, still_checklist
from helpers.learner.passes import record_saved_verdicts
from helpers.learner.picks import PICK_KEY, read_pick, record_pick, still_pick
from helpers.learner.run_all import tag_cells

# A notebook with odd metadata must still open and save.
MALFORMED = (AttributeError, KeyError, TypeError, ValueError)
# A MIME bundle and its metadata.
Output = tuple[dict[str, Any], dict[str, Any]]


def prepare(cells: list[Cell], path: Path) -> None:
    """Change the copy of a notebook that goes to the browser. Other notebooks than a learner's are left alone."""
    is_released = any("checksum" in cell["metadata"].get("nbgrader", {}) for cell in cells)
    if is_released and any("from helpers import" in cell["source"] for cell in cells):
        tag_cells(cells)
        record_saved_verdicts(path)
    settle_widgets(cells, path.parent)


def settle_widgets(cells: list[Cell], folder: Path) -> None:
    """Replace tick boxes and pick buttons, which die with the kernel, by text with their state.

    The record has the latest state. What a notebook brings from another folder is added to it.
    """
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        for key, settle in ((CHECKLIST_KEY, _settled_checklist), (PICK_KEY, _settled_pick)):
            if shown := output.get("metadata", {}).get(key):
                output["data"], output["metadata"] = settle(shown, folder)


def _settled_checklist(shown: dict[str, Any], folder: Path) -> Output:
    ticks = read_ticks(folder, shown["question"], dict(shown["ticks"]))
    for point in filter(ticks.get, ticks):
        record_tick(folder, shown["question"], point, True)
    return still_checklist(shown["question"], ticks)


def _settled_pick(shown: dict[str, Any], folder: Path) -> Output:
    name, letters = shown["name"], shown["letters"]
    picked = read_pick(folder, name, letters) or shown["picked"]
    if picked in list(letters):
        record_pick(folder, name, picked)
    return still_pick(name, letters, picked)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    manager = server.contents_manager
    root, get = Path(manager.root_dir), manager.get

    def before_saving(model: dict[str, Any], path: str, **_: Any) -> None:
        if model.get("type") == "notebook":
            with suppress(*MALFORMED):
                settle_widgets(model["content"]["cells"], (root / path.strip("/")).parent)

    def opened(model: dict[str, Any]) -> dict[str, Any]:
        if model.get("type") == "notebook" and model.get("content"):
            with suppress(*MALFORMED):
                prepare(model["content"]["cells"], root / model["path"])
        return model

    async def get_async(*args: Any, **options: Any) -> dict[str, Any]:
        return opened(await get(*args, **options))

    def get_sync(*args: Any, **options: Any) -> dict[str, Any]:
        return opened(get(*args, **options))

    manager.register_pre_save_hook(before_saving)
    # The server has hooks for saving, and none for opening.
    manager.get = get_async if inspect.iscoroutinefunction(get) else get_sync
