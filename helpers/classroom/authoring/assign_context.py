"""What a lesson's exercise or question needs in order to stand alone. One that needs nothing has no entry."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Context:
    """`before` goes above the lesson's text, and `reworded` replaces what points back into the lesson."""

    before: str = ""
    reworded: dict[str, str] = field(default_factory=dict)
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
    "rescale": Context(
        reworded={
            "Each exercise has two cells. You write a function in the first, and the second checks it.": "",
            "First run both cells as they are, to see what an unsolved check looks like. Then replace the line "
            "`raise NotImplementedError()` with your code and run both again. Try a wrong answer too, such as "
            "`return x - a / b`.": "",
        }
    ),
    "explain_yardstick": Context(
        reworded={
            "Every lesson ends with one question to answer in words. In a class, a person marks it. "
            "Here is one for practice.": ""
        }
    ),
    "scaler_constants": Context(SCALING),
    "unscale": Context(SCALING),
    "recover_constants": Context(SCALING),
    "standardized_moment": Context(reworded={"Both numbers belong": "Skewness and kurtosis belong"}),
    "moment_after": Context(
        MOMENTS,
        {
            "The three-step argument above used $b > 0$ in one place. Find it, and work out what happens without it.": (
                "No map $(x - a)/b$ with $b > 0$ changes such a moment. Work out what happens for other $b$."
            ),
        },
    ),
    "standard_but_skewed": Context(
        MOMENTS,
        {"Settle the opening question with a counter-example.": "Show that standardized does not mean normal."},
    ),
    "remove_skew": Context(
        f"{MOMENTS} The *power transform* $(x^p - 1)/p$ changes it, and at $p = 0$ stands for $\\log x$.", minutes=15
    ),
    "nearest_label": Context("Distance is measured in a straight line."),
    "knn_flip": Context(
        reworded={
            "Our example needed a large divisor.": "Dividing one feature by a large number can change which point is "
            "nearest, in a straight line."
        }
    ),
    "restoring_divisors": Context(f"{T1} In *15-NN*, the 15 nearest training points vote on a label."),
    "equivalent_penalties": Context(
        r"*Ridge* finds the coefficients $\theta$ that minimize the squared error plus $\alpha \sum_j \theta_j^2$."
    ),
    "explain_penalties": Context(reworded={"Return to the opening. ": ""}),
    "lasso_drops_best": Context(f"{T1} Lasso *drops* a feature by giving it a coefficient of 0.", minutes=20),
    "gradient_descent": Context(
        "A linear model's *loss* is half its mean squared error, and the *gradient* says which way that rises.",
        minutes=15,
    ),
    "hessian": Context(
        f"{DESIGN} Picture the loss, half the mean squared error, as a landscape over the parameters, with a valley. "
        "Its *curvature* is how sharply it bends upwards in some direction.",
        {", with the design matrix $D$,": ""},
    ),
    "condition_number": Context(f"{KAPPA} `np.linalg.eigvalsh` finds eigenvalues."),
    "steps_needed": Context(
        f"Gradient descent walks down a valley whose curvatures are the eigenvalues of a matrix. {KAPPA}"
    ),
    "offset_for": Context(
        KAPPA,
        {
            "For nearest neighbours, ridge and lasso, $a$ cancelled or was absorbed. Not so here. ": "",
            ", as in the example for `hessian`": "",
            " You can confirm that in the first lab.": "",
        },
        minutes=20,
    ),
    "candidate_thresholds": Context(reworded={"placed as in the cell above": "at the middle of that gap"}),
    "best_split": Context(SPLITS, minutes=15),
    "switching_point": Context(SPLITS, minutes=20),
    "normal_quantile": Context(reworded={" You will need quantiles, so build that tool first.": ""}),
    "iqr_constant": Context(
        "`RobustScaler` subtracts the median, and divides by the distance between two given percentiles.",
        {"Make your argument general. ": "", "Use your `normal_quantile`, or `norm.ppf`": "You may use `norm.ppf`"},
    ),
    "robust_scale": Context(f"{ROBUST} Like the other scalers, it replaces a scale of zero by 1."),
    "mixture_std": Context(
        reworded={
            "The standard scaler's 0.1 can be derived too.": "A few outliers can inflate a standard deviation.",
            "That is the $b$ which left the inliers": "Dividing by that leaves the other values",
        }
    ),
    "inlier_spread": Context(
        f"{ROBUST} The *inliers* are the values that are not outliers, and their *spread* is their standard deviation.",
        {"Derive the first three of those numbers. ": "", "You may use `norm`": "You may use `norm.ppf` from SciPy"},
        minutes=20,
    ),
    "break_robust": Context(ROBUST, {"Now break it": "Break it"}),
    "scale_sparse": Context(
        "A *sparse* table stores only the values that are not zero.",
        {"the four scalers": "`StandardScaler`, `MinMaxScaler`, `MaxAbsScaler` and `RobustScaler`"},
    ),
    "name_failure": Context(minutes=25),
    "MeanDeviationScaler": Context(
        f"{SCALING} In a pipeline it is a class: `fit` stores the constants on `self`, under names that end in an "
        "underscore, and returns `self`. `np.nanmean`, `np.nanmin` and `np.nanmax` skip NaN. Beware that rounding can "
        "leave a constant column with a spread that is not quite zero.",
        {
            "a fifth scaler": "a scaler of your own",
            "such as the one above": "such as one that is 0.1 throughout",
        },
        minutes=25,
    ),
    "three_panels": Context(
        "A matrix's *condition number* is its largest eigenvalue divided by its smallest.",
        {
            "In A and C, standardizing removes the problem. In B it *is* the problem, and it takes another scaler to "
            "mend it.": "",
            "all three tests": "three tests",
            " and data like the figure's": ", three mildly correlated features, and 1% of `x` near 100",
        },
        minutes=20,
    ),
    "compare_scalers": Context(
        'A *leak* is any path by which the test rows influence training. `"passthrough"` is a pipeline\'s word for a '
        "step that does nothing.",
        {"all three data sets": "scikit-learn's wine, breast cancer and digits data"},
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
    "tuned_model": Context(
        reworded={
            "In lesson 09, `GridSearchCV(pipeline, grid, cv=folds)` tried several scalers. It can also": (
                "`GridSearchCV(pipeline, grid, cv=folds)` cross-validates each setting in `grid`. It can"
            )
        }
    ),
    "explain_project": Context(
        "The penguin table holds lengths in millimetres, a mass in grams, and categories such as the island."
    ),
    "save_pipeline": Context(reworded={" `joblib` is built on those two.": "", "the station": "another program"}),
    "component_shares": Context(
        "*Principal component analysis*, or PCA, finds the directions in which the rows vary most: its *components*."
    ),
    "predict_mass": Context("The task is to estimate a penguin's mass, in grams, from three of its lengths."),
}
