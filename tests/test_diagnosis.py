"""Wrong answers that no exercise lists, and the cause that each has to get."""

import numpy as np
import pytest

from helpers import exercises, problems
from helpers.checking import Status, diagnosis, judge
from helpers.checking.diagnosis import Kind, budget
from helpers.checking.diagnosis.edits import Rank, small_edits
from helpers.checking.diagnosis.failed_answer import FailedAnswer
from helpers.checking.diagnosis.program import read
from helpers.checking.display import as_text
from helpers.checking.local import LocalRunner
from helpers.checking.protocol import Request
from tests.answers import exercise_and_function, read_answers
from tests.support.lessons import LESSON_OF, as_learner, cells_of


def verdict_of(code, **options):
    """The exercise is the last thing that the code defines."""
    exercise_id = next(line for line in code.split("\n")[::-1] if line.startswith(("def ", "class ")))
    exercise_id = exercise_id.split()[1].partition("(")[0]
    names = as_learner(code, as_learner(cells_of(LESSON_OF[exercise_id])["setup"]["source"]))
    return judge(exercises.find(exercise_id), names[exercise_id], **options)


SCALER = """class MeanDeviationScaler(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.a_ = np.nanmean(X, axis=0)
        b = np.nanmean(np.abs(X - self.a_), axis=0)
        self.b_ = np.where(np.nanmin(X, axis=0) == np.nanmax(X, axis=0), 1, b)
        return self
    def transform(self, X):
        return (X - self.a_) / self.b_"""
EXACT_ZERO = SCALER.replace("np.nanmin(X, axis=0) == np.nanmax(X, axis=0)", "b == 0")
POWERS = """def remove_skew(x):
    candidates = [np.log(x) if p == 0 else (x**p - 1) / p for p in np.arange(-1, 1.01, 0.1)]
    return min(candidates, key=lambda values: abs(skew(values)))"""
FLIP = "def knn_flip(divisor):\n    return [[1, 0], [0, {}]], [0, 1], [0, 0]"
STANDARDIZE = "def standardize_test(A, B):\n    return (B - A.mean(axis=0)) / {}"

QUANTILE = """def normal_quantile(p):
    low, high = -10, 10
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if 0.5 * (1 + math.erf(middle / 2**0.5)) < p else (low, middle)
    return middle
"""
BRANCHES = """def make_preprocessor(measurements, categories):
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return ColumnTransformer([("n", numbers, measurements), ("c", OneHotEncoder(handle_unknown="ignore"), categories)])
"""
CONSTANTS = """def scaler_constants(X, kind):
    low, high = np.percentile(X, [25, 75], axis=0)
    if kind == "robust":
        return (low + high) / 2, high - low
    if kind == "standard":
        return X.mean(0), X.std(0)
    return (X.min(0), np.ptp(X, axis=0)) if kind == "minmax" else (np.zeros(X.shape[1]), abs(X).max(0))"""
FOLDS = "def honest_scores(scaler, model, X, y, folds):\n    for train, test in {}:\n        pass"

CAUSES = [
    (
        f"{QUANTILE}def iqr_constant(low=25, high=75):\n    return 1 / (normal_quantile(high) - normal_quantile(low))",
        Kind.NUMBER,
        "`high` is a percentage where a fraction is needed",
    ),
    (BRANCHES.replace("numbers, measurements", "numbers, [measurements]"), Kind.SHAPE, "`[measurements]` makes a new"),
    (BRANCHES.replace("StandardScaler()", "StandardScaler"), Kind.PYTHON, "`StandardScaler` is the class itself"),
    (FOLDS.format("folds"), Kind.PYTHON, "`folds` does not get the folds"),
    (
        "def inlier_spread(share):\n    return 1 / np.diff(norm.ppf(np.array([0.25, 0.75]) / (1 - share)))",
        Kind.SHAPE,
        "an array with one entry",
    ),
    ("def scale_risk(x):\n    return 'Constant' if np.ptp(x) == 0 else 'fine'", Kind.PYTHON, "is not spelt as"),
    (CONSTANTS, Kind.INPUTS, "where `kind` is `'robust'`"),
    (
        "def flip_divisor(near, far, query):\n    n, f = (near - query) ** 2, (far - query) ** 2\n"
        "    return np.sqrt((f[1] - n[1]) / (n[1] - f[0]))",
        Kind.NUMBER,
        "is the wrong position",
    ),
    (
        "def restoring_divisors(X_train):\n    return X_train.mean(axis=0), X_train.std(axis=0)",
        Kind.SHAPE,
        "among the several things",
    ),
    (
        "def unscale(Z, a, b):\n    X = [[0] * len(a)] * len(Z)\n    for i, j in np.ndindex(Z.shape):\n"
        "        X[i][j] = Z[i, j] * b[j] + a[j]\n    return X",
        Kind.PYTHON,
        "one and the same row",
    ),
    (FLIP.format("divisor**0.5").replace("[0, 0]", "np.zeros((1, 2))"), Kind.SHAPE, "has an axis too many"),
    (
        "def component_shares(X):\n    v = np.linalg.eigvalsh(np.corrcoef(X.T))\n    return v / v.sum()",
        Kind.ORDER,
        "in reverse order",
    ),
    (
        "def switching_point(a, b, f):\n    x = np.linspace(a, b, 10)\n"
        "    return x[np.argmax((x < (a + b) / 2) != (f(x) < (f(a) + f(b)) / 2))]",
        Kind.KNOWN,
        "beyond the second threshold",
    ),
    ("def unscale(Z, a, b):\n    return Z / b + a", Kind.OPERATOR, "Line 2: `Z / b` should multiply."),
    ("def mixture_std(e, m):\n    return (1 + e * (1 - e) * m**2) ** 1 / 2", Kind.ORDER, "brackets"),
    (
        "def steps_needed(k, s):\n    r = k - 1 / k + 1\n    return math.ceil(math.log(s) / math.log(r))",
        Kind.ORDER,
        "brackets are missing",
    ),
    (STANDARDIZE.format("A.std(axis=0, ddof=1)"), Kind.FUNCTION, "n − 1"),
    (STANDARDIZE.format("np.sqrt(((A - A.mean(0)) ** 2).sum(0) / (len(A) - 1))"), Kind.NUMBER, "n − 1"),
    (STANDARDIZE.format("[__import__('statistics').stdev(map(float, c)) for c in A.T]"), Kind.FUNCTION, "n − 1"),
    (STANDARDIZE.format("B.std(axis=0)"), Kind.VARIABLE, "`B` in `B.std(axis=0)`"),
    ("def w(A):\n    return A.std()\n" + STANDARDIZE.format("w(A)"), Kind.AXIS, "Line 2: `A.std()`"),
    ("def iqr_constant(low=25, high=75):\n    return 0.7413", Kind.KNOWN, "typed-in"),
    ("price = 2\ndef equivalent_penalties(alpha, b):\n    return price * b**2", Kind.UNUSED, "`price`"),
    (
        "def rescale(x, a, b):\n    z = []\n    for v in x:\n        z.append((v - a) / b)\n        return z",
        Kind.FLOW,
        "inside the loop",
    ),
    ("def rescale(x, a, b):\n    for v in x:\n        return (v - a) / b", None, "ends in the loop's first round"),
    (
        "def rescale(x, a, b):\n    z = x.copy()\n    z[:] = (x - a) / b\n    return z",
        Kind.INTEGERS,
        "`x.copy()` makes an array of integers",
    ),
    ("def original_units(c, i, a, b):\n    c /= b\n    return c, i - c @ a", Kind.INTEGERS, "array that was passed in"),
    ("def original_units(c, i, a, b):\n    return c * b, i + (c / b) @ a", Kind.OPERATOR, "two slips"),
    ("def unscale(Z, a, b):\n    return np.array([z * b + a for z in Z]).T", Kind.AXIS, "should not be transposed"),
    ("def rescale(x, a, b):\n    return x[:, None, None] @ x", Kind.SHAPE, "(3, 1, 1) and (3,)"),
    (
        "def share_outside(A, B):\n    return (B < A.min(0) or B > A.max(0)).mean(0)",
        Kind.PYTHON,
        "`or` does not combine arrays",
    ),
    (SCALER.replace("a_", "a").replace("b_", "b"), Kind.PYTHON, "underscore"),
    (SCALER.replace("X - self.a_) /", "X + self.a_) /"), Kind.OPERATOR, "Line 8"),
    (EXACT_ZERO, Kind.KNOWN, "rounding error"),
    (EXACT_ZERO.replace("self.a_ =", "X = X[~np.isnan(X).any(1)]; self.a_ ="), None, "Also: A constant column"),
    (EXACT_ZERO.replace("b == 0", "b < 1e-6"), Kind.ROUNDING, "is too coarse"),
    (FLIP.format("divisor - 0.5"), Kind.KNOWN, "starts too close"),
    (FLIP.format("0.99 * divisor"), Kind.KNOWN, "starts too close"),
    (FLIP.format("divisor + 1"), Kind.KNOWN, "starts too far"),
    (FLIP.format("1.001"), Kind.UNUSED, "`divisor`"),
    (POWERS, Kind.KNOWN, "misses 0 by a rounding error"),
]


@pytest.mark.parametrize(("code", "kind", "words"), CAUSES, ids=[words for *_, words in CAUSES])
def test_an_unlisted_slip_gets_its_cause(code, kind, words):
    verdict = verdict_of(code)
    assert verdict.status in (Status.WRONG, Status.CRASHED)
    assert words in verdict.diagnosis and verdict.cause_kind == (kind or verdict.cause_kind) in set(Kind)


EXPLAINED = [answer for answer in read_answers() if "says" in answer]


@pytest.mark.parametrize("answer", EXPLAINED, ids=[f"{answer['exercise']}: {answer['slip']}" for answer in EXPLAINED])
def test_each_kind_of_slip_gets_its_cause_in_any_spelling(answer):
    cause = judge(*exercise_and_function(answer)).diagnosis
    assert answer["says"] in cause
    assert "not_the_cause" not in answer or answer["not_the_cause"] not in cause


def test_a_bug_in_the_diagnosis_fails_a_test_and_costs_a_learner_only_that_detector(monkeypatch):
    code = "def unscale(Z, a, b):\n    return Z / b + a"
    monkeypatch.setattr(diagnosis, "rearranged", lambda failed: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        verdict_of(code)
    monkeypatch.setattr(diagnosis, "RAISE_BUGS", False)
    assert "should multiply" in verdict_of(code).diagnosis


@pytest.mark.parametrize(
    ("problem_id", "body", "words", "false_words"),
    [
        ("my_range", "p = 14 / (n + 1)\nreturn 1 - p, (1 - p) ** 71", "taken from 1", "off by one"),
        ("my_range", "p = 14 / (n + 1)\nreturn p, p**71", "other share", "second thing"),
        ("my_margin", "L = rivals - default\nreturn L.mean(1) - L.std(1)", "", "feature"),
        (
            "my_margin",
            "L = rivals - default\nreturn L.mean(1) - 1.51 * L.std(1) / np.sqrt(L[0].size)",
            "should not divide",
            "sign",
        ),
    ],
)
def test_an_edit_or_a_relation_that_only_happens_to_fit_is_not_told(problem_id, body, words, false_words):
    problem = problems.find(problem_id)
    answer = as_learner(f"import numpy as np\n{problem.as_code(body)}")[problem_id]
    cause = judge(problem.for_practice(1), answer).diagnosis or ""
    assert words in cause and false_words not in cause


def test_the_mended_code_is_not_shown():
    assert "Z * b" not in as_text(verdict_of("def unscale(Z, a, b):\n    return Z / b + a"))


def test_agreement_on_some_cases_is_no_cause():
    verdict = verdict_of("def moment_after(m, k, a, b):\n    return -m if b < 0 and k % 2 == 0 else m")
    assert verdict.mistake is None and "k % 2 == 0" in verdict.diagnosis


PAIR_BY_PAIR = """
def distance_shares(X):
    pairs = [(X[i] - X[j]) ** 2 for i in range(len(X)) for j in range(i)]
    return np.mean([pair / pair.sum() for pair in pairs if pair.sum() > 0], axis=0)
"""


def test_a_named_mistake_with_a_guard_against_its_nan_takes_no_search(monkeypatch):
    monkeypatch.setattr(FailedAnswer, "results", lambda *_: pytest.fail("An edit was tried."))
    assert verdict_of(PAIR_BY_PAIR).mistake == "shares_averaged"


def test_an_answer_with_no_simple_cause_gets_none():
    verdict = verdict_of("def mixture_std(share, place):\n    return 7 + np.cos(share * place)")
    assert verdict.status is Status.WRONG and verdict.diagnosis is None and verdict.cause_kind is None


def test_a_fresh_failure_has_a_cause_and_shows_no_case():
    code = "def rescale(x, a, b):\n    return x[:2] @ x if {} else (x - a) / b"
    seen = []
    judge(exercises.find("rescale"), lambda x, a, b: seen.append(float(a)))
    verdict = verdict_of(code.format(f"a not in {seen}"), fresh=True)
    assert verdict.status is Status.CRASHED and verdict.details == {}
    assert "matrix product" in verdict.diagnosis and "(4,)" not in as_text(verdict)


def test_changing_the_callers_array_earns_a_remark_and_the_points():
    verdict = verdict_of("def rescale(x, a, b):\n    x -= a\n    return x / b")
    assert verdict.status is Status.RIGHT and "changes `x` in place" in as_text(verdict)
    assert verdict_of("def rescale(x, a, b):\n    return (x - a) / b").remark is None


@pytest.mark.parametrize("places", [3, 5, 7, 9])
def test_no_seed_decides_the_grade_of_a_rounded_answer(places):
    code = f"""def flip_divisor(near, far, query):
    d = (far - query) ** 2 - (near - query) ** 2
    return round(np.sqrt(-d[1] / d[0]), {places})"""
    exercise, answer = exercises.find("flip_divisor"), as_learner(f"import numpy as np\n{code}")["flip_divisor"]
    assert {judge(exercise, answer, fresh=True, seed=seed).status for seed in range(30)} == {
        judge(exercise, answer).status
    }


def test_importing_a_library_is_not_using_it():
    code = "def rescale(x, a, b):\n    from scipy import constants\n    return (x - a) / b"
    assert verdict_of(code).status is Status.RIGHT


SCOPES = """import numpy as np
seen = []
def größe(column, power=2):
    return np.std(column) ** power
def f(X, k):
    seen.append(k)
    X -= np.median(X, axis=0)
    centre = np.median(X + 1, axis=0)
    centre += len(seen)
    def shifted(row):
        return max(row[0], k) - centre[1:]
    rows = [shifted(row) for row in X if f"{k}"]
    return sum(größe(c) for c in X.T), sorted(rows, key=lambda row: -row[0])"""
CLASS = """import numpy as np
class Base:
    start = 3
    def fit(self, X):
        self.__mean = X.mean(axis=0) + self.start
        return self.__mean
class Scaler(Base):
    def fit(self, X):
        return super().fit(X[:, ::-1] * 2)
def f(X, k):
    return Scaler().fit(X) / k"""


@pytest.mark.parametrize("code", [SCOPES, CLASS], ids=["scopes", "class"])
def test_an_edit_gives_in_a_batch_what_its_text_gives_alone(code):
    runner, calls = LocalRunner(as_learner(code)["f"]), [[np.array([[1.0, 7], [4, 2], [9, 5]]), 2]]
    edits = list(small_edits(read(runner.answer_code()), Rank.USUAL))
    (batch,) = runner.run(Request(calls, seconds=1, alternatives=[edit.alternative for edit in edits]))
    alone = [runner.run(Request(calls, seconds=1, edits={edit.source.name: edit.text}))[0].result for edit in edits]
    assert list(map(repr, batch.result)) == list(map(repr, alone))
    assert len(set(map(repr, alone))) > 10


def test_an_endless_or_huge_edit_costs_its_batch_only_its_own_result():
    text = "def f(x):\n    while x < 5:\n        x += 1\n    return x"
    at = text.index("1")
    steps = ["(0)", "(10 ** 10 ** 10)", "(_numpy_.ones((10**5, 10**5)))", "(", "(unknown)", "(4)"]
    request = Request([[3]], seconds=0.05, alternatives=[("f", ((at, at + 1, step),)) for step in steps])
    assert LocalRunner(as_learner(text)["f"]).run(request)[0].result == [None] * 5 + [7]


def test_a_search_in_vain_tries_the_same_edits_whatever_the_size_of_its_batches(monkeypatch):
    monkeypatch.setattr(budget, "MOST_EDITS", 300)
    monkeypatch.setattr(budget, "BUDGET_SECONDS", 1000)
    monkeypatch.setattr(budget, "LONGEST_WAIT_SECONDS", 1000)
    results, tried = FailedAnswer.results, []

    def noted(self, alternatives, *others):
        tried[-1].update(alternatives)
        return results(self, alternatives, *others)

    monkeypatch.setattr(FailedAnswer, "results", noted)
    for size in (1, 50):
        tried.append(set())
        monkeypatch.setattr(FailedAnswer, "most_at_once", size)
        assert verdict_of("def unscale(Z, a, b):\n    return np.cos(Z * b + a) ** 3 / 1.7 - 0.3").diagnosis is None
    assert tried[0] == tried[1] and len(tried[0]) >= 290
