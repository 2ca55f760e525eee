"""The problems on 10_project."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.preprocessing import OneHotEncoder

from helpers.authoring import Cases, Rng, Variant, number, pick, problem
from helpers.authoring.statement import as_code
from helpers.checking.exercise import Case
from helpers.problems import contest, tables
from helpers.problems.pieces import MAX_ABS, ROBUST, SCALERS, STANDARD, Constants, table, with_listing
from helpers.reference import Array, scalers
from helpers.reference.validation import pairwise_distances

CODES = np.array([10, 20, 30, 40, 50])
FILLERS: list[tuple[str, Any]] = [("mean", np.nanmean), ("median", np.nanmedian)]
# Each measurement, its unit in the table, a larger unit, and the factor between the two.
PENGUIN_UNITS = (
    ("bill length", "mm", "cm", 10),
    ("bill depth", "mm", "cm", 10),
    ("flipper length", "mm", "cm", 10),
    ("body mass", "g", "kg", 1000),
)
RIGHT_ORDER = ("mark", "convert", "fill", "scale", "weight")


@problem(like="make_preprocessor", parameters="train, new", points=3, minutes=20)
def my_columns(rng: Rng) -> Variant:
    scaler, weight = pick(rng, SCALERS), number(rng, 1.2, 4, 1)
    plain, weighted, category, row_number = rng.permutation(4).tolist()
    filler, fill = pick(rng, FILLERS)
    measured = [plain, weighted]

    def filled(rows: Array, source: Array, fill: Any = fill) -> Array:
        return np.where(np.isnan(rows[:, measured]), fill(source[:, measured], axis=0), rows[:, measured])

    def prepared(
        train: Array,
        new: Array,
        weights: tuple[float, float] = (1, weight),
        fill: Any = fill,
        fit: Constants = scaler.constants,
        sites: Any = None,
    ) -> Array:
        numbers = scalers.apply(filled(new, train, fill), *fit(filled(train, train, fill)))
        one_hot = new[:, [category]] == (np.unique(train[:, category]) if sites is None else sites)
        return np.column_stack([numbers * weights, one_hot])

    def in_place(rows: Array) -> Array:
        return np.asarray(rows, dtype=float)[:, np.argsort([plain, weighted, category, row_number])]

    def cases(rng: Rng) -> Cases:
        train = np.array([[1, 0, 10, 1], [2, np.nan, 20, 2], [9, 4, 10, 3]])
        yield {"train": in_place(train), "new": in_place(np.array([[np.nan, 8, 20, 4], [5, 2, 30, 5]]))}
        for kinds in (3, 4):
            codes = rng.permutation(CODES)
            rows = np.column_stack([table(rng, 14, 2), [*np.resize(codes[:kinds], 13), codes[-1]], np.arange(14)])
            rows[[1, 4, 11, 12], [0, 1, 0, 1]] = np.nan
            yield {"train": in_place(rows[:10]), "new": in_place(rows[10:])}

    variant = Variant(
        statement=f"""
            A table has four columns, counted from 0. Columns `{plain}` and `{weighted}` are measurements, with gaps
            (NaN). Column `{category}` holds the code number of a site, which is a category and no quantity. Column
            `{row_number}` is a row number.

            Write `my_columns(train, new)`, for arrays of shapes `(n, 4)` and `(m, 4)`. Return an array of the new
            rows, prepared with what the training rows teach. Its columns are

            1. column `{plain}`, its gaps filled with the training {filler}, and then put through `{scaler.name}`;
            2. column `{weighted}`, treated in the same way, and then given {weight} times the weight by multiplying;
            3. one 0/1 column for each site in `train`, in increasing order of code. An unknown site is all zeros.

            No scaler's divisor is zero. Any library.""",
        cases=cases,
        solution=prepared,
        hints=(
            "Treat the measurements and the site separately, and join the results with `np.column_stack`.",
            f"Learn everything from `train`: first the {filler}s, and then a and b from the filled training columns.",
            "`SimpleImputer` and the scaler in a pipeline do the first part, and `OneHotEncoder` the second, with "
            '`handle_unknown="ignore"` and `sparse_output=False`.',
        ),
        takeaway="Each column got the treatment that its meaning calls for, and all of it was learnt from `train`.",
        worked=f"""
            from sklearn.impute import SimpleImputer
            from sklearn.pipeline import make_pipeline
            from sklearn.preprocessing import OneHotEncoder, {scaler.name}

            numbers = make_pipeline(SimpleImputer(strategy="{filler}"), {scaler.name}()).fit(train[:, {measured}])
            sites = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(train[:, [{category}]])
            scaled = numbers.transform(new[:, {measured}]) * [1, {weight}]
            return np.column_stack([scaled, sites.transform(new[:, [{category}]])])""",
        another_way=f"""
            columns = []
            for j, weight in [({plain}, 1), ({weighted}, {weight})]:
                old, fresh = (np.nan_to_num(rows[:, j], nan=np.nan{filler}(train[:, j])) for rows in (train, new))
                {scaler.code("old")}
                columns.append(weight * (fresh - a) / b)
            return np.transpose(columns + [new[:, {category}] == c for c in sorted(set(train[:, {category}]))])""",
    )

    @variant.mistake(
        "The weight is missing. If you multiplied before scaling, the scaler divided it straight out again."
    )
    def weight_lost(train: Array, new: Array) -> Array:
        return prepared(train, new, weights=(1, 1))

    @variant.mistake("Your scaler is fitted on the new rows. Its a and b must come from `train`.")
    def scaler_fitted_on_new(train: Array, new: Array) -> Array:
        return prepared(train, new, fit=lambda _: scaler.constants(filled(new, train)))

    @variant.mistake("The new rows are filled and scaled by their own values. Learn both from `train`.")
    def all_fitted_on_new(train: Array, new: Array) -> Array:
        return prepared(new, new, sites=np.unique(train[:, category]))

    @variant.mistake("Your scaler is fitted on both tables together. The new rows get no say.")
    def scaler_fitted_on_both(train: Array, new: Array) -> Array:
        return prepared(train, new, fit=lambda old: scaler.constants(np.vstack([old, filled(new, train)])))

    @variant.mistake(f"The gaps in `new` are filled with its own {filler}. Use that of `train`.")
    def filled_from_new(train: Array, new: Array) -> Array:
        complete = new.copy()
        complete[:, measured] = filled(new, new)
        return prepared(train, complete)

    @variant.mistake("Your 0/1 columns are those of the sites in `new`. There is one for each site in `train`.")
    def sites_of_new(train: Array, new: Array) -> Array:
        return prepared(train, new, sites=np.unique(new[:, category]))

    @variant.mistake("A site that only `new` has gets a column too. There is one for each site in `train`, no more.")
    def sites_of_both(train: Array, new: Array) -> Array:
        return prepared(train, new, sites=np.union1d(train[:, category], new[:, category]))

    @variant.mistake("Your 0/1 columns are in the order in which the sites first appear. Sort the codes.")
    def sites_not_sorted(train: Array, new: Array) -> Array:
        return prepared(train, new, sites=list(dict.fromkeys(train[:, category])))

    @variant.mistake("The site is still a code number. Turn it into one 0/1 column for each site in `train`.")
    def site_not_encoded(train: Array, new: Array) -> Array:
        return np.column_stack([prepared(train, new)[:, :2], new[:, category]])

    @variant.mistake("The row number is still in your result. It says nothing about a row, so leave it out.")
    def row_number_kept(train: Array, new: Array) -> Array:
        return np.column_stack([prepared(train, new), new[:, row_number]])

    @variant.mistake("An unknown site gets a 1 in the first site's column. Its row should be all zeros there.")
    def unknown_as_first(train: Array, new: Array) -> Array:
        rows = prepared(train, new)
        rows[:, 2] += 1 - rows[:, 2:].sum(axis=1)
        return rows

    @variant.mistake(f"The gaps in `new` are still NaN. Fill them with the training {filler} before you scale.")
    def gaps_left(train: Array, new: Array) -> Array:
        rows = prepared(train, new)
        rows[:, :2][np.isnan(new[:, measured])] = np.nan
        return rows

    @variant.mistake("The site's 0/1 columns are missing. They come after the two measurements.")
    def sites_left_out(train: Array, new: Array) -> Array:
        return prepared(train, new)[:, :2]

    @variant.mistake("You return the training rows. Learn from those, and return the new ones.")
    def training_rows_returned(train: Array, new: Array) -> Array:
        return prepared(train, train)

    @variant.mistake('`OneHotEncoder` refuses a site that it has not seen. Give it `handle_unknown="ignore"`.')
    def unknown_site_refused(train: Array, new: Array) -> Array:
        OneHotEncoder().fit(train[:, [category]]).transform(new[:, [category]])
        return prepared(train, new)

    @variant.mistake("Your sites are always those of the example. Find them in `train`.")
    def sites_typed_in(train: Array, new: Array) -> Array:
        return prepared(train, new, sites=CODES[:2])

    @variant.mistake("Your scaler is fitted without the training rows that have a gap. Fill those, and keep them.")
    def rows_with_gaps_dropped(train: Array, new: Array) -> Array:
        complete = train[~np.isnan(train).any(axis=1)][:, measured]
        return prepared(train, new, fit=lambda _: scaler.constants(complete))

    @variant.mistake("Your scaler's constants come out as NaN. Fill the gaps in `train` too, before you fit it.")
    def training_gaps_left(train: Array, new: Array) -> Array:
        rows = prepared(train, new)
        rows[:, :2][:, np.isnan(train[:, measured]).any(axis=0)] = np.nan
        return rows

    @variant.mistake(f"Your {filler}s come from both tables together. The new rows get no say.")
    def filled_from_both(train: Array, new: Array) -> Array:
        return prepared(train, new, fill=lambda _, axis: fill(np.vstack([train, new])[:, measured], axis=axis))

    def new_rows_weighted_first(train: Array, new: Array) -> Array:
        heavy = new.copy()
        heavy[:, measured] = filled(new, train) * (1, weight)
        return prepared(train, heavy, weights=(1, 1))

    if scaler is not MAX_ABS:
        message = f"You multiply the new rows by {weight} before the scaler subtracts its a. Multiply last."
        variant.mistake(message)(new_rows_weighted_first)

    if scaler in (STANDARD, ROBUST):

        @variant.mistake(
            "Your scaler's a and b skip the gaps. Fill the training rows first, and fit the scaler on the filled ones."
        )
        def fitted_before_filling(train: Array, new: Array) -> Array:
            return prepared(train, new, fit=lambda _: scaler.constants(train[:, measured]))

    for name, other in {**dict(FILLERS), "value 0": lambda rows, axis: 0}.items():
        if name != filler:
            message = f"You fill the gaps with the {name}. Use the training {filler}."
            variant.mistake_from(prepared, "another_filler", message, fill=other)
    message = f"Your measurements never go through `{scaler.name}`."
    variant.mistake_from(prepared, "not_scaled", message, fit=lambda _: (0, 1))
    only = f"It belongs on column {weighted} alone."
    variant.mistake_from(prepared, "both_weighted", f"Both measurements have the weight. {only}", weights=(weight,) * 2)
    variant.mistake_from(prepared, "other_weighted", f"Column {plain} has the weight. {only}", weights=(weight, 1))
    for name, message, fit in scaler.mistakes():
        variant.mistake_from(prepared, name, message, fit=fit)

    @variant.cases_added_in(2)
    def other_codes_and_a_tiny_scale(rng: Rng) -> Cases:
        for codes in ([100, 7, 0, 100, 7, 100, 100, 55], [7] * 8):
            rows = np.column_stack([table(rng, 8, 2) * [1, 1e-7], codes, np.arange(8)])
            yield {"train": in_place(rows[:6]), "new": in_place(rows[6:])}

    return variant


def _swapped(first: str, second: str, order: Sequence[str] = RIGHT_ORDER) -> list[str]:
    return [{first: second, second: first}.get(step, step) for step in order]


@problem(
    like="make_preprocessor",
    parameters="train, new",
    points=3,
    minutes=15,
    imports="""
        from sklearn.impute import SimpleImputer
        from sklearn.neighbors import NearestNeighbors
        from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler""",
)
def my_repair(rng: Rng) -> Variant:
    scaler, weight, k = pick(rng, SCALERS), number(rng, 1.2, 4, 1), int(rng.integers(2, 7))
    converted, weighted = rng.permutation(4)[:2].tolist()
    filler, fill = pick(rng, FILLERS)
    measurement, unit, new_unit, factor = PENGUIN_UNITS[converted]
    factors = [factor if column == converted else 1 for column in range(4)]
    weights = [weight if column == weighted else 1 for column in range(4)]
    # Two neighbouring steps that must not change places, and what happens if they do.
    swaps = {
        ("mark", "convert"): f"A gap in the {measurement} of `new` is taken for a real value: "
        f"once its −1 has become −{factor}, it is not recognized.",
        ("convert", "fill"): f"A gap in the {measurement} of `new` ends up {factor} times too "
        f"large: its filler is already in {unit}, and is converted all the same.",
        ("scale", "weight"): f"The {PENGUIN_UNITS[weighted][0]} counts no more than the others. "
        "A weight that comes before the scaler is divided out again.",
    }
    fault = pick(rng, list(swaps))
    faulty_order = _swapped(*fault)

    def oddness(
        train: Array, new: Array, order: Sequence[str] = RIGHT_ORDER, fill: Any = fill
    ) -> Array:
        for step in order:
            match step:
                case "mark":
                    train, new = (np.where(rows == -1, np.nan, rows) for rows in (train, new))
                case "convert":
                    new = new * factors
                case "fill":
                    filling = fill(train, axis=0)
                    train, new = (np.where(np.isnan(rows), filling, rows) for rows in (train, new))
                case "scale":
                    a, b = scaler.constants(train)
                    train, new = scalers.apply(train, a, b), scalers.apply(new, a, b)
                case "scale apart":
                    train, new = (scalers.scale(rows, kind=scaler.kind) for rows in (train, new))
                case "scale together":
                    a, b = scaler.constants(np.vstack([train, new]))
                    train, new = scalers.apply(train, a, b), scalers.apply(new, a, b)
                case "fill together":
                    filling = fill(np.vstack([train, new]), axis=0)
                    train, new = (np.where(np.isnan(rows), filling, rows) for rows in (train, new))
                case "weight known":
                    train = train * weights
                case "weight new":
                    new = new * weights
                case "weight":
                    train, new = train * weights, new * weights
        return np.sort(pairwise_distances(train, new), axis=1)[:, :k].mean(axis=1)

    def cases(rng: Rng) -> Cases:
        for n, m in ((12, 5), (30, 8), (20, 1)):
            birds = tables.sample(rng, tables.penguins(), n + m)[0]
            train, new = birds[:n], (birds[n:] / factors).round(3)
            if m > 1:
                train[range(4), rng.permutation(4)] = new[range(4), rng.permutation(4)] = -1
            yield {"train": train, "new": new}

    def body(order: Sequence[str]) -> str:
        return f"""
            from sklearn.impute import SimpleImputer
            from sklearn.neighbors import NearestNeighbors
            from sklearn.preprocessing import {scaler.name}

            def convert(train, new):
                return train, new * {factors}

            def fill(train, new):
                imputer = SimpleImputer(strategy="{filler}").fit(train)
                return imputer.transform(train), imputer.transform(new)

            def mark(train, new):
                return np.where(train == -1, np.nan, train), np.where(new == -1, np.nan, new)

            def scale(train, new):
                scaler = {scaler.name}().fit(train)
                return scaler.transform(train), scaler.transform(new)

            def weight(train, new):
                return train * {weights}, new * {weights}

            for step in [{", ".join(order)}]:
                train, new = step(train, new)
            distances, _ = NearestNeighbors(n_neighbors={k}).fit(train).kneighbors(new)
            return distances.mean(axis=1)"""

    variant = Variant(
        statement=with_listing(
            f"""
            A field station flags odd penguins by their mean distance to the {k} nearest known birds.
            The columns are bill length, bill depth, flipper length and body mass. Their notes say:

            - Each column goes through `{scaler.name}`, fitted on the known birds with no gaps left.
            - A missing value is written as −1, in either table. It stands for the {filler} of the
              known birds that were measured.
            - In a distance, a scaled difference in {PENGUIN_UNITS[weighted][0]} is multiplied by {weight}.
            - The known birds' {measurement} is in {unit}, and the new birds' is in {new_unit}.

            Their code runs without an error, but it has one fault. Copy `my_repair(train, new)` and
            mend it, so that it does what the notes say. The known birds have shape `(n, 4)`, with
            `n` at least 12, and the new ones `(m, 4)`. No scaler's divisor is zero. Any library.""",
            as_code("my_repair", "train, new", body(faulty_order)),
        ),
        example="For five new birds you return five distances, and for one an array of one.",
        cases=cases,
        solution=oddness,
        hints=(
            "Follow one new bird through the code by hand, and then a bird with a gap in each column.",
            "Every step is right by itself. What does each take for granted about those before it?",
            "Two neighbouring steps have to change places. Try each pair: does its order matter?",
        ),
        takeaway="Right steps in the wrong order raise no error. Following one row by hand finds them.",
        worked=body(RIGHT_ORDER),
        another_way=f"""
            gaps, old_gaps = new == -1, train == -1
            filling = [np.{filler}(column[column != -1]) for column in train.T]
            old, new = np.where(old_gaps, filling, train), np.where(gaps, filling, new * {factors})
            {scaler.code("old")}
            distances = [np.sqrt((((old - row) / b * {weights}) ** 2).sum(axis=1)) for row in new]
            return [sum(sorted(each)[:{k}]) / {k} for each in distances]""",
    )

    mistakes: dict[str, tuple[str, Sequence[str]]]
    mistakes = {f"{b}_before_{a}": (message, _swapped(a, b)) for (a, b), message in swaps.items()}
    mistakes |= {
        "gaps_not_marked": ("Every −1 is taken for a real value. It marks a gap.", RIGHT_ORDER[1:]),
        "not_converted": (
            f"The two tables' {measurement} is not in the same unit. 1 {new_unit} is {factor} {unit}.",
            ("mark", "fill", "scale", "weight"),
        ),
        "not_scaled": (
            f"Your distances are in the raw units. The columns never go through `{scaler.name}`.",
            ("mark", "convert", "fill", "weight"),
        ),
        "scaler_refitted": (
            "The new birds are scaled with constants of their own. Use those of the known birds.",
            ("mark", "convert", "fill", "scale apart", "weight"),
        ),
    }
    for table_name, other in (("known", "new"), ("new", "known")):
        mistakes[f"only_{table_name}_weighted"] = (
            f"Only the {table_name} birds get the weight. The {other} ones need it too.",
            (*RIGHT_ORDER[:-1], f"weight {table_name}"),
        )
    mistakes["all_learnt_from_both"] = (
        "You learn the fillers and the scaler from both tables. The new birds get no say.",
        ("mark", "convert", "fill together", "scale together", "weight"),
    )
    if scaler is not MAX_ABS:
        mistakes["converted_after_scaling"] = (
            f"You convert the new birds after scaling, but the scaler was fitted in {unit}.",
            ("mark", "fill", "scale", "convert", "weight"),
        )
    if scaler in (STANDARD, ROBUST):
        mistakes["scaled_before_filling"] = (
            "Your scaler is fitted while the gaps are still there. The notes have them filled first.",
            _swapped("fill", "scale"),
        )
    for name, (message, order) in mistakes.items():
        variant.mistake_from(oddness, name, message, order=order)
    for name, other_fill in FILLERS:
        if name != filler:
            message = f"You fill the gaps with the {name}. The notes ask for the {filler}."
            variant.mistake_from(oddness, "another_filler", message, fill=other_fill)
    for pair, message in swaps.items():
        if set(pair).isdisjoint(fault):
            told = f"The first fault is still there, and you have added another. {message}"
            order = _swapped(pair[0], pair[1], faulty_order)
            variant.mistake_from(oddness, "second_fault_added", told, order=order)

    return variant


@problem(
    like="predict_mass",
    parameters="X, y, species, island",
    points=3,
    minutes=20,
    imports=contest.IMPORTS,
)
def my_expedition(rng: Rng) -> Variant:
    rules, (unseen, familiar) = contest.Contest.drawn(rng), rng.permutation(["species", "island"])
    destination = {
        "island": "to a fourth island, where the same three species live",
        "species": "to weigh a fourth species, which has settled on the same three islands",
    }[unseen]

    def choose(
        X: Array, y: Array, species: Array, island: Array, by: str = unseen, **changes: Any
    ) -> contest.Choice:
        groups = {
            "species": species,
            "island": island,
            "both": 3 * species + island,
            "bird": np.arange(len(y)),
            "thirds": np.sort(np.arange(len(y)) % 3),
            "fifths": np.sort(np.arange(len(y)) % 5),
        }
        return rules.choose(X, X, y, groups[by], **changes)

    # The diagnosis asks an answer to use each argument that the solution reads.
    solutions = {
        "species": lambda X, y, species, island: rules.choose(X, X, y, species),
        "island": lambda X, y, species, island: rules.choose(X, X, y, island),
    }

    def draw(rng: Rng, size: int) -> Case:
        while True:
            birds, species, island = tables.sample(rng, tables.penguins(), size)
            counts = [np.unique(groups, return_counts=True)[1] for groups in (species, island)]
            if all(len(each) == 3 and size - each.max() >= 12 for each in counts):
                return {"X": birds[:, :3], "y": birds[:, 3], "species": species, "island": island}

    variant = Variant(
        statement=f"""
            A team estimates a penguin's mass from its bill and flipper, with {rules.models}. Next
            season they take the model {destination}. Which scaler should go with them?

            Write `my_expedition(X, y, species, island)`, for the birds that they have: three lengths
            each, shape `(n, 3)`, and then each bird's mass, species and island, shape `(n,)`.
            Species and islands are numbered 0, 1 and 2, and all occur. Measure each scaler in the way that best
            mimics next season. Predict every bird once, from as many other birds as such a test allows.

            {rules.wanted}""",
        example=f'A result looks like `"{rules.names[1]}", [512.3, 468.9, 530.4]`.',
        cases=lambda rng: contest.clear_cases((partial(draw, rng, n) for n in (30, 41)), choose),
        solution=solutions[unseen],
        hints=(
            "What will be new to the model next season? The test birds should be new in the same way.",
            f"Next season, no training bird shares the test birds' {unseen}. Which folds do the same?",
            f"Hold out one {unseen} at a time, and fit the scaler and the model on the other two.",
        ),
        takeaway="A comparison answers the question that its folds ask, so cut them as the future will.",
        worked=rules.worked("X", "X", unseen),
        another_way=rules.another_way("X", "X", unseen),
    )

    for name, by, held in (
        ("other_grouping", familiar, f"one {familiar}"),
        ("one_bird_out", "bird", "one bird"),
        ("one_colony_out", "both", "one species on one island"),
        ("plain_folds", "thirds", "a third of the rows"),
        ("plain_folds", "fifths", "a fifth of the rows"),
    ):
        message = (
            f"You hold out {held} at a time, so a test bird can have training birds of its own "
            f"{unseen}. Next season it will have none."
        )
        variant.mistake_from(choose, name, message, by=by)
    rules.add_mistakes(variant, choose)

    return variant
