"""What a lesson's exercise or question needs in order to stand alone. One that needs nothing has no entry."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Context:
    """`before` goes above the lesson's text."""

    before: str = ""
    # Where the estimate from its points is too low.
    minutes: int | None = None


SCALING = "A scaler turns each feature $x$ into $z = (x - a)/b$, with a centre $a$ and a positive scale $b$."
MOMENTS = (
    r"The $k$-th *standardized moment* of a feature is the mean of $(x - \bar{x})^k$, divided by "
    r"$(\text{variance})^{k/2}$. The third is the *skewness*."
)
T1 = "T1 is the course's toy data: three standard normal features, of which the first matters most to the target."
DESIGN = "The *design matrix* $D$ is the table `X`, of $n$ rows, with a column of ones in front for the intercept."
KAPPA = (
    rf"{DESIGN} The *Hessian* of least squares is $H = D^\top D / n$, and its *condition number* $\kappa$ is its "
    "largest eigenvalue divided by its smallest."
)
SPLITS = (
    "A decision tree sends a row left if its feature is at most a *threshold*. Its candidates for that threshold are "
    "the midpoints of the gaps between neighbouring distinct training values."
)
ROBUST = "`RobustScaler()` subtracts the median and divides by the IQR, the distance between the two quartiles."
MEASUREMENTS = """\
Wine has 13 chemical measurements in different units, and one of them supplies 99.8% of the squared distance. Digits \
has 64 pixels, each from 0 to 16, and those at the edge are nearly always blank. Here is the accuracy of 15-NN, as the \
mean ± the standard deviation over 50 folds.

| Data set | Unscaled | `StandardScaler` | `RobustScaler` |
|:--|:--|:--|:--|
| wine | 0.701 ± 0.050 | 0.965 ± 0.029 | 0.959 ± 0.028 |
| digits | 0.977 ± 0.007 | 0.965 ± 0.008 | 0.895 ± 0.014 |

On wine, fold by fold, `StandardScaler` leads `RobustScaler` by 0.006 ± 0.020."""

CONTEXT = {
    "scaler_constants": Context(SCALING),
    "unscale": Context(SCALING),
    "recover_constants": Context(SCALING),
    "moment_after": Context(MOMENTS),
    "standard_but_skewed": Context(MOMENTS),
    "remove_skew": Context(
        f"{MOMENTS} The *power transform* $(x^p - 1)/p$ changes it, and at $p = 0$ stands for $\\log x$.", minutes=15
    ),
    "nearest_label": Context("Distance is measured in a straight line."),
    "knn_flip": Context("Distance is measured in a straight line."),
    "restoring_divisors": Context(f"{T1} In *15-NN*, the 15 nearest training points vote on a label."),
    "equivalent_penalties": Context(
        r"*Ridge* finds the coefficients $\theta$ that minimize the squared error plus $\alpha \sum_j \theta_j^2$."
    ),
    "lasso_drops_best": Context(f"{T1} Lasso *drops* a feature by giving it a coefficient of 0.", minutes=20),
    "gradient_descent": Context(
        "A linear model's *loss* is half its mean squared error, and the *gradient* says which way that rises.",
        minutes=15,
    ),
    "hessian": Context(
        f"{DESIGN} Picture the loss, half the mean squared error, as a landscape over the parameters, with a valley. "
        "Its *curvature* is how sharply it bends upwards in some direction."
    ),
    "condition_number": Context(f"{KAPPA} `np.linalg.eigvalsh` finds eigenvalues."),
    "steps_needed": Context(
        f"Gradient descent walks down a valley whose curvatures are the eigenvalues of a matrix. {KAPPA}"
    ),
    "offset_for": Context(KAPPA, minutes=20),
    "candidate_thresholds": Context(
        "A decision tree splits rows at a *threshold* on one feature. scikit-learn places it at the middle of a gap."
    ),
    "best_split": Context(SPLITS, minutes=15),
    "switching_point": Context(SPLITS, minutes=20),
    "iqr_constant": Context(
        "`RobustScaler` subtracts the median, and divides by the distance between two given percentiles."
    ),
    "robust_scale": Context(f"{ROBUST} Like the other scalers, it replaces a scale of zero by 1."),
    "inlier_spread": Context(
        f"{ROBUST} The *inliers* are the values that are not outliers, and their *spread* is their standard deviation.",
        minutes=20,
    ),
    "break_robust": Context(ROBUST),
    "scale_sparse": Context(
        "A *sparse* table stores only the values that are not zero. The four scalers are `StandardScaler`, "
        "`MinMaxScaler`, `MaxAbsScaler` and `RobustScaler`."
    ),
    "name_failure": Context(minutes=25),
    "MeanDeviationScaler": Context(
        f"{SCALING} In a pipeline it is a class: `fit` stores the constants on `self`, under names that end in an "
        "underscore, and returns `self`. `np.nanmean`, `np.nanmin` and `np.nanmax` skip NaN. Beware that rounding can "
        "leave a constant column with a spread that is not quite zero.",
        minutes=25,
    ),
    "three_panels": Context(
        "A matrix's *condition number* is its largest eigenvalue divided by its smallest.", minutes=20
    ),
    "compare_scalers": Context(
        'A *leak* is any path by which the test rows influence training. `"passthrough"` is a pipeline\'s word for a '
        "step that does nothing."
    ),
    "explain_real_data": Context(MEASUREMENTS),
    "choose_scaler": Context(
        "A scaler's *leads* are its scores minus the default's, fold by fold. As a rule of thumb, it is **clearly "
        "better** when its mean lead is greater than the standard deviation of its leads."
    ),
    "make_preprocessor": Context(
        "A `ColumnTransformer` takes a list of `(name, step, columns)`, and sends each group of a DataFrame's columns "
        "through its own step. `SimpleImputer` fills gaps."
    ),
    "explain_project": Context(
        "The penguin table holds lengths in millimetres, a mass in grams, and categories such as the island."
    ),
    "component_shares": Context(
        "*Principal component analysis*, or PCA, finds the directions in which the rows vary most: its *components*."
    ),
    "predict_mass": Context("The task is to estimate a penguin's mass, in grams, from three of its lengths."),
}
