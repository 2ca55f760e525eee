"""The lab of 04_penalties."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure

from helpers.authoring import Lab, Slider
from helpers.data import make_t1_regression
from helpers.labs.style import FEATURES, GREY
from helpers.reference import Array, penalties

X, Y = make_t1_regression(200, random_state=0)
DIVISORS = [0.1, 0.2, 0.5, 1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100]
# Each strength is a pair of alphas, ridge's and lasso's: lasso's loss is a mean, and ridge's a sum.
STRENGTHS = {"weak": (1.0, 0.01), "medium": (5.0, 0.03), "strong": (25.0, 0.1)}
MODELS = ("least squares", "ridge", "lasso")


@cache
def _paths(strength: str) -> Array:
    """Coefficients in the original units, by model, feature and divisor."""
    ridge_alpha, lasso_alpha = STRENGTHS[strength]
    fits = []
    for divisor in DIVISORS:
        b = np.array([divisor, 1, 1])
        ridges = [penalties.ridge(X / b, Y, alpha)[0] for alpha in (0, ridge_alpha)]
        fits.append(np.array([*ridges, penalties.lasso(X / b, Y, lasso_alpha)]) / b)
    return np.stack(fits, axis=-1)


class Paths(Lab):
    alt = (
        "Three coefficients against the divisor of feature 1, for least squares, ridge and lasso, as far as you have "
        "moved the slider."
    )
    size = (7.2, 3.3)
    sliders = {
        "divisor": Slider("divide feature 1 by", DIVISORS, 1),
        "strength": Slider("penalty", list(STRENGTHS), "medium", str),
    }
    solution_settings = {"divisor": 100}

    def stage(self, figure: Figure) -> None:
        panels = figure.subplots(1, 3, sharey=True)
        panels[0].set_ylabel("coefficient, in original units")
        for axes, model in zip(panels, MODELS, strict=True):
            axes.set(title=model, xscale="log", xlim=(0.08, 130), ylim=(-0.7, 1), xlabel="divisor of feature 1")
            axes.set_xticks([0.1, 1, 10, 100], ["0.1", "1", "10", "100"])
            axes.axhline(0, color=GREY, linewidth=0.5)
        self.curves = [
            [
                self.line(axes, **style, linewidth=2, marker=marker)
                for style, marker in zip(FEATURES, "osD", strict=True)
            ]
            for axes in panels
        ]
        figure.legend(handles=self.curves[0], loc="outside lower center", ncols=3)

    def update(self, divisor: float, strength: str) -> str:
        paths = _paths(strength)
        now = paths[:, :, DIVISORS.index(divisor)]
        seen = self.travelled("divisor", divisor)
        for curves, model_paths in zip(self.curves, paths, strict=True):
            for curve, path in zip(curves, model_paths, strict=True):
                curve.set_data(np.array(DIVISORS)[seen], path[seen])
                curve.set_markevery([-1 if divisor > 1 else 0])
        readings = ", ".join(f"{model} <b>{coef[0]:z.3f}</b>" for model, coef in zip(MODELS, now, strict=True))
        return f"Feature 1's coefficient: {readings}." + (" Lasso has dropped it." if now[2, 0] == 0 else "")
