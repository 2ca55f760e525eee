"""The exercises of 10_project."""

import io
import pickle
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

from helpers.authoring import Cases, Rng, Written, Wrong, as_numbers, exercise
from helpers.checking.compare import alike
from helpers.checking.drivers.practice import WatchedScaler
from helpers.checking.drivers.project import fitted_then_applied, saved_and_loaded, with_its_fits
from helpers.data import PENGUIN_CATEGORIES, PENGUIN_MEASUREMENTS, load_penguins, make_t1, make_t1_regression
from helpers.reference import Array, project

Names = list[str]


def _some_penguins(rng: Rng, count: int) -> pd.DataFrame:
    return load_penguins().dropna().sample(count, random_state=rng).reset_index(drop=True)


@exercise(
    intro=(
        "A `ColumnTransformer` takes a list of `(name, step, columns)`, and sends each group of a DataFrame's columns "
        "through its own step. `SimpleImputer` fills gaps."
    ),
    imports="""
        from sklearn.compose import ColumnTransformer
        from sklearn.impute import SimpleImputer
        from sklearn.pipeline import Pipeline, make_pipeline
        from sklearn.preprocessing import OneHotEncoder, StandardScaler""",
    solution=project.make_preprocessor,
    takeaway="Each measurement now has its own a and b, and each one-hot column keeps a = 0 and b = 1.",
    hints=[
        "You need two branches: one for `measurements`, and one for `categories`. The first has two steps.",
        "Two steps in a row make a pipeline, and a pipeline can be a branch: the imputer first, then the scaler.",
        'Give `ColumnTransformer` two triples. One holds `make_pipeline(SimpleImputer(strategy="median"), '
        'StandardScaler())`, and the other `OneHotEncoder(handle_unknown="ignore")`.',
    ],
)
def make_preprocessor(rng: Rng) -> Cases:
    yield {
        "measurements": ["mass"],
        "categories": ["island"],
        "train": pd.DataFrame({"mass": [3000, 5000], "island": ["Biscoe", "Dream"]}),
        "test": pd.DataFrame({"mass": [6000, np.nan], "island": ["Dream", "Torgersen"]}),
    }
    for count, categories in ((4, PENGUIN_CATEGORIES), (2, PENGUIN_CATEGORIES[1:])):
        table, measurements = _some_penguins(rng, 16), list(map(str, rng.permutation(PENGUIN_MEASUREMENTS)[:count]))
        table.loc[[1, 13], measurements] = np.nan
        table.loc[[2, 14], "sex"] = np.nan
        table.loc[15, "island"] = "Anvers"
        yield {"measurements": measurements, "categories": list(categories), "train": table[:12], "test": table[12:]}


make_preprocessor.driven_by(fitted_then_applied)


def _two_branches(measurements: Names, categories: Names, *steps: Any, unknown: Any = "ignore") -> ColumnTransformer:
    encoder = OneHotEncoder(handle_unknown=unknown, sparse_output=False)
    return make_column_transformer((make_pipeline(*steps), measurements), (encoder, categories))


@make_preprocessor.also_right
def with_generated_names(measurements: Names, categories: Names) -> ColumnTransformer:
    return _two_branches(measurements, categories, SimpleImputer(strategy="median"), StandardScaler())


@make_preprocessor.mistake(
    "You standardized the one-hot columns too, which turns a rare category into a huge number. Leave them at 0 and 1."
)
def one_hot_standardized(measurements: Names, categories: Names) -> Pipeline:
    return make_pipeline(with_generated_names(measurements, categories), StandardScaler())


@make_preprocessor.mistake("The gaps are still there: a scaler passes NaN on. Put a `SimpleImputer` in front of it.")
def gaps_left(measurements: Names, categories: Names) -> ColumnTransformer:
    return _two_branches(measurements, categories, StandardScaler())


@make_preprocessor.mistake('You filled the gaps with the mean, which is the default. Pass `strategy="median"`.')
def mean_for_median(measurements: Names, categories: Names) -> ColumnTransformer:
    return _two_branches(measurements, categories, SimpleImputer(), StandardScaler())


@make_preprocessor.mistake("You standardized first and filled the gaps second. This exercise fills them first.")
def scaled_before_filling(measurements: Names, categories: Names) -> ColumnTransformer:
    return _two_branches(measurements, categories, StandardScaler(), SimpleImputer(strategy="median"))


@make_preprocessor.mistake(
    "Your imputer and your scaler are separate branches, which run side by side, so each measurement comes out "
    "twice. Chain them with `make_pipeline`, and make that one branch."
)
def side_by_side(measurements: Names, categories: Names) -> ColumnTransformer:
    return make_column_transformer(
        (SimpleImputer(strategy="median"), measurements),
        (StandardScaler(), measurements),
        (OneHotEncoder(handle_unknown="ignore"), categories),
    )


@make_preprocessor.mistake("The measurements are filled in but never standardized. Add the scaler to their branch.")
def only_filled(measurements: Names, categories: Names) -> ColumnTransformer:
    return _two_branches(measurements, categories, SimpleImputer(strategy="median"))


@make_preprocessor.mistake("You filled the gaps among the categories too. There, a gap counts as one more category.")
def categories_filled(measurements: Names, categories: Names) -> ColumnTransformer:
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    words = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    return make_column_transformer((numbers, measurements), (words, categories))


@make_preprocessor.mistake('A category that `fit` never saw stops your encoder. Pass `handle_unknown="ignore"`.')
def unknown_category_raises(measurements: Names, categories: Names) -> ColumnTransformer:
    return _two_branches(measurements, categories, SimpleImputer(strategy="median"), StandardScaler(), unknown="error")


@exercise(
    imports="""
        from sklearn.model_selection import GridSearchCV, cross_val_score
        from sklearn.neighbors import KNeighborsClassifier
        from sklearn.pipeline import Pipeline, make_pipeline
        from sklearn.preprocessing import MinMaxScaler""",
    solution=project.tuned_model,
    takeaway="C was chosen in the units that the model really sees, and no fold's test rows helped to set them.",
    hints=[
        "Tune the whole pipeline and not the model alone, so that the preprocessor is fitted afresh in every fold.",
        'Name the steps yourself, as in `Pipeline([("prepare", preprocessor), ("model", model)])`. '
        'The model\'s `C` is then called `"model__C"`.',
        'Fit `GridSearchCV(pipeline, {"model__C": candidates}, cv=folds)` on `X` and `y`, and return it.',
    ],
)
def tuned_model(rng: Rng) -> Cases:
    for model, candidates in ((SVC(), [0.001, 0.5, 3000.0]), (LogisticRegression(), [1e-4, 30.0, 0.02])):
        X, y = make_t1(90, random_state=rng)
        yield {
            "preprocessor": WatchedScaler(),
            "model": model,
            "X": (X * [1, 1, 100]).round(2),
            "y": y,
            "candidates": candidates,
            "folds": KFold(3, shuffle=True, random_state=int(rng.integers(1000))),
        }


@tuned_model.cases_added_in(2)
def _best_only_on_average(rng: Rng) -> Cases:
    # On these rows the last candidate has the best mean, but not the best first, last, highest or lowest score.
    X, y = make_t1(60, random_state=np.random.default_rng(235))
    yield {
        "preprocessor": WatchedScaler(),
        "model": SVC(gamma=0.1),
        "X": X.round(2),
        "y": y,
        "candidates": [30.0, 0.3, 3.0],
        "folds": KFold(3),
    }


tuned_model.driven_by(with_its_fits)


@tuned_model.judged_by
def _tunes_inside_the_folds(
    result: Any, preprocessor: Any, model: Any, X: Array, y: Array, candidates: list[float], folds: KFold
) -> None:
    training_sets = [X[train] for train, _ in folds.split(X)]
    in_folds = [rows for rows in result["_seen"] if not np.array_equal(rows, X)]
    if not result["_seen"]:
        raise Wrong("The preprocessor that you were given was never fitted.", preprocessor_left_out)
    if not in_folds:
        raise Wrong("The preprocessor was only ever fitted on all of the rows.", prepared_outside_the_folds)
    if not all(any(np.array_equal(rows, training) for training in training_sets) for rows in in_folds):
        reason = "The preprocessor was fitted on rows that are not the training rows of one of the given folds."
        raise Wrong(reason, other_folds)
    got = as_numbers(result["decision_function(X)"], (len(X),), "Your model's `decision_function(X)`")
    search = project.tuned_model(StandardScaler(), model, X, y, candidates, folds)
    means = dict(zip(candidates, search.cv_results_["mean_test_score"], strict=True))
    fits = {C: clone(search.estimator).set_params(model__C=C).fit(X, y) for C in [*candidates, model.C]}
    used = next((C for C, fit in fits.items() if alike(got, fit.decision_function(X))), None)
    if used is None:
        anew = (make_pipeline(StandardScaler(), type(model)(C=C)).fit(X, y) for C in candidates)
        if any(alike(got, fit.decision_function(X)) for fit in anew):
            raise Wrong(f"Your model is a default `{type(model).__name__}`, apart from its `C`.", settings_lost)
        raise Wrong("What you returned is not the preprocessor and the model together, fitted on all of the rows.")
    if used not in means:
        raise Wrong(f"Your model has C = {used:g}, which is not one of the candidates.", c_not_retuned)
    if not np.isclose(means[used], search.best_score_):
        best = search.best_params_["model__C"]
        reason = f"Your model has C = {used:g}, whose mean score is {means[used]:.3f}. {best:g} has {means[best]:.3f}."
        raise Wrong(reason, not_the_best_mean)


@tuned_model.also_right
def with_a_loop(preprocessor: Any, model: Any, X: Array, y: Array, candidates: list[float], folds: KFold) -> Any:
    pipelines = [make_pipeline(preprocessor, clone(model).set_params(C=C)) for C in candidates[::-1]]
    return max(pipelines, key=lambda pipeline: cross_val_score(pipeline, X, y, cv=folds).mean()).fit(X, y)


@tuned_model.mistake(
    "The preprocessor is not part of the search. Put it in one pipeline with the model, and tune that, "
    "so that each fold fits it on its own training rows."
)
def prepared_outside_the_folds(
    preprocessor: Any, model: Any, X: Array, y: Array, candidates: list[float], folds: KFold
) -> Any:
    return make_pipeline(preprocessor, GridSearchCV(model, {"C": candidates}, cv=folds)).fit(X, y)


@tuned_model.mistake("Use the `preprocessor` argument, not a new one or none, and leave out `n_jobs`.")
def preprocessor_left_out(
    preprocessor: Any, model: Any, X: Array, y: Array, candidates: list[float], folds: KFold
) -> Any:
    return GridSearchCV(model, {"C": candidates}, cv=folds).fit(X, y)


@tuned_model.mistake("You returned the model with the `C` that it came with. Return the one that the search chose.")
def c_not_retuned(preprocessor: Any, model: Any, X: Array, y: Array, candidates: list[float], folds: KFold) -> Any:
    with_a_loop(preprocessor, model, X, y, candidates, folds)
    return make_pipeline(preprocessor, model).fit(X, y)


@tuned_model.mistake("Your search splits the rows in its own way. Use the given folds, with `cv=folds`.")
def other_folds(preprocessor: Any, model: Any, X: Array, y: Array, candidates: list[float], folds: KFold) -> Any:
    return with_a_loop(preprocessor, model, X, y, candidates, KFold(folds.n_splits + 1))


@tuned_model.mistake("You built a new model, which lacks the given one's other settings. Change only its `C`.")
def settings_lost(preprocessor: Any, model: Any, X: Array, y: Array, candidates: list[float], folds: KFold) -> Any:
    return with_a_loop(preprocessor, type(model)(), X, y, candidates, folds)


@tuned_model.mistake(
    "The `C` that you return is not the one with the highest mean over the folds. Look at how you compare the "
    "candidates, and at whether a later candidate overwrites the `C` of the model that you keep."
)
def not_the_best_mean(preprocessor: Any, model: Any, X: Array, y: Array, candidates: list[float], folds: KFold) -> Any:
    return with_a_loop(preprocessor, model, X, y, candidates[:1], folds)


@exercise(
    imports="""
        import pickle
        import joblib
        from sklearn.model_selection import train_test_split
        from sklearn.pipeline import Pipeline, make_pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVC""",
    solution=project.save_pipeline,
    takeaway="Those bytes hold every a and b beside the model that learnt from them, so they can be given raw rows.",
    hints=[
        "What you save will be given raw rows. What has to happen to them before the model sees them?",
        "Chain the preprocessor and the model, fit the chain, and pass the whole of it to `pickle.dumps`.",
    ],
)
def save_pipeline(rng: Rng) -> Cases:
    for preprocessor, model in ((StandardScaler(), SVR()), (MinMaxScaler(), Ridge())):
        # Numbers to predict, since two different slips can lead to the same labels.
        X, y = make_t1_regression(90, random_state=rng)
        X = (X * [1, 0.1, 100] + [50, 0, 0]).round(2)
        yield {"preprocessor": preprocessor, "model": model, "X": X[:80], "y": y[:80], "X_new": X[80:]}


save_pipeline.driven_by(saved_and_loaded)


@save_pipeline.also_right
def with_joblib(preprocessor: Any, model: Any, X: Array, y: Array) -> bytes:
    model.fit(preprocessor.fit_transform(X), y)
    joblib.dump(make_pipeline(preprocessor, model), file := io.BytesIO())
    return file.getvalue()


@save_pipeline.mistake(
    "Your model learnt on scaled rows, but raw rows reach it unscaled, so it answers wrongly and raises no error. "
    "Save the preprocessor with it, fitted on the raw `X` and not on rows that it has already scaled."
)
def model_alone(preprocessor: Any, model: Any, X: Array, y: Array) -> bytes:
    return pickle.dumps(model.fit(preprocessor.fit_transform(X), y))


@save_pipeline.mistake("You fitted the model on the raw rows. Put the preprocessor in front of it.")
def never_prepared(preprocessor: Any, model: Any, X: Array, y: Array) -> bytes:
    return pickle.dumps(model.fit(X, y))


@save_pipeline.mistake(
    "The model learnt on raw rows, and the saved pipeline gives it scaled ones. Fit them as a chain."
)
def fitted_apart(preprocessor: Any, model: Any, X: Array, y: Array) -> bytes:
    return pickle.dumps(make_pipeline(preprocessor.fit(X), model.fit(X, y)))


@save_pipeline.mistake("You saved the pipeline before it had learnt anything. Call `fit` first.")
def saved_unfitted(preprocessor: Any, model: Any, X: Array, y: Array) -> bytes:
    return pickle.dumps(make_pipeline(preprocessor, model))


@exercise(
    intro="*Principal component analysis*, or PCA, finds the directions in which the rows vary most: its *components*.",
    imports="""
        import pandas as pd
        from sklearn.decomposition import PCA
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import MinMaxScaler, StandardScaler""",
    solution=project.component_shares,
    takeaway="With the units gone, the components describe how the features move together, and nothing else.",
    hints=[
        "`PCA` subtracts each column's mean by itself, but it divides by nothing. That part is yours.",
        "Standardize `X`, fit `PCA()` on the result, and read its `explained_variance_ratio_`.",
    ],
)
def component_shares(rng: Rng) -> Cases:
    yield {"X": np.array([[1, 100], [2, 300], [3, 200]])}
    for columns in (4, 3):
        yield {"X": _some_penguins(rng, 20)[list(PENGUIN_MEASUREMENTS[-columns:])].to_numpy()}


@component_shares.cases_added_in(2)
def _unrelated_first_and_one_row_to_spare(rng: Rng) -> Cases:
    # The first column is unrelated to the others, so an eigenvalue routine finds its middling share first.
    yield {"X": np.array([[1, 1, 2], [-1, 1, 2], [0, -2, -1], [0, 0, -3]]) * rng.integers(1, 9, 3)}
    yield {"X": rng.normal(10, 3, (7, 6)).round(1) * [1, 1, 1, 1, 100, 1e-7]}


@component_shares.also_right
def from_the_correlations(X: Array) -> Array:
    return np.linalg.eigvalsh(np.corrcoef(X.T))[::-1] / X.shape[1]


@component_shares.mistake("Those are the shares for the raw table. `PCA` centres it, but you have to scale it first.")
def pca_on_raw_units(X: Array) -> Array:
    return PCA().fit(X).explained_variance_ratio_


@component_shares.mistake("Min-max scaling evens out the ranges, and leaves the variances unequal. Standardize.")
def min_max_for_standard(X: Array) -> Array:
    return PCA().fit(MinMaxScaler().fit_transform(X)).explained_variance_ratio_


@component_shares.mistake("You divided by the variance, which makes the narrowest feature the widest. Take its root.")
def pca_over_variance(X: Array) -> Array:
    return PCA().fit(X / X.var(axis=0)).explained_variance_ratio_


@component_shares.mistake("Those are the variances. Their shares of the total are in `explained_variance_ratio_`.")
def variances_for_shares(X: Array) -> Array:
    return PCA().fit(StandardScaler().fit_transform(X)).explained_variance_


@component_shares.mistake("Your shares are right, but not in order. Sort them, largest first: `eig` does not.")
def shares_not_sorted(X: Array) -> Array:
    return np.linalg.eig(np.corrcoef(X.T))[0] / X.shape[1]


GRAMS_ALLOWED = 2


@exercise(
    intro="The task is to estimate a penguin's mass, in grams, from three of its lengths.",
    imports="""
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import MinMaxScaler, StandardScaler
        from sklearn.svm import SVR""",
    solution=project.predict_mass,
    takeaway="A target has a unit too. It goes in through (y − a)/b, and the predictions come back through a + bz.",
    hints=[
        "Three things need constants from the training rows: the features, the target, and the way back.",
        "By hand: fit on `(y_train - a) / b`, where a and b are its mean and standard deviation, and undo that on "
        "the predictions, as in lesson 01's `unscale`.",
        "Or wrap the pipeline in `TransformedTargetRegressor(pipeline, transformer=StandardScaler())`, "
        "and fit that on the raw `X_train` and `y_train`.",
    ],
)
def predict_mass(rng: Rng) -> Cases:
    for count in (12, 30):
        table = _some_penguins(rng, count + 8)[list(PENGUIN_MEASUREMENTS)].to_numpy()
        yield {"X_train": table[:count, :3], "y_train": table[:count, 3].astype(int), "X_new": table[count:, :3]}


@predict_mass.cases_added_in(2)
def _one_new_bird(rng: Rng) -> Cases:
    table = _some_penguins(rng, 11)[list(PENGUIN_MEASUREMENTS)].to_numpy()
    yield {"X_train": table[:10, :3], "y_train": table[:10, 3], "X_new": table[10:, :3]}


@predict_mass.judged_by
def _is_right_to_the_gram(result: Any, X_train: Array, y_train: Array, X_new: Array) -> None:
    # SVR stops near its best fit, so two right methods can differ by a gram.
    got, expected = as_numbers(result, (len(X_new),)), project.predict_mass(X_train, y_train, X_new)
    worst = np.abs(got - expected).argmax()
    if abs(got[worst] - expected[worst]) > GRAMS_ALLOWED:
        raise Wrong(f"The prediction for row {worst} is {got[worst]:.6g}, and should be {expected[worst]:.0f} grams.")


def _with_scaled_target(*steps: Any) -> TransformedTargetRegressor:
    return TransformedTargetRegressor(make_pipeline(*steps, SVR()), transformer=StandardScaler())


@predict_mass.also_right
def with_a_wrapper(X_train: Array, y_train: Array, X_new: Array) -> Array:
    return _with_scaled_target(StandardScaler()).fit(X_train, y_train).predict(X_new)


@predict_mass.mistake(
    "Your predictions are still in scaled units. The way back needs the mean and the standard deviation that "
    "`y_train` had before you scaled it."
)
def left_in_scaled_units(X_train: Array, y_train: Array, X_new: Array) -> Array:
    z = (y_train - y_train.mean()) / y_train.std()
    return make_pipeline(StandardScaler(), SVR()).fit(X_train, z).predict(X_new)


@predict_mass.mistake("You standardized the features but not the target, so every prediction is near its middle.")
def target_left_raw(X_train: Array, y_train: Array, X_new: Array) -> Array:
    return make_pipeline(StandardScaler(), SVR()).fit(X_train, y_train).predict(X_new)


@predict_mass.mistake(
    "You fitted the scaler again on `X_new`. New rows get the training rows' constants: `transform` only."
)
def refitted_on_new_rows(X_train: Array, y_train: Array, X_new: Array) -> Array:
    Z_train, Z_new = (StandardScaler().fit_transform(table) for table in (X_train, X_new))
    return _with_scaled_target().fit(Z_train, y_train).predict(Z_new)


@predict_mass.mistake("You standardized the target but not the features. The kernel needs them on one yardstick.")
def features_left_raw(X_train: Array, y_train: Array, X_new: Array) -> Array:
    return _with_scaled_target().fit(X_train, y_train).predict(X_new)


@predict_mass.mistake("You scaled the target to run from 0 to 1. Standardize it: `SVR`'s settings depend on its unit.")
def min_max_target(X_train: Array, y_train: Array, X_new: Array) -> Array:
    model = _with_scaled_target(StandardScaler()).set_params(transformer=MinMaxScaler())
    return model.fit(X_train, y_train).predict(X_new)


@exercise(
    solution=project.score_by_time,
    takeaway="The scaler and the model both saw only the past, as they will on the day that you rely on them.",
    hints=[
        "A comparison such as `time < cutoff` gives a mask with one entry for each row. It needs no sorting.",
        "Fit on the rows that the mask picks, and score on the others, which `~mask` picks.",
    ],
)
def score_by_time(rng: Rng) -> Cases:
    X, y, time = np.array([[0], [9], [1], [2]]), np.array([0, 1, 0, 1]), np.array([2007, 2008, 2009, 2009])
    yield {"model": KNeighborsClassifier(1), "X": X, "y": y, "time": time, "cutoff": 2009}
    for cutoff, neighbours in ((2008, 3), (2009, 15), (2010, 7)):
        X, y = make_t1(400, random_state=rng)
        time = rng.integers(2007, 2011, len(X))
        X[:, 0] += (time - 2007) / 2
        model = make_pipeline(StandardScaler(), KNeighborsClassifier(neighbours))
        yield {"model": model, "X": (X * [1, 1, 100]).round(2), "y": y, "time": time, "cutoff": cutoff}
    X, time = rng.normal(size=(30, 2)).round(2), rng.permutation(30)
    yield {"model": Ridge(), "X": X, "y": (X.sum(axis=1) + time / 20).round(2), "time": time, "cutoff": 20}


@score_by_time.also_right
def with_one_fold(model: Any, X: Array, y: Array, time: Array, cutoff: int) -> float:
    return cross_val_score(model, X, y, cv=[(np.flatnonzero(time < cutoff), np.flatnonzero(time >= cutoff))])[0]


@score_by_time.mistake("You fitted on every row, so the model has already seen the future that it is tested on.")
def fitted_on_everything(model: Any, X: Array, y: Array, time: Array, cutoff: int) -> float:
    return model.fit(X, y).score(X[time >= cutoff], y[time >= cutoff])


@score_by_time.mistake("You scored the training rows. Score the rows from `cutoff` on.")
def scored_on_the_past(model: Any, X: Array, y: Array, time: Array, cutoff: int) -> float:
    return model.fit(X[time < cutoff], y[time < cutoff]).score(X[time < cutoff], y[time < cutoff])


@score_by_time.mistake("You scored only the rows recorded exactly at `cutoff`. Score the later ones too.")
def only_the_cutoff_scored(model: Any, X: Array, y: Array, time: Array, cutoff: int) -> float:
    return model.fit(X[time < cutoff], y[time < cutoff]).score(X[time == cutoff], y[time == cutoff])


@score_by_time.mistake("You work out an accuracy, which suits only a classifier. Return the model's own `score`.")
def accuracy_for_any_model(model: Any, X: Array, y: Array, time: Array, cutoff: int) -> float:
    return np.mean(model.fit(X[time < cutoff], y[time < cutoff]).predict(X[time >= cutoff]) == y[time >= cutoff])


explain_project = Written(
    "explain_project",
    intro="The penguin table holds lengths in millimetres, a mass in grams, and categories such as the island.",
    hints=[
        "Which rows did the scaler learn from, and which of them were later used to test? Which columns needed it?",
        "C was chosen while the features were in grams and millimetres. Does it mean the same after scaling?",
        "Next month a new penguin arrives, as raw measurements. What must happen to them before the SVC sees them?",
    ],
)
