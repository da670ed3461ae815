import numpy as np
from matplotlib.figure import Figure

from askless import Study
from askless.plots import plot_map
from askless.plots.style import LOOKS


def test_a_map_of_many_classes_has_every_row_once_and_one_set_of_marks_for_each_look():
    features = np.random.default_rng(0).normal(size=(120, 2))
    study = Study.create(None, features, classes=range(50), model="neighbors")
    study.tell({row: row % 50 for row in range(100)})
    ax = plot_map(study, Figure().subplots())
    assert len(ax.collections) == 2 * LOOKS
    assert sum(len(marks.get_offsets()) for marks in ax.collections) == 120
    assert ax.get_legend().get_title().get_text() == "First 14 of 50"
