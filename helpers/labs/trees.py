"""The labs of 06_trees."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeClassifier

from helpers.authoring import Lab, Slider, steps
from helpers.data import make_t1
from helpers.labs.style import BLUE, CLASSES, INK, PALE, RED
from helpers.reference import Array, scalers, shape, trees

X = np.array([1.0, 1.4, 2.0, 8.0, 9.0, 10.0])
Y = np.array([0, 0, 0, 1, 1, 1])
LOW, HIGH = X[Y == 0].max(), X[Y == 1].min()
GAP = np.linspace(LOW, HIGH, 600)


def _band(left: float, right: float) -> list[tuple[float, float]]:
    return [(left, 0), (right, 0), (right, 1), (left, 1)]


class Threshold(Lab):
    alt = (
        "Six training values of two classes with a gap between them, before and after an increasing map, with each "
        "tree's threshold and a new point."
    )
    size = (7.2, 3.3)
    sliders = {
        "power": Slider("power p", steps(-1, 3, 0.25), 1.0),
        "new": Slider("new point", steps(1.25, 9.75, 0.5), 4.25),
    }
    solution_settings = {"power": 0.0}

    def stage(self, figure: Figure) -> None:
        panels = figure.subplots(2)
        panels[0].set(xlim=(0.7, 10.3), xlabel="first tree: x")
        panels[1].set(xlim=(-1 / 30, 31 / 30), xlabel="second tree: x after the power transform, min-max scaled")
        for axes in panels:
            axes.set(ylim=(0, 1), yticks=[])
            axes.spines["left"].set_visible(False)
        self.gaps = [self.area(axes, color=PALE, label="gap") for axes in panels]
        self.strips = [self.area(axes, facecolor="white", edgecolor=RED, hatch="////") for axes in panels]
        self.thresholds = [self.line(axes, color=INK, linestyle="--", label="threshold") for axes in panels]
        self.markers = [[self.line(axes, **style) for style in CLASSES] for axes in panels]
        self.new = [
            self.line(axes, color=INK, marker="X", markersize=9, linestyle="", label="new point") for axes in panels
        ]
        key = [*self.markers[0], self.new[0], self.thresholds[0], self.gaps[0]]
        figure.legend(handles=key, loc="outside lower center", ncols=5, columnspacing=1, handletextpad=0.4)

    def update(self, power: float, new: float) -> str:
        def bend(x: Array) -> Array:
            return scalers.scale(shape.power_transform(X, power), shape.power_transform(x, power), kind="minmax")

        disputed = GAP[trees.goes_left(GAP, LOW, HIGH) != trees.goes_left(GAP, LOW, HIGH, bend)]
        classes = []
        transforms: list[trees.Transform] = [np.asarray, bend]
        for row, transform in enumerate(transforms):
            threshold = trees.best_split(transform(X), Y)
            self.gaps[row].set_xy(_band(*transform(GAP[[0, -1]])))
            self.strips[row].set_xy(_band(*transform(disputed[[0, -1]])) if len(disputed) else _band(0, 0))
            self.thresholds[row].set_data([threshold] * 2, [0, 1])
            for label, points in enumerate(self.markers[row]):
                points.set_data(transform(X[label == Y]), [0.3] * 3)
            position = transform(np.array([new]))
            self.new[row].set_data(position, [0.7])
            classes.append(int(position[0] > threshold))
        return (
            f"Both trees split the training values alike. For the new point, the first predicts class {classes[0]} and "
            f"the second class {classes[1]}: they <b>{'agree' if classes[0] == classes[1] else 'disagree'}</b>."
            + (" The hatched strip is where their predictions differ." if len(disputed) else "")
        )


MAPS: dict[str, trees.Transform] = {
    "3x + 5": lambda x: 3 * x + 5,
    "root": np.sqrt,
    "log": np.log,
    "cube": lambda x: x**3,
}
N_DRAWS, N_TRAIN, N_NEW = 10, 800, 20_000


@cache
def shares_changed() -> dict[str, Array]:
    """By map, for each draw, the shares of training rows and of new rows whose prediction changes."""
    tree = DecisionTreeClassifier(max_depth=5, random_state=0)
    shares = {name: np.empty((N_DRAWS, 2)) for name in MAPS}
    for seed in range(N_DRAWS):
        table, y = make_t1(N_TRAIN + N_NEW, skewed=True, random_state=seed)
        plain = tree.fit(table[:N_TRAIN], y[:N_TRAIN]).predict(table)
        for name, f in MAPS.items():
            changed = tree.fit(f(table[:N_TRAIN]), y[:N_TRAIN]).predict(f(table)) != plain
            shares[name][seed] = changed[:N_TRAIN].mean(), changed[N_TRAIN:].mean()
    return shares


class Invariance(Lab):
    alt = "For ten draws of T1, the share of a tree's predictions that a map changes, on training rows and on new rows."
    size = (7.2, 2.6)
    sliders = {"transform": Slider("map", list(MAPS), "3x + 5", str)}
    solution_settings = {"transform": "log"}

    def stage(self, figure: Figure) -> None:
        self.shares = shares_changed()
        panels = figure.subplots(1, 2, sharey=True)
        panels[0].set(title=f"{N_TRAIN} training rows", ylabel="predictions changed, %")
        panels[1].set(title=f"{N_NEW:,} new rows")
        for axes in panels:
            axes.set(xlabel="draw", xlim=(0.5, N_DRAWS + 0.5), xticks=range(1, N_DRAWS + 1), ylim=(-0.03, 0.5))
        self.dots = [self.line(axes, color=BLUE, marker="o", linestyle="") for axes in panels]

    def update(self, transform: str) -> str:
        for dots, shares in zip(self.dots, self.shares[transform].T, strict=True):
            dots.set_data(range(1, N_DRAWS + 1), 100 * shares)
        training, new = self.shares[transform].max(axis=0)
        return f"Changed in the worst draw: <b>{training:.2%}</b> of training rows, <b>{new:.2%}</b> of new rows."
