import numpy as np
import pandas as pd
import pytest

from askless.plots.projection import JITTER, project


@pytest.mark.parametrize("shape", [(300, 5), (40, 500)])
def test_the_map_is_the_principal_components_and_stays_the_same_way_up(shape):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(shape[0], 2)) * [9, 4] @ rng.normal(size=(2, shape[1])) + rng.normal(size=shape)
    components = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)[0]
    points = project(features)
    agreement = pd.DataFrame(points).corrwith(pd.DataFrame(components[:, :2]), method="spearman")
    assert (agreement.abs() > 0.99).all()
    assert np.abs(project(features[:-1]) - points[:-1]).mean() < 0.05


def test_the_map_invents_no_spread_where_rows_do_not_differ():
    assert project(np.ones((5, 3))) == pytest.approx(0.5, abs=5 * JITTER)
    line = project(np.arange(5.0)[:, None])
    assert np.sort(line[:, 0]) == pytest.approx(np.linspace(0, 1, 5), abs=7 * JITTER)
    assert line[:, 1] == pytest.approx(0.5, abs=5 * JITTER)


def test_an_outlier_leaves_room_on_the_map_for_the_other_rows():
    features = np.append(np.linspace(0, 1, 200), 30)[:, None]
    assert np.ptp(project(features)[:-1, 0]) > 0.2
