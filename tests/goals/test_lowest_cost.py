import json

import numpy as np
import pytest

from askless import Study
from askless.errors import AsklessError
from askless.goals import LowestCost
from askless.quality.history import History
from askless.quality.skill import Record, Skill
from askless.quality.snapshots import Snapshot
from askless.simulation.replay import replay

MISTAKES = 1 - np.eye(2)
SKILLED = Skill(np.array([0, 0, 1.0]), checks=5)


def snapshot(labels, first, asked=None):
    """A model that gives the first class these probabilities, on 100 rows."""
    first = np.resize(first, 100)
    return Snapshot(labels, labels if asked is None else asked, np.arange(100), np.column_stack([first, 1 - first]))


# Between 50 and 100 labels a tenth of the decisions changed, each for a gain of 0.5. The mean risk is 0.2.
HISTORY = [snapshot(50, [0.25] + [0.75] * 9), snapshot(100, [0.75] * 4 + [1])]


def advice(snapshots=HISTORY, wrong=10, sure=0.6, costs=MISTAKES, labels=100, remaining=1000, price=None):
    record = Record(np.tile([sure, 1 - sure], (50, 1)), (np.arange(50) < wrong).astype(int), np.zeros(50, bool))
    counts = np.array([labels // 2] * 2)
    history = History(snapshots, record, SKILLED, True, False, False, ["a", "b"], counts, costs, 100, remaining, None)
    return LowestCost().advise(history, price)


def noisy(seed, rows=600):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, 12))
    return X, (X[:, :6].sum(axis=1) + 0.7 * rng.standard_normal(rows) > 0).astype(int)


def test_the_gain_follows_its_formula_and_is_weighed_against_the_price():
    learning = 3 * 0.05 / (1 / 50 - 1 / 100) * (1 / 100 - 1 / 150) * 950
    within_reach = 0.5 * 200 * (0.2 / 0.4)  # the questions went wrong half as often as the model foresaw
    gain = within_reach * (1 - np.exp(-(learning + 10) / within_reach))
    assert advice().gain == pytest.approx(gain)
    assert [advice(price=gain / 50 * factor).stop for factor in (0.99, 1.01)] == [False, True]
    assert "about 34 mistakes among the 1,000 rows left, and would cost 100." in str(advice(price=2))
    assert json.loads(json.dumps(advice(price=2).to_dict()))["stop"] is True


def test_the_gain_is_in_the_units_of_the_costs_and_ignores_what_no_decision_avoids():
    assert advice(costs=1000 * MISTAKES + 7).gain == pytest.approx(1000 * advice().gain)
    assert "a cost of about 34,1" in advice(costs=1000 * MISTAKES).reason
    assert advice(costs=1000 * MISTAKES).stop is advice().stop is False


def test_without_a_price_one_very_dear_mistake_does_not_end_the_labelling():
    # Flagging every row costs under 1 a row here, and the labels are learning which rows are safe to pass.
    history = [snapshot(50, [0.99]), snapshot(100, [0.99, 0.99999])]
    found = advice(history, wrong=0, sure=0.999, costs=np.array([[0, 1000], [1, 0]]))
    assert 100 < found.gain < 1000
    assert not found.stop


def test_labels_cannot_save_more_mistakes_than_are_left():
    nearly_done = advice([snapshot(50, [0.25, 0.75]), snapshot(100, [0.998])], wrong=25)
    assert nearly_done.gain < 1.1
    assert advice([snapshot(50, [0.25, 0.75]), snapshot(100, [0.998, 0.002])], wrong=25).stop


def test_a_model_that_is_always_sure_and_often_wrong_is_not_told_to_stop():
    certain = [snapshot(50, [1.0]), snapshot(100, [1.0])]
    assert advice(certain, wrong=10, sure=1).gain == pytest.approx(10, rel=0.05)
    assert advice(certain, wrong=0, sure=1).gain == 0


@pytest.mark.parametrize("history", [[], HISTORY[1:], [snapshot(90, [0.25]), HISTORY[1]]])
def test_without_a_history_on_these_rows_it_says_go_on_at_any_price(history):
    found = advice(history, price=1e9)
    assert (found.stop, found.gain) == (False, None)


def test_labels_that_answered_no_question_do_not_slow_the_pace():
    late = [HISTORY[0], snapshot(600, [0.75] * 4 + [1], asked=100)]
    early = [snapshot(550, [0.25] + [0.75] * 9, asked=50), late[1]]
    assert advice(late, labels=600).gain == advice(early, labels=600).gain > advice(labels=600).gain


def test_a_history_that_began_with_labels_since_taken_back_still_gives_advice():
    assert advice([snapshot(4, [0.25], asked=0), HISTORY[1]]).gain > 0


@pytest.mark.parametrize("price", [-1, np.nan, np.inf])
def test_a_price_must_be_a_finite_amount(price):
    with pytest.raises(AsklessError, match="finite number"):
        Study.create(None, noisy(0)[0], classes=[0, 1]).advice(price)


def test_with_no_row_left_it_stops():
    assert advice(remaining=0, price=0).stop
    assert "the next 1 label should save about 0 mistakes among the 1 row left" in advice(remaining=1).reason


def test_imported_labels_are_no_history():
    X, y = noisy(0)
    study = Study.create(None, X, classes=[0, 1], model="logistic", strategy="margin")
    for rows in np.split(np.argsort(-np.abs(X[:, :6].sum(axis=1)))[:300], 6):
        study.tell(dict(zip(rows.tolist(), y[rows].tolist(), strict=True)))
        study.ask(1)
        assert not study.advice(price=100).stop


def test_over_three_prices_it_beats_every_fixed_budget():
    prices, totals, advised = np.array([0.05, 0.3, 2]), [], []
    for seed in range(3):
        run, stops = [], []
        for study, error, _ in replay(*noisy(seed), batch=20, budget=400, model="logistic", strategy="margin"):
            labels = len(study.labels())
            run.append(prices * labels + error * (600 - labels))
            stops.append([study.advice(price).stop or labels == 400 for price in prices])
        totals.append(run)
        advised.append(np.array(run)[np.argmax(stops, axis=0), range(3)])
    # Each price counts alike, whatever the size of its totals.
    best = np.mean(totals, axis=0).min(axis=0)
    assert np.mean(advised / best) < np.mean(totals / best, axis=(0, 2)).min()


def test_a_class_with_no_label_is_never_decided_however_dear():
    probabilities, costs = np.array([[0.9, 0.08, 0.02]]), np.array([[0, 1, 100], [1, 0, 100], [1, 1, 0]])
    decisions, expected = LowestCost().decide(probabilities, costs, seen=np.array([0, 1]))
    assert (decisions.tolist(), expected.tolist()) == ([0], [pytest.approx(2.08)])
