"""The lab of 09_real_data."""

from collections.abc import Iterator
from functools import cache
from itertools import product, starmap
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from helpers.authoring import Lab, Slider
from helpers.data import REAL_DATA_SETS, load_real
from helpers.labs.style import BLUE, GREY, INK, PALE_ORANGE, SCALER_LABELS
from helpers.reference import Array, comparison

N_FOLDS = 5
KINDS = list(SCALER_LABELS)
MODELS = comparison.model_choices()
_load = cache(load_real)


@cache
def _folds(data_set: str, kind: str) -> list[tuple[Any, ...]]:
    """Each fold's training and test rows, scaled by its training rows as in a pipeline, but once for all the models."""
    X, y = _load(data_set)
    scaler = comparison.scaler_choices()[kind]
    folds = []
    for train, test in StratifiedKFold(N_FOLDS, shuffle=True, random_state=0).split(X, y):
        Z = X if kind == "none" else scaler.fit(X[train]).transform(X)
        folds.append((Z[train], y[train], Z[test], y[test]))
    return folds


@cache
def _score(data_set: str, model: str, kind: str, fold: int) -> float:
    Z, y, Z_test, y_test = _folds(data_set, kind)[fold]
    return float(np.mean(clone(MODELS[model]).fit(Z, y).predict(Z_test) == y_test))


def _scores(data_set: str, model: str, kind: str) -> Array:
    return np.array([_score(data_set, model, kind, fold) for fold in range(N_FOLDS)])


class Contest(Lab):
    alt = (
        "Left: a model's accuracy on each of five folds, with no scaling and under the four scalers. "
        "Right: the chosen scaler's lead over no scaling, fold by fold."
    )
    size = (7.2, 3.3)
    sliders = {
        "data_set": Slider("data set", REAL_DATA_SETS, "breast_cancer", lambda name: name.replace("breast_", "")),
        "model": Slider("model", list(MODELS), "15-NN", str),
        "kind": Slider("scaler", KINDS[1:], "standard", SCALER_LABELS.__getitem__),
    }
    solution_settings = {"data_set": "wine"}

    def stage(self, figure: Figure) -> None:
        every, lead = figure.subplots(1, 2, width_ratios=[3, 2])
        every.set(xlim=(0.55, 1.01), ylim=(4.5, -0.5), xlabel="accuracy")
        every.set_yticks(range(len(KINDS)), SCALER_LABELS.values())
        lead.set_yscale("symlog", linthresh=3)
        lead.set(xlim=(0.5, N_FOLDS + 0.5), ylim=(-50, 50), xlabel="fold", ylabel="lead over no scaling, in points")
        lead.set_xticks(range(1, N_FOLDS + 1))
        lead.set_yticks([-30, -10, -3, 0, 3, 10, 30], ["−30", "−10", "−3", "0", "+3", "+10", "+30"])
        lead.axhline(0, color=GREY, linewidth=0.8)
        self.chosen = self.area(every, color=PALE_ORANGE)
        self.folds = self.line(every, color=BLUE, marker="o", markersize=4, linestyle="", label="one fold")
        self.means = self.line(every, color=INK, marker="|", markersize=20, linestyle="", label="mean")
        self.leads = self.line(lead, color=BLUE, marker="o", linestyle="")
        figure.legend(loc="outside lower center", ncols=2, markerscale=0.8)

    def work_ahead(self) -> Iterator[object]:
        # The largest first, since the others are quick enough to fit when they are asked for.
        return starmap(_score, product(reversed(REAL_DATA_SETS), MODELS, KINDS, range(N_FOLDS)))

    def update(self, data_set: str, model: str, kind: str) -> str:
        scores, row = {each: _scores(data_set, model, each) for each in KINDS}, KINDS.index(kind)
        table = np.array(list(scores.values()))
        self.chosen.set_xy([(0, row - 0.45), (2, row - 0.45), (2, row + 0.45), (0, row + 0.45)])
        self.folds.set_data(table.ravel(), np.add.outer(range(len(KINDS)), np.linspace(-0.2, 0.2, N_FOLDS)).ravel())
        self.means.set_data(table.mean(axis=1), range(len(KINDS)))
        lead = 100 * (scores[kind] - scores["none"])
        self.leads.set_data(range(1, N_FOLDS + 1), lead)
        return (
            f"No scaling {scores['none'].mean():.3f}, {SCALER_LABELS[kind]} {scores[kind].mean():.3f}. "
            f"The lead is {lead.mean():+z.1f} ± {lead.std():.1f} points: "
            f"<b>{comparison.in_words(scores[kind], scores['none'])}</b>."
        )
