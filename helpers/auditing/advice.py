"""From fold scores to a scaler for each kind of model: keep a sound default unless the evidence is strong."""

from dataclasses import dataclass

from helpers.auditing.wording import listed
from helpers.reference import Array, comparison
from helpers.reference.scalers import SCALER_NAMES

# Of any score. A smaller difference may be steady, but it is no reason to choose.
SMALLEST_LEAD = 0.005
# A difference this large is worth naming, even if it is unsteady.
LARGE_LEAD = 0.02
# Lesson 09 asks for a lead above its own deviation. The best of four rivals reaches that too often by luck.
DEVIATIONS_TO_SWITCH = 2
NAMES = {"none": "no scaler", **SCALER_NAMES}
KINDS = {"ridge": "Penalized linear models (ridge)", "tree": "Trees"}


@dataclass(frozen=True)
class Recommendation:
    scaler: str
    sentence: str


def outcome(scores: Array, rival: Array) -> str:
    """Lesson 09's rule of thumb, for differences large enough to matter."""
    if abs(scores.mean() - rival.mean()) < SMALLEST_LEAD:
        return "no clear difference"
    return comparison.in_words(scores, rival)


def _decisive(scores: Array, rival: Array) -> bool:
    lead = scores - rival
    return bool(lead.mean() >= SMALLEST_LEAD and lead.mean() > DEVIATIONS_TO_SWITCH * lead.std())


def usual_scaler(scores: dict[str, Array], flags: dict[str, dict[str, str]], squeezed: list[str]) -> str:
    """The scaler to start from, for a model that needs one."""
    # RobustScaler leaves outliers far out, where they can drown the other columns.
    keeps_up = scores["standard"].mean() - scores["robust"].mean() < SMALLEST_LEAD
    return "robust" if squeezed and keeps_up and "zero IQR" not in flags else "standard"


def recommend(
    model: str, scores: dict[str, Array], metric: str, flags: dict[str, dict[str, str]], squeezed: list[str]
) -> Recommendation:
    """`scores` are one model's, by scaler, and `squeezed` names the columns whose scale outliers set."""
    marks = {scaler: outcome(folds, scores["none"]) for scaler, folds in scores.items()}
    if model == "tree":
        default = "standard" if "float32" in flags and marks["standard"] == "clearly better" else "none"
    else:
        default = usual_scaler(scores, flags, squeezed)
    start = "none" if marks[default] == "clearly worse" else default
    rivals = [s for s in scores if marks[s] != "clearly worse" and _decisive(scores[s], scores[start])]
    best = max(rivals, key=lambda scaler: scores[scaler].mean(), default=start)
    # Among winners that cannot be told apart, the plainest: they are in that order.
    choice = next((scaler for scaler in rivals if not _decisive(scores[best], scores[scaler])), start)

    def figures(rival: str) -> str:
        return f"{metric} {scores[choice].mean():.3f} against {scores[rival].mean():.3f}"

    if choice != start:
        reason = f"which beat {NAMES[start]} by more than luck explains ({figures(start)})"
    elif choice != default:
        reason = f"since {NAMES[default]} did worse here ({figures(default)})"
    elif marks[choice] == "clearly better":
        reason = f"which clearly beat no scaling ({figures('none')})"
    elif model == "tree":
        reason = "since a tree splits on order, and scaling brought no sure gain here"
    elif abs(lead := scores[choice].mean() - scores["none"].mean()) >= LARGE_LEAD:
        reason = (
            f"which frees the model from your units; it {'led' if lead > 0 else 'trailed'} here "
            f"({figures('none')} unscaled), but the folds vary too much to be sure"
        )
    else:
        reason = f"which made no clear difference here ({figures('none')} unscaled) but frees the model from your units"

    leader = max(scores, key=lambda scaler: scores[scaler].mean())
    if choice == "robust" and squeezed:
        reason += f"; the outliers in {listed(squeezed, 3)} do not set its scale"
    elif choice == "robust" and "zero IQR" in flags:
        reason += f"; note that it leaves {listed(flags['zero IQR'], 3)} unscaled"
    elif squeezed and model != "tree":
        reason += f"; look at the outliers in {listed(squeezed, 3)} first"
    if leader != "none" and model != "tree" and scores[leader].mean() - scores[choice].mean() >= SMALLEST_LEAD:
        reason += f"; {NAMES[leader]}'s higher {scores[leader].mean():.3f} could be luck"
    return Recommendation(choice, f"{_kind(model)}: use {NAMES[choice]}, {reason}.")


def reconsider(
    model: str, choice: str, usual: str, sample: dict[str, Array], more: dict[str, Array], metric: str, rows: int
) -> Recommendation | None:
    """New advice if `more`, the scores after training on `rows` rows, do not bear out the sample's `choice`."""
    better = [scaler for scaler in more if outcome(more[scaler], more[choice]) == "clearly better"]
    if better:
        winner, rival = max(better, key=lambda scaler: more[scaler].mean()), choice
    elif choice != usual and more[choice].mean() - more[usual].mean() < SMALLEST_LEAD:
        winner, rival = usual, choice
    elif outcome(more[choice], more["none"]) == "clearly better" != outcome(sample[choice], sample["none"]):
        winner, rival = choice, "none"
    else:
        return None
    return Recommendation(
        winner,
        f"{_kind(model)}: use {NAMES[winner]}. The sample is too small to tell: there its {metric} was "
        f"{sample[winner].mean():.3f} against {sample[rival].mean():.3f} with {NAMES[rival]}, but trained on "
        f"{rows:,} rows it was {more[winner].mean():.3f} against {more[rival].mean():.3f}. Raise max_rows to be sure.",
    )


def _kind(model: str) -> str:
    return KINDS.get(model, f"Distance-based models ({model})")
