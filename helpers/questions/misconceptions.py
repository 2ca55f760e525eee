"""The misconceptions that the course sets out to remove. A slip of one lesson stands in its module."""

from helpers.authoring import Misconception

MAKES_NORMAL = Misconception("Standardizing makes data normal.", "shape")
NEEDS_NORMAL = Misconception("`StandardScaler` needs normal data.", "shape", "02_shape/tumour_shape")
LIKE_A_LOGARITHM = Misconception("Scaling and a logarithm are the same kind of step.", "bend")
SCALE_THEN_SPLIT = Misconception("Scale first, then split.", "range", "08_practice/leak_size")
REFIT_ON_TEST = Misconception("The test rows get their own fit.", "range", "01_one_formula/fit_once")
STAYS_IN_RANGE = Misconception("Min-max keeps new data between 0 and 1.", "range")
REMOVES_OUTLIERS = Misconception("`RobustScaler` removes outliers.", "outliers")
ALWAYS_HELPS = Misconception("Scaling always helps nearest neighbours.", "contest")
TREES_NEED_IT = Misconception("Trees need scaling.", "threshold")
ONE_HOT_RULE = Misconception("One-hot columns must always, or never, be scaled.", "weighting", "10_project/one_hot")
CURES_COLLINEARITY = Misconception("Scaling cures collinearity.", "conditioning", "05_gradients/collinear")
CHANGES_LEAST_SQUARES = Misconception(
    "Scaling changes the fit or the p-values of least squares.", "paths", "04_penalties/t_values"
)
PENALTY_IGNORES_UNITS = Misconception("A penalty needs no scaling.", "paths")
ALONG_ROWS = Misconception("A scaler works along rows.", "one_formula", "01_one_formula/penguins")
DIVIDES_BY_ZERO = Misconception(
    "A constant column is divided by its standard deviation.", "one_formula", "07_outliers/zero_iqr"
)

CORE = tuple(value for value in list(vars().values()) if isinstance(value, Misconception))
