import functools

import numpy as np
import pandas as pd
import pytest

from askless import Study


@pytest.fixture
def loans():
    """300 rows with numbers, a category and gaps, under ids that are not positions."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"income": rng.normal(size=300), "debt": rng.normal(size=300), "region": rng.choice(["north", "south"], 300)},
        index=pd.Index(1000 + 7 * rng.permutation(300), name="loan"),
    )
    frame.loc[frame.index[::50], "debt"] = np.nan
    return frame


@pytest.fixture
def truth(loans):
    noise = np.random.default_rng(1).normal(scale=0.5, size=len(loans))
    return pd.Series(np.where(loans["debt"].fillna(0) - loans["income"] + noise > 0.5, "bad", "good"), loans.index)


@pytest.fixture
def oracle(truth):
    return lambda rows: truth[rows.index]


@pytest.fixture
def start(loans):
    """Makes a study, by default of the loans, in memory and with a quick model."""
    studies = []

    def start(table=loans, path=None, **options):
        defaults = {"classes": ["good", "bad"], "model": "logistic", "strategy": "margin"}
        studies.append(Study.create(path, table, **defaults | options))
        return studies[-1]

    yield start
    for study in studies:
        study.close()


@pytest.fixture(params=[{}, {"model": "auto", "strategy": "value"}], ids=["quick", "default"])
def start_each(request, start):
    """Like `start`, once with the quick model and strategy and once with those that users get by default."""
    return functools.partial(start, **request.param)
