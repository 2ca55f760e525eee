"""The problems on 09_real_data."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Variant, number, pick, problem
from helpers.checking.exercise import Case
from helpers.problems import tables
from helpers.problems.pieces import SPREADS
from helpers.reference import Array, scalers, validation
from helpers.reference.validation import Mask, chance_of_heads, standard_error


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


def _predictions(X: Array, y: Array, fold: Array, kind: str | None, k: int) -> Array:
    """Cross-validated kNN behind a scaler of this kind, or behind none."""

    def predict(train: Mask, test: Mask) -> Array:
        Z = scalers.scale(X[train], X, kind=kind) if kind else X
        return validation.neighbours_mean(Z[train], y[train], Z[test], k)

    return validation.held_out(predict, fold)


def _read_digits(rng: Rng, size: int, default: str | None, rival: str | None) -> Case:
    """Test images' true digits, and what 1-NN reads behind each of two scalers."""
    X, y = tables.sample(rng, tables.digits(), 40 + size)

    def read(kind: str | None) -> Array:
        Z = scalers.scale(X[:40], X, kind=kind) if kind else X
        return validation.neighbours_mean(Z[:40], y[:40], Z[40:], 1).astype(int)

    return {"y": y[40:], "default": read(default), "rival": read(rival)}


@problem(like="choose_scaler", parameters="y, default, rival", points=3, minutes=20)
def my_luck(rng: Rng) -> Variant:
    unused, tried = sorted(rng.permutation(10)[:3].tolist()), int(rng.integers(3, 13))
    percent = number(rng, 2, 10, 1)

    def weigh(
        y: Array,
        default: Array,
        rival: Array,
        *,
        kept: Callable[..., Any] = lambda y, *_: ~np.isin(y, unused),
        luck: Callable[[int, int, Array, Array], float] = lambda won, lost, *_: chance_of_heads(
            won, won + lost
        ),
        of_all: Callable[[float], float] = lambda chance: 1 - (1 - chance) ** tried,
        is_real: Callable[[float], bool] = lambda chance: chance < percent / 100,
    ) -> tuple[float, float, bool]:
        rows = kept(y, default, rival)
        y, default, rival = y[rows], default[rows], rival[rows]
        lead = (rival == y).astype(int) - (default == y)
        chance = of_all(luck(int(np.sum(lead > 0)), int(np.sum(lead < 0)), default, rival))
        return float(lead.mean()), chance, is_real(chance)

    def cases(rng: Rng) -> Cases:
        # A gain that may be luck, a loss, a gain that is real, and no difference at all.
        for size, default, rival, low, high in (
            (100, "standard", None, 0.11, 0.9),
            (60, None, "standard", 0.9, 1),
            (250, "robust", None, 0, 0.015),
        ):
            case = _read_digits(rng, size, default, rival)
            while not low <= weigh(**case)[1] <= high:
                case = _read_digits(rng, size, default, rival)
            yield case
        yield _read_digits(rng, 30, None, None)

    variant = Variant(
        statement=f"""
            A colleague tried {tried} scalers in front of a model that reads digits, all on the same
            test images. They show you only the best, the *rival*, and say that it beats the default.
            The model will read a form on which {unused[0]}, {unused[1]} and {unused[2]} are never
            written, so leave out the images that truly show those. Some images always remain.

            Suppose that no scaler is really better than the default. Then, wherever just one of
            two models is right, a fair coin decides which. Take the {tried} contests with the default
            to be independent, and each to have as many tosses as the rival's.

            Write `my_luck(y, default, rival)`, for the true digits and the two models' readings,
            each of shape `(n,)`. Return three things: the rival's gain in accuracy, as a fraction
            that may be negative; the exact chance that luck alone would give your colleague a
            scaler to show that does at least this well; and `True` if that chance is below
            {percent}%, so that you believe in the gain, or else `False`. NumPy only.

            The chance of exactly $h$ heads in $t$ tosses is `math.comb(t, h) / 2**t`, after
            `import math`. Convert a count with `int` first, or `2**t` can overflow.""",
        example="If the two models read every image alike, there is no toss: return `0, 1, False`.",
        cases=cases,
        solution=weigh,
        rules_out=NUMPY_ONLY,
        hints=(
            "An image that both read rightly, or both wrongly, says nothing about which is better.",
            "Count the tosses, and those that the rival won. How likely are that many wins, or more?",
            f"That is the chance for one scaler. Your colleague needed just one of {tried} to be so "
            "lucky. How likely is it that none is?",
        ),
        takeaway="The evidence is in the rows on which two models differ, and each try weakens it.",
        worked=f"""
            import math

            kept = ~np.isin(y, {unused})
            default_right, rival_right = (default == y)[kept], (rival == y)[kept]
            won = int(np.sum(rival_right & ~default_right))
            tosses = int(np.sum(rival_right != default_right))
            one = sum(math.comb(tosses, heads) for heads in range(won, tosses + 1)) / 2**tosses
            chance = 1 - (1 - one) ** {tried}  # that at least one of them is so lucky
            return rival_right.mean() - default_right.mean(), chance, chance < {percent / 100:g}""",
        another_way=f"""
            leads = [int(r == t) - int(d == t) for t, d, r in zip(y, default, rival) if t not in {unused}]
            shares = np.ones(1)
            for _ in range(np.count_nonzero(leads)):
                shares = np.convolve(shares, [0.5, 0.5])
            chance = 1 - shares[: leads.count(1)].sum() ** {tried}
            return np.mean(leads), chance, 100 * chance < {percent}""",
    )

    def add(name: str, message: str, **changes: Any) -> None:
        variant.mistake_from(weigh, name, message, **changes)

    add(
        "one_try_assumed",
        f"That is the chance for one scaler, named in advance. Your colleague showed the best of "
        f"{tried}, and each was another chance to be lucky.",
        of_all=lambda chance: chance,
    )
    for cap in (1, np.inf):
        add(
            "chances_added",
            f"You multiply one scaler's chance by {tried}. That is only an upper bound, since several "
            "can be lucky at once. Start from the chance that none is.",
            of_all=lambda chance, cap=cap: min(tried * chance, cap),
        )
    add(
        "all_lucky",
        f"That is the chance that all {tried} scalers are so lucky. One is enough.",
        of_all=lambda chance: chance**tried,
    )
    add(
        "every_digit_counted",
        f"You count every image. Leave out those whose true digit is in {unused}.",
        kept=lambda y, *_: y >= 0,
    )
    add(
        "misreadings_left_out",
        f"You also leave out images that a model reads as one of {unused}. Those are its errors, "
        "and they count. Go by the true digit alone.",
        kept=lambda *digits: ~np.isin(digits, unused).any(axis=0),
    )
    add(
        "every_image_a_toss",
        "You toss a coin for every image. There is a toss only where just one model is right.",
        luck=lambda won, _, default, rival: chance_of_heads(won, len(rival)),
    )
    add(
        "disagreements_for_tosses",
        "You count a toss wherever the readings differ. Where both are wrong, neither has won.",
        luck=lambda won, _, default, rival: chance_of_heads(won, int(np.sum(default != rival))),
    )
    add(
        "exactly_as_well",
        "You use the chance of exactly as many wins as the rival had. Add those of more wins.",
        luck=lambda won, lost, *_: (
            chance_of_heads(won, won + lost) - chance_of_heads(won + 1, won + lost)
        ),
    )
    add(
        "strictly_better",
        "You use the chance of more wins than the rival had. Just as many wins count too.",
        luck=lambda won, lost, *_: chance_of_heads(won + 1, won + lost),
    )
    add(
        "other_tail",
        "You use the chance of at most as many wins as the rival had. Doing as well means at least.",
        luck=lambda won, lost, *_: chance_of_heads(lost, won + lost),
    )
    add(
        "verdict_reversed",
        "Your numbers are right, but a gain is believable when luck would seldom give it.",
        is_real=lambda chance: chance >= percent / 100,
    )
    add(
        "percent_for_fraction",
        f"Your numbers are right, but you always believe the gain. {percent}% is {percent / 100:g}.",
        is_real=lambda chance: True,
    )

    @variant.mistake(
        "Your gain is divided by the number of all images. Count only those that you keep."
    )
    def gain_over_all_images(y: Array, default: Array, rival: Array) -> tuple[float, float, bool]:
        gain, chance, is_real = weigh(y, default, rival)
        return gain * float(np.mean(~np.isin(y, unused))), chance, is_real

    return variant


@problem(like="choose_scaler", parameters="y, default, rival", points=3, minutes=15)
def my_evidence(rng: Rng) -> Variant:
    weight, times = number(rng, 1.2, 5, 1), number(rng, 1.5, 3, 1)
    dear, cheap, sign = pick(rng, [("low", "high", -1), ("high", "low", 1)])

    def weigh(
        y: Array,
        default: Array,
        rival: Array,
        *,
        sign: int = sign,
        weight: float = weight,
        noise: Callable[[Array, Array], float] = lambda old, new: standard_error(
            (old - new).mean(axis=0)
        ),
        is_real: Callable[[float, float], bool] = lambda gain, error: gain > times * error,
    ) -> tuple[float, float, bool]:
        misses = (sign * (predicted - y) for predicted in (default, rival))
        old, new = (np.where(miss > 0, weight * miss, -miss) for miss in misses)
        gain, error = float(np.mean(old - new)), noise(old, new)
        return gain, times * error, is_real(gain, error)

    def draw(rng: Rng, size: int, repeats: int) -> Case:
        X, y = tables.sample(rng, tables.patients(), size)
        folds = [tables.fold_numbers(rng, size, 2) for _ in range(repeats)]
        raw, scaled = (
            np.array([_predictions(X, y, fold, kind, 5) for fold in folds]).round(1)
            for kind in (None, "standard")
        )
        return {"y": y, "default": raw, "rival": scaled}

    def cases(rng: Rng) -> Cases:
        # The gain as a share of what it needs: too small, too small with one repeat, and enough.
        for size, repeats, low, high in (
            (20, 3, 0.1, 0.9),
            (12, 1, 0.1, 0.9),
            (100, 4, 1.05, np.inf),
        ):
            while True:
                case = draw(rng, size, repeats)
                gain, needed, _ = weigh(**case)
                if low * needed < gain < high * needed:
                    break
            yield case
        yield case | {"default": case["rival"], "rival": case["default"]}

    variant = Variant(
        statement=f"""
            A clinic predicts how far each patient's diabetes will progress, and wonders whether a
            rival scaler beats its default. A prediction that is too {cheap} costs the size of its
            miss, and one that is too {dear} costs {weight} times the size of its miss. The clinic has
            cross-validated both scalers on the same `n` patients, and repeated that `r` times
            with the folds shuffled anew. What it cares about is the cost for its future patients.

            Write `my_evidence(y, default, rival)`. `y` is the truth, shape `(n,)`, and the other two
            hold the predictions, shape `(r, n)`, where `r` may be 1. Return three things: the *gain*,
            which is how much less the rival costs for a prediction, on average; the *bar*, which is
            {times} standard errors of that gain; and `True` if the gain is above the bar, or else
            `False`. NumPy only.

            The *standard error* of a mean of $m$ **independent** values is their standard deviation,
            with `ddof=1`, divided by $\\sqrt{{m}}$. You must judge what those values are here. Ignore
            that the models share training rows.""",
        example="A result looks like `4.2, 6.9, False`: the rival was ahead, but that may be luck.",
        cases=cases,
        solution=weigh,
        rules_out=NUMPY_ONLY,
        hints=(
            "Work out each prediction's cost, and subtract: a hard patient is hard for both scalers.",
            "If the clinic repeated this a million times, would it know all about future patients?",
            "Each patient is one piece of evidence. First average each patient's gains over the repeats.",
        ),
        takeaway="Repeats steady each patient's result, but only more patients make the evidence grow.",
        worked=f"""
            def cost(predicted):
                too_{dear} = {"predicted > y" if sign > 0 else "predicted < y"}
                return np.abs(predicted - y) * np.where(too_{dear}, {weight}, 1)

            gains = (cost(default) - cost(rival)).mean(axis=0)  # one for each patient
            bar = {times} * gains.std(ddof=1) / np.sqrt(len(gains))
            return gains.mean(), bar, gains.mean() > bar""",
        another_way=f"""
            cost = lambda miss: np.maximum({sign * weight} * miss, {-sign} * miss).mean()
            gains = [cost(old - t) - cost(new - t) for t, old, new in zip(y, default.T, rival.T)]
            gain, bar = np.mean(gains), {times} * (np.var(gains) / (len(y) - 1)) ** 0.5
            return [gain, bar, bool(gain > bar)]""",
    )

    def add(name: str, message: str, **changes: Any) -> None:
        variant.mistake_from(weigh, name, message, **changes)

    for ddof in (1, 0):
        add(
            "predictions_taken_as_independent",
            "You count all r × n predictions as independent, so more repeats would make any gain "
            "look real. A patient who comes round again is no new evidence.",
            noise=lambda old, new, ddof=ddof: standard_error(old - new, ddof),
        )
        add(
            "repeats_taken_as_independent",
            "You take the r repeats as the independent values. They all use the same patients, so "
            "they show only the luck of the shuffle, and not the luck of who was in the sample.",
            noise=lambda old, new, ddof=ddof: standard_error((old - new).mean(axis=1), ddof),
        )
    add(
        "not_paired",
        "You combine the two scalers' own standard errors. Both met the same patients, so subtract "
        "patient by patient first: that removes how hard each patient is.",
        noise=lambda *costs: math.hypot(*(standard_error(each.mean(axis=0)) for each in costs)),
    )
    add(
        "spread_for_error",
        "Your bar uses the standard deviation of the patients' gains. Divide it by the root of their number.",
        noise=lambda old, new: float((old - new).mean(axis=0).std(ddof=1)),
    )
    add(
        "root_of_all_predictions",
        "You divide by the root of r × n. There are only n independent values, one for each patient.",
        noise=lambda old, new: standard_error((old - new).mean(axis=0)) / math.sqrt(len(old)),
    )
    add(
        "repeats_not_averaged",
        "You count n values, but take the spread of all r × n. Average each patient's gains first.",
        noise=lambda old, new: standard_error(old - new) * math.sqrt(len(old)),
    )
    add(
        "any_gain_believed",
        "Your numbers are right, but you believe any gain above 0. It has to be above the bar.",
        is_real=lambda gain, error: gain > 0,
    )
    add(
        "ddof_left_out",
        "Your standard deviation divides by n. The statement asks for `ddof=1`.",
        noise=lambda old, new: standard_error((old - new).mean(axis=0), 0),
    )
    add(
        "other_side_dear",
        f"You charge more for too {cheap} a prediction. Too {dear} is the dear one.",
        sign=-sign,
    )
    add(
        "costs_equal",
        f"Your misses all cost the same. Too {dear} costs {weight} times as much.",
        weight=1,
    )
    add(
        "loss_taken_for_gain",
        "You say `True` for a rival that is clearly worse. Only a gain can be above the bar.",
        is_real=lambda gain, error: abs(gain) > times * error,
    )

    @variant.mistake("Your gain has the wrong sign. It is positive when the rival costs less.")
    def wrong_way_round(y: Array, default: Array, rival: Array) -> tuple[float, float, bool]:
        return weigh(y, rival, default)

    @variant.mistake(
        "You average each patient's predictions, which tests a blend of r models that the clinic "
        "will not use. Work out the costs first, and average those."
    )
    def predictions_averaged(y: Array, default: Array, rival: Array) -> tuple[float, float, bool]:
        return weigh(y, default.mean(axis=0, keepdims=True), rival.mean(axis=0, keepdims=True))

    return variant
