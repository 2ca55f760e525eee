"""The problems on 10_project."""

import numpy as np

from helpers.checking import Cases, Rng
from helpers.problems.pieces import SCALERS, table
from helpers.problems.problem import Variant, number, pick, problem
from helpers.reference import Array, scalers

CODES = np.array([10, 20, 30, 40, 50])


@problem(like="make_preprocessor", parameters="train, new", points=3, minutes=20)
def my_columns(rng: Rng) -> Variant:
    scaler, weight = pick(rng, SCALERS), number(rng, 1.2, 4, 1)
    plain, weighted, category, row_number = rng.permutation(4).tolist()
    filler, fill = pick(rng, [("mean", np.nanmean), ("median", np.nanmedian)])
    measured = [plain, weighted]

    def prepared(train: Array, new: Array, weight: float = weight) -> Array:
        values = fill(train[:, measured], axis=0)
        old, fresh = (np.where(np.isnan(rows[:, measured]), values, rows[:, measured]) for rows in (train, new))
        one_hot = new[:, [category]] == np.unique(train[:, category])
        return np.column_stack([scalers.scale(old, fresh, kind=scaler.kind) * [1, weight], one_hot])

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
        return prepared(train, new, weight=1)

    return variant
