"""`scaling-course new`: write a small working item into the course folder's `content/`."""

import re
from pathlib import Path

from helpers import catalogue, content
from helpers.course import CourseError, require_course_folder
from helpers.whole_files import write_whole

TEMPLATES = Path(__file__).with_name("templates")


def new_item(kind: str, item_id: str) -> int:
    """Copy the template of this kind to content/ITEM_ID.py."""
    root = require_course_folder(Path.cwd())
    content.use_course_folder(root)
    path = Path(content.FOLDER, f"{item_id}.py")
    template = (TEMPLATES / f"{kind}.txt").read_text("utf-8")
    if fault := content.id_fault(item_id):
        raise CourseError(fault)
    if re.search(rf"(import .*|def )\b{item_id}\b", template):
        raise CourseError(
            f"The new file uses the name {item_id} for something else. Choose another id."
        )
    if path.exists():
        raise CourseError(f"{path} is already there, and was not changed. Choose another id.")
    if taken := next((item for item in catalogue.every() if item.id == item_id), None):
        raise CourseError(
            f"The id {item_id} is already taken by the {taken.kind} of that name. Choose another."
        )
    path.parent.mkdir(exist_ok=True)
    write_whole(path, template.replace("ITEM_ID", item_id))
    print(f"Wrote {path}. Edit it, and then try it with: scaling-course verify {item_id}")
    return 0
