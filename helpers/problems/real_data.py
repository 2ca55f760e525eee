"""The problems on 09_real_data."""

from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Variant, number, pick, problem
from helpers.problems.pieces import SPREADS
from helpers.reference import Array, scalers


@problem(like="choose_scaler", parameters="default, rivals", points=2, minutes=12)
def my_margin(rng: Rng) -> Variant:
    times = number(rng, 0.5, 2.5, 2)
    metric, sign = pick(
        rng, [("a percentage right, so higher is better", 1), ("a percentage wrong, so lower is better", -1)]
    )
    words, code, measure = pick(
        rng,
        [
            ("standard deviation (dividing by the number of folds)", "lead.std()", np.std),
            ("IQR", "(np.percentile(lead, 75) - np.percentile(lead, 25))", scalers.interquartile_range),
            ("range (maximum minus minimum)", "np.ptp(lead)", np.ptp),
        ],
    )
    lead_code = "rival - default" if sign > 0 else "default - rival"

    def margins(default: Array, rivals: Array, sign: int = sign, paired: bool = True, measure: Any = measure) -> Array:
        leads = sign * (rivals - default)
        return leads.mean(axis=1) - times * np.array([measure(row) for row in (leads if paired else rivals)])

    def cases(rng: Rng) -> Cases:
        yield {"default": np.array([60, 40, 50]), "rivals": np.array([[66, 45, 54], [52, 38, 45]])}
        for count, folds in ((3, 5), (4, 4)):
            default = rng.uniform(30, 70, folds).round(1)
            yield {"default": default, "rivals": (default + rng.normal(0, 3, (count, folds))).round(1)}

    variant = Variant(
        statement=f"""
            A team leaves its default scaler only for a rival with a safe margin. They score every scaler on the same
            folds, and a score is {metric}. A rival's *lead* on a fold is how much **better** than the default it
            did there. Its *margin* is its mean lead, minus {times} times the {words} of its leads.

            Write `my_margin(default, rivals)`. `default` holds the default's scores, shape `(k,)`, and `rivals` has
            a row of scores for each rival, shape `(r, k)`. Return each rival's margin, shape `(r,)`. NumPy only.""",
        cases=cases,
        solution=margins,
        rules_out=NUMPY_ONLY,
        hints=(
            "Subtract fold by fold before you summarize anything. Which way round makes a good lead positive?",
            "Each rival is a row of leads, so its mean and its spread run along `axis=1`.",
        ),
        takeaway="Subtracting fold by fold removes each fold's difficulty, which both scalers share.",
        worked=f"""
            leads = [{lead_code} for rival in rivals]
            return [lead.mean() - {times} * {code} for lead in leads]""",
        another_way=f"""
            margin = lambda lead: sum(lead) / len(lead) - {code} * {times}
            return np.apply_along_axis(margin, 1, {sign} * (rivals - default))""",
    )

    @variant.mistake(f"Your leads are the wrong way round. A score is {metric}.")
    def wrong_way_round(default: Array, rivals: Array) -> Array:
        return margins(default, rivals, -sign)

    @variant.mistake("You used the spread of the rival's scores. Hard folds are hard for all: use that of its leads.")
    def not_paired(default: Array, rivals: Array) -> Array:
        return margins(default, rivals, paired=False)

    @variant.mistake("You used the spread of the default's scores. Each rival needs the spread of its own leads.")
    def spread_of_the_default(default: Array, rivals: Array) -> Array:
        return margins(default, rivals, measure=lambda _: measure(default))

    @variant.mistake("You used one spread, that of all the rivals' leads together. Each rival needs its own.")
    def spread_pooled(default: Array, rivals: Array) -> Array:
        return margins(default, rivals, measure=lambda _: measure((rivals - default).ravel()))

    @variant.mistake(
        "You subtracted the two scalers' spreads. Subtract fold by fold first, and take the spread of that."
    )
    def spreads_subtracted(default: Array, rivals: Array) -> Array:
        return margins(default, rivals, paired=False, measure=lambda rival: measure(rival) - measure(default))

    for name, spread in {**SPREADS, "variance": np.var}.items():
        if not words.startswith(name):
            message = f"You used the {name} of the leads. This team uses their {words}."
            variant.mistake_from(margins, "another_spread", message, measure=spread)

    @variant.cases_added_in(2)
    def one_rival_and_two_folds(rng: Rng) -> Cases:
        for count, folds in ((1, 6), (5, 2)):
            default = rng.uniform(30, 70, folds).round(1)
            yield {"default": default, "rivals": (default + rng.normal(0, 3, (count, folds))).round(1)}

    return variant
