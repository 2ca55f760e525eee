"""A Jupyter server extension: a learner's notebook opens with its passes and ticks, and is ready for Run All."""

import inspect
from contextlib import suppress
from pathlib import Path
from typing import Any

from helpers.course import Cell
from helpers.learner.checklist import CHECKLIST_KEY, read_ticks, record_tick, still_checklist
from helpers.learner.passes import record_saved_verdicts
from helpers.learner.run_all import tag_cells

# A notebook with odd metadata must still open and save.
MALFORMED = (AttributeError, KeyError, TypeError, ValueError)


def prepare(cells: list[Cell], path: Path) -> None:
    """Change the copy of a notebook that goes to the browser. Other notebooks than a learner's are left alone."""
    is_released = any("checksum" in cell["metadata"].get("nbgrader", {}) for cell in cells)
    if is_released and any("from helpers import" in cell["source"] for cell in cells):
        tag_cells(cells)
        record_saved_verdicts(path)
    settle_checklists(cells, path.parent)


def settle_checklists(cells: list[Cell], folder: Path) -> None:
    """Replace each checklist's widgets, which die with the kernel, by a still list with the latest ticks."""
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        if shown := output.get("metadata", {}).get(CHECKLIST_KEY):
            ticks = read_ticks(folder, shown["question"], dict(shown["ticks"]))
            output["data"], output["metadata"] = still_checklist(shown["question"], ticks)
            # A notebook from another folder brings ticks that this record lacks.
            for point in filter(ticks.get, ticks):
                record_tick(folder, shown["question"], point, True)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    manager = server.contents_manager
    root, get = Path(manager.root_dir), manager.get

    def before_saving(model: dict[str, Any], path: str, **_: Any) -> None:
        if model.get("type") == "notebook":
            with suppress(*MALFORMED):
                settle_checklists(model["content"]["cells"], (root / path.strip("/")).parent)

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
