"""The course's mathematics: small pure functions, a module for each topic."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
