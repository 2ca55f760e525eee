"""The problems on 10_project."""

from typing import Any

import numpy as np

from helpers.authoring import Cases, Rng, Variant, number, pick, problem
from helpers.problems.pieces import ROBUST, SCALERS, STANDARD, Constants, table
from helpers.reference import Array, scalers

CODES = np.array([10, 20, 30, 40, 50])
FILLERS: list[tuple[str, Any]] = [("mean", np.nanmean), ("median", np.nanmedian)]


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
