"""Definitions and figures that introduce an item in a homework, where its lesson does not."""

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
