"""The labs of 05_gradients."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from helpers.authoring import Lab, Slider, steps
from helpers.data import make_t1
from helpers.labs.style import BLUE, CIRCLE, GREY, INK, SCALER_LABELS
from helpers.reference import Array, gradients, scalers

BEST = np.array([3.0, 1.0])
N_STEPS = 60
LEVELS = np.array([0.15, 0.4, 0.7, 1.0, 1.4])


def _as_path(result: Any) -> Array:
    path = np.asarray(result, dtype=float)
    if path.shape != (N_STEPS + 1, 2) or not np.isfinite(path).all():
        raise ValueError(f"the path should be finite and of shape {(N_STEPS + 1, 2)}, not {path.shape}")
    return path


class Valley(Lab):
    alt = (
        "Left: contours of the loss over intercept and slope, and the path of gradient descent. Right: the distance "
        "still to go after each step."
    )
    size = (7.2, 3.3)
    sliders = {
        "scale": Slider("spread of the feature", [0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 7, 10], 1),
        "offset": Slider("offset of the feature", steps(0, 4, 0.5), 0.0),
        "step": Slider("step size, % of limit", [10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 101, 105], 30),
    }
    solution_settings = {"scale": 3, "step": 90}

    def stage(self, figure: Figure) -> None:
        plane, progress = figure.subplots(1, 2, width_ratios=[5, 4])
        plane.set(xlim=(-1, 6.5), ylim=(-2, 4), xlabel="intercept", ylabel="slope", aspect="equal")
        progress.set(xlim=(0, N_STEPS), ylim=(1e-3, 10), yscale="log", xlabel="step", ylabel="distance left, start = 1")
        progress.set_yticks([0.001, 0.01, 0.1, 1, 10], ["0.001", "0.01", "0.1", "1", "10"])
        self.contours = self.line(plane, color=GREY, linewidth=0.7, label="equal loss")
        self.path = self.line(plane, color=BLUE, marker=".", markersize=4, linewidth=1, label="path from (0, 0)")
        self.line(plane, color=INK, marker="*", markersize=11, linestyle="", label="best fit").set_data(*BEST[:, None])
        self.distance = self.line(progress, color=BLUE)
        figure.legend(loc="outside lower center", ncols=3)

    def update(self, scale: float, offset: float, step: float) -> str:
        X = offset + scale * np.array([[-1.0], [1.0]])
        H = gradients.hessian(X)
        curvatures, directions = np.linalg.eigh(H)
        size = step / 100 * 2 / curvatures[-1]
        y = gradients.design_matrix(X) @ BEST
        path = self.own_or(gradients.gradient_descent, _as_path, X, y, size, N_STEPS)

        through_start = directions @ (CIRCLE * np.sqrt(BEST @ H @ BEST / curvatures)[:, None])
        broken = np.column_stack([through_start, [np.nan, np.nan]])
        self.contours.set_data(*(BEST[:, None] + np.hstack([level * broken for level in LEVELS])))
        self.path.set_data(*path.T)
        left = np.linalg.norm(path - BEST, axis=1) / np.linalg.norm(BEST)
        self.distance.set_data(range(N_STEPS + 1), np.maximum(left, 1e-9))

        if not np.allclose(path, gradients.gradient_descent(X, y, size, N_STEPS)):
            fault = "never moves" if np.all(path == path[0]) else "is not the one that gradient descent takes"
            outcome = f"Your path <b>{fault}</b>: its check will say more"
        elif step > 100:
            outcome = "The path <b>diverges</b>"
        elif left[-1] > 0.01:
            outcome = f"After {N_STEPS} steps, <b>{left[-1]:.0%}</b> of the way is still to go"
        else:
            outcome = f"It gets 99% of the way by step <b>{np.argmax(left <= 0.01)}</b>"
        return f"{outcome}. Condition number κ = <b>{gradients.condition_number(X):.3g}</b>."


STAGES: dict[str, tuple[list[float], float]] = {
    "as drawn": ([1, 1, 1], 0),
    "x₂ × 100": ([1, 100, 1], 0),
    "x₃ ÷ 100": ([1, 100, 0.01], 0),
    "x₁ + 50": ([1, 100, 0.01], 50),
}


def awkward_table(units: str, kind: str) -> Array:
    spreads, offset = STAGES[units]
    X = make_t1(5000, random_state=0)[0] * np.array(spreads) + [offset, 0, 0]
    return X if kind == "none" else scalers.scale(X, kind=kind)


class Conditioning(Lab):
    alt = "The four curvatures of a least-squares loss on T1, on a logarithmic axis. The gap between the ends is κ."
    size = (7.2, 1.9)
    sliders = {
        "units": Slider("changes, adding up", list(STAGES), "as drawn", str),
        "kind": Slider("scaler", list(SCALER_LABELS), "none", SCALER_LABELS.__getitem__),
    }
    solution_settings = {"units": "x₁ + 50"}

    def stage(self, figure: Figure) -> None:
        axes = figure.subplots()
        axes.set(
            xscale="log", xlim=(1e-7, 1e7), ylim=(0, 1), yticks=[], xlabel="curvature along each of the valley's axes"
        )
        axes.minorticks_off()
        axes.spines["left"].set_visible(False)
        self.span = self.line(axes, color=GREY, marker="|", markersize=12)
        self.label = self.moving(axes.text(1, 0.78, "κ", ha="center"))
        self.dots = self.line(axes, color=BLUE, marker="o", markersize=8, markeredgecolor="white", linestyle="")

    def update(self, units: str, kind: str) -> str:
        X = awkward_table(units, kind)
        curvatures = np.linalg.eigvalsh(gradients.hessian(X))
        flattest, steepest = curvatures[[0, -1]]
        self.dots.set_data(curvatures, np.linspace(0.12, 0.45, len(curvatures)))  # Equal ones stay apart.
        self.span.set_data([flattest, steepest], [0.62, 0.62])
        self.label.set_x(np.sqrt(flattest * steepest))
        spreads, offset = STAGES[units]
        kappa = gradients.condition_number(X)
        return (
            f"Before any scaler, the spreads are {', '.join(map(str, spreads))} and the first offset is {offset}."
            f"<br>Condition number κ = <b>{kappa:,.{2 if kappa < 100 else 0}f}</b>."
        )
