"""An audit's result, as a page and as plain text."""

import html
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from helpers.auditing.advice import SMALLEST_LEAD, outcome
from helpers.auditing.flags import ADVICE
from helpers.auditing.wording import listed
from helpers.labs.base import Frames, Lab
from helpers.labs.stills import WIDTH, still_output
from helpers.labs.style import BLUE, INK, SCALER_LABELS
from helpers.reference import Array

MARKS = {"clearly better": " ▲", "clearly worse": " ▼"}
PASTE = (
    "These lines run on your X and y, and print the scores of the chosen scalers. "
    "Keep the model that you want, and tune it after scaling."
)


@dataclass(repr=False)
class Audit:
    """`scores` maps (model, scaler) to each fold's score, and `flags` maps a warning to its columns."""

    task: str
    scores: dict[tuple[str, str], Array]
    flags: dict[str, dict[str, str]]
    notes: list[str]
    used: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    recommended: dict[str, str] = field(default_factory=dict)
    advice: list[str] = field(default_factory=list)
    code: str = ""
    metric: str = ""

    def __post_init__(self) -> None:
        self.metric = self.metric or ("R²" if self.task == "regression" else "accuracy")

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
                outcome(scores, self.scores[model, "none"]),
            )
            for (model, scaler), scores in self.scores.items()
        }
        index = pd.MultiIndex.from_tuples(rows, names=["model", "scaler"])
        return pd.DataFrame(rows.values(), index, ["mean", "std", "against no scaling"])

    def _grid(self) -> pd.DataFrame:
        grid = pd.DataFrame("", list(SCALER_LABELS.values()), self.models)
        for (model, scaler), mean, std, words in self.table.itertuples():
            grid.loc[SCALER_LABELS[scaler], model] = f"{mean:.3f} ± {std:.3f}{MARKS.get(words, '')}"
        return grid

    def _key(self) -> str:
        return (
            f"Mean {self.metric} ± standard deviation over folds. "
            f"▲ ▼: clearly better or worse than unscaled, by {SMALLEST_LEAD} or more."
        )

    def _remarks(self) -> dict[str, list[str]]:
        flags = [
            f"Flag, {kind}: {listed(f'{name} ({finding})' for name, finding in columns.items())}. {ADVICE[kind]}"
            for kind, columns in self.flags.items()
        ]
        notes = [note for note in self.notes if note not in self.advice]
        used = f"Used {len(self.used)} of {len(self.used) + len(self.left_out)} columns: {', '.join(self.used)}."
        return {"Columns and rows": [used, *notes], "Flags": flags or ["No column was flagged."]}

    def __repr__(self) -> str:
        scores = [self._key(), self._grid().to_string()]
        return "\n\n".join(map("\n".join, [self.advice, [PASTE, "", self.code], scores, *self._remarks().values()]))

    def _repr_html_(self) -> str:
        plot = FoldPlot(self)
        png = still_output(plot.id, plot.alt, *Frames(plot).draw())[0]["image/png"]
        box = "margin:0 0 1em;padding:0.7em;border:1px solid #888;white-space:pre;overflow-x:auto"
        parts = [
            _section("Which scaler?", self.advice),
            f'<p>{PASTE}</p><pre style="{box}">{html.escape(self.code)}</pre>',
            f"<p><b>Scores.</b> {self._key()}</p>{self._grid().to_html(border=0)}",
            f'<p><img src="data:image/png;base64,{png}" alt="{plot.alt}" width="{WIDTH}" style="max-width:100%"></p>',
            *(_section(title, remarks) for title, remarks in self._remarks().items()),
        ]
        # Without these classes, two dollar signs among the column names would be set as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _section(title: str, lines: list[str]) -> str:
    return f"<p><b>{title}</b></p><ul>{''.join(f'<li>{html.escape(line)}</li>' for line in lines)}</ul>"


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
