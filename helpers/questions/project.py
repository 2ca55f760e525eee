"""The questions on 10_project."""

from collections.abc import Iterable
from itertools import compress

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, TooClose, pick, question
from helpers.questions.listings import Trap, find_the_fault
from helpers.questions.misconceptions import ONE_HOT_RULE, REFIT_ON_TEST
from helpers.questions.wording import listed, number
from helpers.reference import scalers

QUIET_NEEDS_SCALING = Misconception(
    "Only a column with a small spread needs standardizing.", "weighting", "10_project/one_hot"
)
RARE_STAYS_RAW = Misconception(
    "A rare category must never be standardized, and a common one should be.", "weighting", "10_project/one_hot"
)
FIT_ON_EVERYTHING = Misconception(
    "A model may be scored on rows that it was fitted on.", "tuning", "10_project/together"
)
SAVE_THE_MODEL_ALONE = Misconception(
    "The last step of a pipeline is all that needs saving.", "one_formula", "10_project/together"
)
SHARED_UNIT_IS_ENOUGH = Misconception("Columns in the same unit need no scaling.", "swamping")
SCALING_IS_NEUTRAL = Misconception("A scaler gives each column the say that it deserves.", "weighting")


@question(minutes=2, sets=["before", "after"])
def ask_category_columns(rng: Rng) -> Draw:
    # Column P may be the rare category or the common one. Their deviations are round to one decimal place.
    one_in = rng.permutation([pick(rng, [25, 100]), pick(rng, [2, 5])])
    spreads = np.array([scalers.constants(np.arange(n) == 0, "standard")[1] for n in one_in]).round(1)
    age_spread, rare = pick(rng, [4, 6, 8, 10]), one_in == one_in.max()
    weighted = pick(rng, [[True, True], [False, False]] * 2 + [[True, False], [False, True]] * 3)
    years = age_spread / np.where(weighted, spreads, 1)
    gaps = scalers.apply(years, 0, age_spread)
    standardize = np.isclose(gaps, scalers.apply(1, 0, spreads))

    def choice(chosen: Iterable[bool]) -> str:
        letters = "".join(compress("PQ", chosen))
        return "Standardize " + {"PQ": "both", "": "neither"}.get(letters, f"only {letters}")

    rules = [
        Tempting(choice([True, True]), ONE_HOT_RULE, "That is 'always'. It sounds fair, but it sets a weight."),
        Tempting(choice([False, False]), ONE_HOT_RULE, "That is 'never'. A step of 1 is a weight too, though."),
        Tempting(choice(rare), QUIET_NEEDS_SCALING, "Its small SD looks like a fault, but the wanted weights decide."),
        Tempting(choice(~rare), RARE_STAYS_RAW, "Standardizing makes a rare category loud, but that may be wanted."),
    ]
    return Draw(
        stem=f"""
            A nearest-neighbour model compares patients by age, divided by its standard deviation (SD) of {age_spread}
            years, and by two one-hot columns, which hold 1 for yes and 0 for no. You may leave each of those as it
            is, or standardize it, which divides it by its SD.""",
        table=[
            ["Column", "SD", "Yes against no should count as much as"],
            *([name, number(spreads[i]), f"{number(years[i])} years of age"] for i, name in enumerate("PQ")),
        ],
        prompt="What should you do with the two columns?",
        right=choice(standardize),
        wrong=[rule for rule in rules if rule.answer != choice(standardize)],
        reason=f"""
            In SDs of age, the wanted steps are {listed(gaps)}. Left alone, each column's step is 1, and standardized
            they are {listed(1 / spreads)}. How much a category should count decides, and no rule does.""",
    )


@question(minutes=2)
def ask_saving_code(rng: Rng) -> Draw:
    return find_the_fault(
        rng,
        """
        The table `X`, with its target `y`, has been split into training and test rows. This code should give an honest
        score for a model, and save it. Another program then loads it, to predict for the raw rows `X_new`.
        (`steps[-1]` would be a pipeline's last step, and `steps[:]` all of its steps.)""",
        [
            "steps = make_pipeline({scaler}(), {model}())",
            Trap(
                "steps.fit(X_train, y_train)",
                "steps.fit(X, y)",
                FIT_ON_EVERYTHING,
                doubt="More rows would train a better model, but then none would be left for an honest score.",
                harm="the test rows are among those that it is fitted on, so the score is not honest.",
            ),
            "score = steps.score(X_test, y_test)",
            Trap(
                "saved = pickle.dumps(steps[:])",
                "saved = pickle.dumps(steps[-1])",
                SAVE_THE_MODEL_ALONE,
                doubt="The last step makes the predictions, but it is no use without the scaler's $a$ and $b$.",
                harm="only the last step is saved, and the scaler's $a$ and $b$ are lost.",
            ),
            "loaded = pickle.loads(saved)",
            Trap(
                "rows = X_new",
                "rows = {scaler}().fit_transform(X_new)",
                REFIT_ON_TEST,
                doubt="New rows do need scaling, but with the training $a$ and $b$, which a saved pipeline applies.",
                harm="the new rows are scaled by their own $a$ and $b$, and the pipeline then scales them again.",
            ),
            "result = score, loaded.predict(rows)",
        ],
        all_sound="The pipeline is fitted on the training rows and saved whole, so it scales raw new rows itself.",
    )


@question(minutes=3, sets=["exam"])
def ask_scaler_for_columns(rng: Rng) -> Draw:
    # Five sorted values are their own minimum, quartiles and maximum.
    X = np.column_stack(
        [np.sort(rng.choice(np.arange(1, 13), 5, replace=False)) * unit for unit in (pick(rng, [10, 20, 50]), 10)]
    )
    unscaled = "No scaler"
    scales = {unscaled: np.ones(2)} | {
        f"`{scalers.SCALER_NAMES[kind]}`": scalers.constants(X, kind)[1] for kind in ("minmax", "maxabs", "robust")
    }
    ratios = np.sort([b[0] / b[1] for b in scales.values()])
    if (ratios[1:] / ratios[:-1]).min() < 1.15:
        raise TooClose
    target = pick(rng, list(scales.values()))
    gaps = target * (rng.integers(2, 13) if target is scales[unscaled] else 0.1)
    after = {name: scalers.apply(gaps, 0, b) for name, b in scales.items()}
    (right,) = (name for name, pair in after.items() if np.isclose(*pair))

    def mistake(name: str) -> Tempting:
        if name == unscaled:
            return Tempting(name, SHARED_UNIT_IS_ENOUGH, "Both are in euros, but a euro matters more in one of them.")
        why = f"It evens out a width of its own choosing, but leaves the two differences at {listed(after[name])}."
        return Tempting(name, SCALING_IS_NEUTRAL, why)

    names = ["Meals", "Travel"]
    divisors = "Unscaled, both have $b$ = 1" if right == unscaled else f"{right} divides by {listed(scales[right])}"
    return Draw(
        stem=f"""
            A nearest-neighbour model compares expense claims by these two columns, both in euros. An auditor says that
            a difference of €{number(gaps[0])} in meals should count exactly as much as one of €{number(gaps[1])} in
            travel.""",
        table=[
            ["Column", "Minimum", "Lower quartile", "Median", "Upper quartile", "Maximum"],
            *([name, *map(number, column)] for name, column in zip(names, X.T, strict=True)),
        ],
        prompt="Which treatment of the two columns does what the auditor asks?",
        right=right,
        wrong=[mistake(name) for name in scales if name != right],
        reason=f"""
            A difference is divided by its column's $b$, so the two scales must be in the ratio
            of {number(gaps[0])} to {number(gaps[1])}. {divisors}, and both differences
            come out as {number(after[right][0])}.""",
    )
