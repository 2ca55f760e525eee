"""The lab of 00_start."""

import numpy as np
from matplotlib.figure import Figure

from helpers.authoring import Lab, Slider
from helpers.labs.ruler import Ruler
from helpers.labs.style import BLUE, RED
from helpers.reference import scalers

GRAMS = np.array([150.0, 260.0, 340.0, 480.0, 700.0, 1050.0, 1900.0])
UNITS = {1: "grams", 28.35: "ounces", 453.6: "pounds", 1000: "kilograms"}
RULER_END = 2000


class Yardstick(Lab):
    alt = "Seven parcels as dots between two rulers: one in grams, and one in the unit that you choose."
    size = (7.2, 2.0)
    solution_settings = {"b": 1000}
    sliders = {"b": Slider("divide by b", [1, 3, 10, 28.35, 100, 250, 453.6, 700, 1000], 1)}

    def stage(self, figure: Figure) -> None:
        axes = figure.subplots()
        axes.set(xlim=(-60, RULER_END + 60), ylim=(0, 3.3), yticks=[], xlabel="weight in grams, x")
        axes.spines["left"].set_visible(False)
        axes.plot(GRAMS, np.full(len(GRAMS), 0.75), "s", color=BLUE, markersize=10)
        axes.axhline(1.5, color=RED, linewidth=1)
        axes.text(RULER_END / 2, 2.7, "weight in the new unit, x / b", color=RED, ha="center")
        self.ruler = Ruler(self, axes, 1.5 / 3.3, above=True)

    def update(self, b: float) -> str:
        self.ruler.show(0, b)
        lightest, heaviest = scalers.apply(GRAMS[[0, -1]], 0, b)
        return (
            f"In {UNITS.get(b, f'units of {b:g} grams')}, the lightest parcel weighs <b>{lightest:.4g}</b> and the "
            f"heaviest <b>{heaviest:.4g}</b>, which is {heaviest / lightest:.1f} times as much."
        )
