import json

import numpy as np
import pytest
from scipy import optimize, stats

from askless.errors import AsklessError
from askless.quality.audit import FLOOR, Audit, _rates, audit_size, not_measured
from askless.quality.intervals import mean_interval

MISTAKES = 1 - np.eye(2)
MISS = np.array([[0.0, 10], [1, 0]])


def pool(rng, rows=2000, sharpness=6.0):
    """Probabilities of two classes, and classes drawn from them."""
    p = 1 / (1 + np.exp(-sharpness * rng.standard_normal(rows)))
    return np.column_stack([1 - p, p]), (rng.random(rows) < p).astype(int)


def plan(probabilities, rng, costs=MISTAKES, count=60):
    rows = len(probabilities)
    return Audit.plan(np.arange(rows), probabilities, costs, rows=rows, count=count, rng=rng)


def quality(audit, truth, count=60):
    return audit.quality(truth[audit.positions[:count]], ["a", "b"], stale=False)


def mid_p(wrong, rows):
    def tail(p, level):
        return stats.binom.cdf(wrong - 1, rows, p) + stats.binom.pmf(wrong, rows, p) / 2 - level

    return optimize.brentq(tail, 0, 1, (0.975,)) if wrong else 0, optimize.brentq(tail, 0, 1, (0.025,))


@pytest.mark.parametrize("wrong", [0, 1, 6, 30])
def test_equal_weights_give_the_mid_p_interval(wrong):
    interval = mean_interval(1.0 * (np.arange(60) < wrong), np.full(60, 1 / 60), np.zeros(60), 1)
    assert interval == pytest.approx(mid_p(wrong, 60), abs=0.004)


def test_rates_keep_their_floor_and_average_one():
    deviations = np.random.default_rng(0).exponential(size=500) ** 3
    rates = _rates(deviations)
    assert rates.min() == FLOOR
    assert rates.mean() == pytest.approx(1)
    assert np.ptp((rates / deviations)[rates > FLOOR]) < 1e-9


@pytest.mark.parametrize("count", [3, 17])
def test_each_row_is_drawn_with_its_stated_probability(count):
    rng = np.random.default_rng(0)
    probabilities, _ = pool(rng, 40)
    totals = np.zeros(40)
    for _ in range(1500):
        audit = plan(probabilities, rng, count=3)
        totals[audit.positions[:count]] += audit._weights(count)[0]
    assert 40 * totals / 1500 == pytest.approx(1, abs=0.4)
    assert np.mean(np.abs(40 * totals / 1500 - 1)) < 0.1


@pytest.mark.parametrize("model", ["calibrated", "wrong only when surest", "rarely wrong", "backwards"])
def test_the_interval_covers_whatever_the_model_believes(model):
    rng = np.random.default_rng(1)
    probabilities, truth = pool(rng)
    decisions, sureness = probabilities.argmax(axis=1), probabilities.max(axis=1)
    if model == "wrong only when surest":
        truth = decisions ^ (sureness > np.quantile(sureness, 0.93))
    elif model == "rarely wrong":
        truth = decisions ^ (rng.random(len(truth)) < 0.004)
    elif model == "backwards":
        truth = 1 - truth
    error, estimates = np.mean(decisions != truth), []
    for _ in range(200):
        audit = plan(probabilities, rng)
        estimates.append(audit.mean(truth[audit.positions[:60]], MISTAKES))
    value, low, high = np.transpose(estimates)
    assert np.mean((low <= error) & (error <= high)) >= 0.92
    assert abs(value.mean() - error) < 3 * stats.sem(value)


def test_it_is_steadier_than_a_uniform_sample_and_no_wider():
    rng = np.random.default_rng(2)
    probabilities, truth = pool(rng, sharpness=4)
    audits = [plan(probabilities, rng) for _ in range(300)]
    value, low, high = np.transpose([audit.mean(truth[audit.positions[:60]], MISTAKES) for audit in audits])
    error = np.mean(probabilities.argmax(axis=1) != truth)
    assert error * (1 - error) / 60 > 1.4 * value.var()
    uniform = [np.diff(stats.binomtest(k, 60).proportion_ci())[0] for k in rng.binomial(60, error, 50)]
    assert np.mean(high - low) < np.mean(uniform)


def test_cost_precision_and_recall_are_covered_on_a_pool_scored_in_part():
    rng = np.random.default_rng(3)
    probabilities, truth = pool(rng, 20_000, sharpness=2)
    decisions = (probabilities @ MISS.T).argmin(axis=1)
    covered = []
    for _ in range(100):
        scored = rng.choice(20_000, 2000, replace=False)
        found = quality(Audit.plan(scored, probabilities[scored], MISS, rows=20_000, count=60, rng=rng), truth)
        covered.append(
            [
                found.cost_low <= MISS[decisions, truth].mean() <= found.cost_high,
                found.precision["b"].low <= truth[decisions == 1].mean() <= found.precision["b"].high,
                found.recall["b"].low <= decisions[truth == 1].mean() <= found.recall["b"].high,
            ]
        )
    assert np.mean(covered, axis=0).min() >= 0.9


def test_more_rows_narrow_the_interval_down_to_the_truth():
    rng = np.random.default_rng(4)
    probabilities, truth = pool(rng, 300, sharpness=2)
    audit = Audit.from_bytes(plan(probabilities, rng).to_bytes())
    first, second, census = (quality(audit, truth, count) for count in (60, 120, 300))
    assert second.high - second.low < first.high - first.low
    decisions = probabilities.argmax(axis=1)
    assert [census.low, census.error, census.high] == pytest.approx([np.mean(decisions != truth)] * 3)
    assert list(census.recall["b"]) == pytest.approx([decisions[truth == 1].mean()] * 3)
    assert list(census.precision["a"]) == pytest.approx([1 - truth[decisions == 0].mean()] * 3)


def test_an_unanswered_row_is_wrong_for_the_upper_bound_and_right_for_the_lower():
    rng = np.random.default_rng(5)
    probabilities, truth = pool(rng)
    audit, blank = plan(probabilities, rng), np.arange(60) >= 45
    answers, decisions = truth[audit.positions[:60]], audit.decisions[:60]
    partial, right, wrong = (
        audit.quality(np.where(blank, filler, answers), "ab", stale=False) for filler in (-1, decisions, 1 - decisions)
    )
    assert (partial.low, partial.high, partial.answered, partial.unanswered) == (right.low, wrong.high, 45, 15)
    assert partial.recall["a"].low == wrong.recall["a"].low
    assert partial.precision["b"].high == right.precision["b"].high
    assert audit.quality(np.full(60, -1), "ab", stale=False) is None


def test_a_class_added_later_is_a_mistake_and_too_rare_to_judge():
    audit = plan(np.tile([1.0, 0], (100, 1)), np.random.default_rng(0), count=10)
    found = audit.quality(np.array([2] + [0] * 9), ["a", "b", "c"], stale=True)
    assert (found.error, found.cost) == pytest.approx((0.1, 0.1))
    assert list(found.precision) == list(found.recall) == ["a"]
    assert "stale" in str(found)
    assert json.loads(json.dumps(found.to_dict()))["recall"]["a"]["value"] == 1


def test_a_large_cost_is_written_out():
    audit = plan(np.tile([1.0, 0], (100, 1)), np.random.default_rng(0), 50_000 * MISTAKES, count=10)
    text = str(audit.quality(np.array([1] + [0] * 9), "ab", stale=False))
    assert "They cost 5,000 a row" in text
    assert "e+" not in text


def test_the_promised_size_gives_the_promised_width():
    rng = np.random.default_rng(6)
    probabilities, truth = pool(rng, 3000, sharpness=0.1)
    found = quality(plan(probabilities, rng), truth, audit_size(0.1, 3000))
    assert found.high - found.low == pytest.approx(0.1, rel=0.1)
    assert audit_size(0.001, 50) == 50
    assert "not measured yet" in not_measured(3000)
    with pytest.raises(AsklessError, match="between 0 and 1"):
        audit_size(10, 3000)
