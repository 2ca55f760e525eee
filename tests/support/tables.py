"""A small clean table for the tests of `audit`, and ways to add columns to it."""

import io

import numpy as np
import pandas as pd

from helpers.auditing.table import read_table

N = 200
rng = np.random.default_rng(0)
DAYS = pd.Series(pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900, N), unit="D"))
CLEAN = pd.DataFrame(
    {
        "age": rng.integers(18, 80, N),
        "income": rng.lognormal(8, 0.6, N).round(2),
        "height": rng.normal(1.7, 0.1, N).round(2),
        "label": np.repeat(["no", "yes"], N // 2),
    }
)


def split(table):
    return table.drop(columns="label"), table["label"]


def from_csv(table):
    return split(pd.read_csv(io.StringIO(table.to_csv(index=False))))


def read(keep=(), **columns):
    return read_table(*from_csv(CLEAN.assign(**columns)), None, keep)
