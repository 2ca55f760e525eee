"""One look for every figure. The colours are Okabe and Ito's, and never the only cue."""

from typing import Any

import numpy as np

from helpers.reference.scalers import SCALER_NAMES

BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#222222", "#767676", "#DDDDDD"
PALE_BLUE, PALE_ORANGE = "#CCE3F0", "#FAECCC"
DPI = 120
CIRCLE = np.array([f(np.linspace(0, 2 * np.pi, 240)) for f in (np.cos, np.sin)])

CLASSES: tuple[dict[str, Any], ...] = (
    {"color": BLUE, "marker": "o", "linestyle": "", "label": "class 0"},
    {"color": ORANGE, "marker": "^", "linestyle": "", "label": "class 1"},
)
FEATURES: tuple[dict[str, Any], ...] = (
    {"color": BLUE, "linestyle": "-", "label": "feature 1"},
    {"color": ORANGE, "linestyle": "--", "label": "feature 2"},
    {"color": GREEN, "linestyle": ":", "label": "feature 3"},
)
SCALER_LABELS = {"none": "no scaling"} | {kind: name.removesuffix("Scaler") for kind, name in SCALER_NAMES.items()}

RC: Any = {
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "figure.facecolor": "white",
}
