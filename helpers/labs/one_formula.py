"""The lab of 01_one_formula."""

import numpy as np
from matplotlib.figure import Figure

from helpers.authoring import Lab, Slider, steps
from helpers.labs.style import BLUE, GREY, PALE_ORANGE, RED
from helpers.reference import scalers

MINUTES = np.array([8.0, 11.0, 12.0, 15.0, 17.0, 21.0, 26.0, 33.0, 55.0])
PRESETS = {
    name: dict(zip("ab", map(float, scalers.constants(MINUTES, kind)), strict=True))
    for kind, name in scalers.SCALER_NAMES.items()
}


def _stops(name: str, grid: list[float]) -> list[float]:
    return sorted({*grid, *(preset[name] for preset in PRESETS.values())})


class OneFormula(Lab):
    alt = "Nine journey times on a number line, and below it the same nine after subtracting a and dividing by b."
    presets = PRESETS
    sliders = {
        "a": Slider("centre a", _stops("a", steps(0, 40, 2)), 10.0, "{:.4g}".format),
        "b": Slider("scale b", _stops("b", steps(10, 60, 2)), 20.0, "{:.4g}".format),
    }

    def stage(self, figure: Figure) -> None:
        before, after = figure.subplots(2)
        before.set(xlim=(-2, 102), xlabel="before: x, in minutes")
        after.set(xlim=(-3.5, 5.8), xticks=range(-3, 6), xlabel="after: z = (x − a) / b")
        for axes in (before, after):
            axes.set(ylim=(0, 1), yticks=[])
            axes.spines["left"].set_visible(False)
        after.axvspan(0, 1, color=PALE_ORANGE, linewidth=0)
        after.axvline(0, color=RED)
        self.unit = self.area(before, color=PALE_ORANGE)
        self.centre = self.line(before, color=RED)
        self.heights = np.full(len(MINUTES), 0.5)
        self.line(before, color=BLUE, marker="o", markersize=7, markeredgecolor="white", linestyle="").set_data(
            MINUTES, self.heights
        )
        self.scaled = self.line(after, color=BLUE, marker="o", markersize=7, markeredgecolor="white", linestyle="")
        before.set_title("The shaded stretch starts at a and is b long. It becomes 0 to 1.", color=GREY)

    def update(self, a: float, b: float) -> str:
        z = scalers.apply(MINUTES, a, b)
        self.unit.set_xy([(a, 0), (a + b, 0), (a + b, 1), (a, 1)])
        self.centre.set_data([a, a], [0, 1])
        self.scaled.set_data(z, self.heights)
        preset = next((f", which is {name}" for name, values in PRESETS.items() if values == {"a": a, "b": b}), "")
        return (
            f"<b>z = (x − {a:.4g}) / {b:.4g}</b>{preset}. The longest journey: ({MINUTES[-1]:g} − {a:.4g}) / {b:.4g} "
            f"= {z[-1]:.2f}.<br>Now mean {z.mean():z.2f}, standard deviation {z.std():.2f}, minimum {z.min():z.2f}, "
            f"maximum {z.max():.2f}, median {np.median(z):z.2f}, IQR {scalers.interquartile_range(z):.2f}."
            f"<br>The gap before the longest journey is <b>{(z[-1] - z[-2]) / np.ptp(z):.0%}</b> of the whole width."
        )
