import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from askless import Study


def test_votes_are_weighed_by_a_pipeline_that_takes_the_raw_frame():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["size", "other"])
    truth = pd.Series(np.where(table["size"] > 0, "a", "b"))
    model = make_pipeline(make_column_transformer((StandardScaler(), ["size"])), LogisticRegression())
    study = Study.create(None, table, classes=["a", "b"], model=model)
    study.tell(truth[:40], by="ann")
    study.tell(truth[20:60], by="bob")
    assert np.mean(study.predict()["label"] == truth) > 0.9
