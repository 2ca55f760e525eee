"""A classifier's predictions over a square, as two shaded regions."""

import numpy as np
from contourpy import FillType, contour_generator
from matplotlib.axes import Axes
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from helpers.authoring import Lab
from helpers.labs.style import ORANGE, PALE_BLUE
from helpers.reference import Array


class Regions:
    """Dark on pale, so that they differ in grey too. One outline redraws far faster than an image."""

    def __init__(self, lab: Lab, axes: Axes, reach: float) -> None:
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), facecolor=PALE_BLUE)
        self.key = [Patch(color=PALE_BLUE, label="class 0"), Patch(color=ORANGE, label="class 1")]
        self._reach = reach
        self._region = lab.moving(PathPatch(Path(np.zeros((1, 2))), color=ORANGE, linewidth=0))
        axes.add_artist(self._region)

    def show(self, share_of_class_1: Array) -> None:
        y, x = (np.linspace(-self._reach, self._reach, count) for count in share_of_class_1.shape)
        corners, codes = contour_generator(x, y, share_of_class_1, fill_type=FillType.OuterCode).filled(0.5, 2)[:2]
        self._region.set_path(Path.make_compound_path(*map(Path, corners, codes)))  # type: ignore[arg-type]
