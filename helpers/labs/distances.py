"""The labs of 03_distances."""

import html
from collections.abc import Iterator
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.cluster import KMeans
from sklearn.neighbors import KNeighborsClassifier

from helpers.authoring import Lab, Slider
from helpers.data import make_t1
from helpers.labs.regions import Regions
from helpers.labs.style import BLUE, CIRCLE, CLASSES, GREEN, GREY, INK, PALE, PURPLE, RED
from helpers.reference import Array, distances

FACTORS = [1, 1.5, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300]


def _as_offsets(construction: Any) -> tuple[Array, Array]:
    """A construction as its labels, in words, and its points' offsets from the query."""
    X, y, query = construction
    offsets = np.asarray(X, dtype=float) - np.asarray(query, dtype=float)
    if offsets.shape != (len(y), 2) or not np.isfinite(offsets).all():
        raise ValueError("X needs two finite numbers for each label")
    if len(set(y)) > len(CLASSES):
        raise ValueError(f"the picture has room for {len(CLASSES)} different labels")
    return np.array([f"class {label}" for label in y]), offsets


class Flip(Lab):
    alt = (
        "A query and training points of two classes, before and after the second feature is divided. "
        "An outline round the query reaches just to its nearest neighbour."
    )
    size = (7.2, 3.5)
    sliders = {"divisor": Slider("divide feature 2 by", [1, 2, 3, 5, 7, 9, 10, 11, 15, 20, 30, 50, 51, 70, 100], 1)}
    solution_settings = {"divisor": 15}

    def stage(self, figure: Figure) -> None:
        self.labels, self.markers = self.own_or(distances.knn_flip, _as_offsets, 100.0)
        self.classes = np.unique(self.labels)
        width, height = np.abs(self.markers).max(axis=0)
        reach = self.reach = 1.8 * (distances.distances(self.markers, 0).min() or 1)
        raw, scaled = figure.subplots(1, 2)
        raw.set(
            title="in the original units",
            xlabel="feature 1, from the query",
            ylabel="feature 2, from the query",
        )
        raw.set(
            xlim=np.array([-1, 1]) * max(reach, 1.2 * width),
            ylim=np.array([-1, 1]) * max(reach, 1.3 * height),
        )
        scaled.set(title="as the model sees it", xlabel="feature 1", ylabel="feature 2 / divisor", aspect="equal")
        scaled.set(xlim=(-reach, reach), ylim=(-reach, reach))
        self.outlines = [self.line(axes, color=GREY, linestyle="--", label="equally near") for axes in (raw, scaled)]
        styles = [
            style | {"label": name.replace("$", r"\$")} for style, name in zip(CLASSES, self.classes, strict=False)
        ]
        self.marks = [[self.line(axes, **style, markersize=9) for style in styles] for axes in (raw, scaled)]
        for axes in (raw, scaled):
            self.line(axes, color=INK, marker="x", linestyle="", label="query").set_data([0], [0])
        self.beyond = self.moving(scaled.text(0, 0.88 * reach, "", color=GREY, ha="center"))
        figure.legend(handles=list(raw.lines), loc="outside lower center", ncols=4)

    def update(self, divisor: float) -> str:
        b = np.array([1.0, divisor])
        gaps = distances.distances(self.markers, 0, b)
        for ring, marks, stretch in zip(self.outlines, self.marks, (b, np.ones(2)), strict=True):
            ring.set_data(*(gaps.min() * CIRCLE * stretch[:, None]))
            for name, mark in zip(self.classes, marks, strict=True):
                mark.set_data(*(self.markers[self.labels == name] / b * stretch).T)
        hidden = (np.abs(self.markers / b) > self.reach).any(axis=1).sum()
        self.beyond.set_text(f"{hidden} out of view" if hidden else "")
        nearest = {html.escape(name): gaps[self.labels == name].min() for name in self.classes}
        # As strict as the check on knn_flip, so that a passing answer is never called a tie.
        winners = [name for name, gap in nearest.items() if np.isclose(gap, gaps.min(), rtol=1e-12, atol=0)]
        outcome = f"predicts {winners[0]}" if len(winners) == 1 else "has a tie"
        digits = 3 if outcome == "has a tie" or len({f"{gap:.3g}" for gap in nearest.values()}) == len(nearest) else 13
        readings = ", to ".join(f"{name}: {gap:.{digits}g}" for name, gap in nearest.items())
        return f"Distance to {readings}. The model <b>{outcome}</b>."


DRAWS = [make_t1(2000, random_state=seed) for seed in range(5)]
X_T1, Y_T1 = DRAWS[0]
TRAIN, TEST = slice(1000), slice(1000, None)


@cache
def _accuracy(factor: float) -> float:
    stretched = ((X * [1, 1, factor], y) for X, y in DRAWS)
    return float(np.mean([distances.knn_accuracy(X[TRAIN], y[TRAIN], X[TEST], y[TEST]) for X, y in stretched]))


@cache
def _predicted_slice(factor: float) -> Array:
    first, third = np.meshgrid(np.linspace(-2.5, 2.5, 24), np.linspace(-2.5, 2.5, 72))
    grid = np.column_stack([first.ravel(), np.zeros(first.size), factor * third.ravel()])
    model = KNeighborsClassifier(distances.NEIGHBOURS).fit(X_T1[TRAIN] * [1, 1, factor], Y_T1[TRAIN])
    return model.predict_proba(grid)[:, 1].reshape(first.shape)


class Swamping(Lab):
    alt = (
        "Left: the regions where 15-NN predicts each class. Right: its test accuracy against the factor on feature "
        "3, as far as you have moved the slider."
    )
    size = (7.2, 3.4)
    sliders = {"factor": Slider("multiply feature 3 by", FACTORS, 1)}
    solution_settings = {"factor": 100}

    def stage(self, figure: Figure) -> None:
        plane, curve = figure.subplots(1, 2)
        plane.set(
            title="predictions where feature 2 is 0",
            xlabel="feature 1",
            ylabel="feature 3, before multiplying",
        )
        self.regions = Regions(self, plane, reach=2.5)
        self.trail = self.line(curve, color=RED, marker=".", label="accuracy")
        curve.axhline(0.5, color=GREY, linestyle=":", label="coin toss")
        curve.set(
            xscale="log", xlim=(0.8, 380), ylim=(0.48, 0.78), xlabel="factor on feature 3", ylabel="test accuracy"
        )
        curve.set_xticks([1, 10, 100], ["1", "10", "100"])
        figure.legend(handles=[*self.regions.key, *curve.lines], loc="outside lower center", ncols=4)
        self.marker = self.line(curve, color=INK, marker="o")

    def work_ahead(self) -> Iterator[object]:
        return (work(factor) for factor in FACTORS for work in (_predicted_slice, _accuracy))

    def update(self, factor: float) -> str:
        accuracy = _accuracy(factor)
        self.regions.show(_predicted_slice(factor))
        self.marker.set_data([factor], [accuracy])
        seen = [*compress(FACTORS, self.travelled("factor", factor))]
        self.trail.set_data(seen, [*map(_accuracy, seen)])
        share = distances.distance_shares(X_T1[TRAIN] * [1, 1, factor])[2]
        return (
            f"Feature 3 supplies <b>{share:.3%}</b> of the squared distance. "
            f"Test accuracy, as the mean of {len(DRAWS)} data sets: <b>{accuracy:.3f}</b>."
        )


GROUP = np.arange(160) % 2
BLOBS = np.random.default_rng(0).normal(0, [0.3, 1.0], (len(GROUP), 2)) + np.outer(2 * GROUP - 1, [1.2, 0])


@cache
def _clusters(factor: float) -> Array:
    found = KMeans(2, n_init=4, random_state=0).fit_predict(BLOBS * [1, factor])
    return found if np.mean(found == GROUP) >= 0.5 else 1 - found


class Clusters(Lab):
    alt = (
        "Two groups of points side by side. Left: the clusters that k-means finds. Right: the points that an RBF "
        "kernel finds similar to one point."
    )
    size = (7.2, 3.4)
    sliders = {"factor": Slider("multiply feature 2 by", [0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.3, 2, 3, 5, 10], 1)}
    solution_settings = {"factor": 3}
    query = np.array([-1.2, 0.0])

    def stage(self, figure: Figure) -> None:
        self.clusters = {factor: _clusters(factor) for factor in self.sliders["factor"].stops}
        means, kernel = figure.subplots(1, 2, sharex=True, sharey=True)
        means.set(title="k-means", xlim=(-2.6, 2.6), ylim=(-3.6, 3.6), ylabel="feature 2, before multiplying")
        means.set_xlabel("feature 1")
        kernel.set(title="RBF kernel: who is like the ×?", xlabel="feature 1")
        self.members = [
            self.line(means, color=colour, marker=marker, markersize=4, linestyle="", label=f"cluster {number}")
            for number, (colour, marker) in enumerate([(GREEN, "s"), (PURPLE, "v")], 1)
        ]
        kernel.plot(*BLOBS.T, ".", color=PALE)
        self.similar = self.line(
            kernel, color=BLUE, marker="o", markersize=4, linestyle="", label="similarity over 0.5"
        )
        self.ring = self.line(kernel, color=GREY, linestyle="--")
        self.line(kernel, color=INK, marker="x", markersize=10, markeredgewidth=2).set_data(*self.query[:, None])
        figure.legend(handles=[*self.members, self.similar], loc="outside lower center", ncols=3)

    def update(self, factor: float) -> str:
        found, stretch = self.clusters[factor], np.array([1, factor])
        for index, members in enumerate(self.members):
            members.set_data(*BLOBS[found == index].T)
        similar = distances.rbf_kernel(BLOBS * stretch, self.query * stretch, gamma=1) > 0.5
        self.similar.set_data(*BLOBS[similar].T)
        self.ring.set_data(*(self.query + np.sqrt(np.log(2)) * CIRCLE.T / stretch).T)
        return (
            f"k-means puts <b>{np.mean(found == GROUP):.0%}</b> of the points with their own group (50% is chance). "
            f"The kernel finds <b>{similar.sum()}</b> of {len(BLOBS)} points similar to the ×."
        )
