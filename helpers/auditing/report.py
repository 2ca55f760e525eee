"""An audit's result, as a table, a plot and plain text."""

import html
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from helpers.auditing.flags import ADVICE
from helpers.auditing.table import listed
from helpers.labs.base import Frames, Lab
from helpers.labs.stills import WIDTH, still_output
from helpers.labs.style import BLUE, INK, SCALER_LABELS
from helpers.reference import Array, comparison

MARKS = {"clearly better": " ▲", "clearly worse": " ▼"}


@dataclass(repr=False)
class Audit:
    """`scores` maps (model, scaler) to each fold's score, and `flags` maps a warning to its columns."""

    task: str
    scores: dict[tuple[str, str], Array]
    flags: dict[str, dict[str, str]]
    notes: list[str]

    @property
    def metric(self) -> str:
        return "R²" if self.task == "regression" else "accuracy"

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(model for model, _ in self.scores))

    @property
    def table(self) -> pd.DataFrame:
        """The mean and the deviation over folds, by model and scaler."""
        rows = {
            (model, scaler): (
                scores.mean(),
                scores.std(),
                comparison.in_words(scores, self.scores[model, "none"]),
            )
            for (model, scaler), scores in self.scores.items()
        }
        index = pd.MultiIndex.from_tuples(rows, names=["model", "scaler"])
        return pd.DataFrame(rows.values(), index, ["mean", "std", "against no scaling"])

    def _grid(self) -> pd.DataFrame:
        grid = pd.DataFrame("", list(SCALER_LABELS.values()), self.models)
        for (model, scaler), mean, std, outcome in self.table.itertuples():
            grid.loc[SCALER_LABELS[scaler], model] = f"{mean:.3f} ± {std:.3f}{MARKS.get(outcome, '')}"
        return grid

    def _key(self) -> str:
        return f"Mean {self.metric} ± standard deviation over folds. ▲ ▼: clearly better or worse than unscaled."

    def _remarks(self) -> list[str]:
        flags = [
            f"Flag, {kind}: {listed(f'{name} ({finding})' for name, finding in columns.items())}. {ADVICE[kind]}"
            for kind, columns in self.flags.items()
        ]
        return [*(flags or ["No column was flagged."]), *self.notes]

    def __repr__(self) -> str:
        return "\n".join([self._key(), self._grid().to_string(), *self._remarks()])

    def _repr_html_(self) -> str:
        plot = FoldPlot(self)
        png = still_output(plot.name, plot.alt, *Frames(plot).draw())[0]["image/png"]
        remarks = "".join(f"<li>{html.escape(remark)}</li>" for remark in self._remarks())
        picture = f'<img src="data:image/png;base64,{png}" alt="{plot.alt}" width="{WIDTH}">'
        return f"<p>{self._key()}</p>{self._grid().to_html(border=0)}{picture}<ul>{remarks}</ul>"


class FoldPlot(Lab):
    alt = "The table as a plot: for each model and scaler, a dot for each fold's score and a bar at their mean."
    size = (7.2, 2.4)

    def __init__(self, audit: Audit) -> None:
        super().__init__()
        self.audit = audit

    def stage(self, figure: Figure) -> None:
        panels: Any = figure.subplots(1, len(self.audit.models), sharex=True, sharey=True)
        for axes, model in zip(panels, self.audit.models, strict=True):
            for row, scaler in enumerate(SCALER_LABELS):
                scores = self.audit.scores[model, scaler]
                axes.plot(scores, [row] * len(scores), "o", color=BLUE, markersize=4, alpha=0.6)
                axes.plot(scores.mean(), row, "|", color=INK, markersize=16)
            axes.set(title=model, xlabel=self.audit.metric, ylim=(4.5, -0.5))
        panels[0].set_yticks(range(len(SCALER_LABELS)), SCALER_LABELS.values())
