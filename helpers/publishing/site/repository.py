"""The address of the repository that hosts the course, and the Binder links that follow from it."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from helpers.course import CourseError

LONGEST_ADDRESS = 300
# No sign that means something in Markdown, HTML or a query, and no user name or password.
ADDRESS = re.compile(
    r"https://([a-z0-9][a-z0-9.-]*(?::\d+)?)((?:/\.?[\w~-][\w.~-]*)+)/?", re.ASCII | re.IGNORECASE
)


@dataclass(frozen=True)
class Repository:
    host: str
    path: str

    @classmethod
    def at(cls, address: str) -> "Repository":
        """Raises `CourseError` unless the text is a plain https address of a repository."""
        found = len(address) <= LONGEST_ADDRESS and ADDRESS.fullmatch(address)
        if found:
            repository = cls(found[1].lower().removeprefix("www."), found[2])
            if not repository.is_on_github or repository.path.count("/") == 2:
                return repository
        raise CourseError(
            "Give --repository the public address of the repository itself, in the form "
            "https://github.com/OWNER/REPOSITORY, with no user name, branch or query."
        )

    @property
    def is_on_github(self) -> bool:
        return self.host == "github.com"

    @property
    def url(self) -> str:
        return f"https://{self.host}{self.path}"

    def binder_link(self, lesson: str) -> str:
        spec = f"git/{quote(self.url, safe='')}"
        if self.is_on_github:
            spec = f"gh{self.path.removesuffix('.git')}"
        return f"https://mybinder.org/v2/{spec}/HEAD?urlpath=lab/tree/work/{lesson}/{lesson}.ipynb"
