import json

import numpy as np
import pytest
from scipy import stats

from askless import Study
from askless.costs import Costs, cheapest
from askless.errors import AsklessError
from askless.quality.audit import TOO_FEW, Audit, audit_size, not_measured
from askless.quality.draws import Population
from askless.quality.sampling import FLOOR, sampling_rates

MISTAKES = 1 - np.eye(2)
MISS = np.array([[0.0, 10], [1, 0]])


def pool(rng, rows=2000, sharpness=6.0):
    """Probabilities of two classes, and classes drawn from them."""
    p = 1 / (1 + np.exp(-sharpness * rng.standard_normal(rows)))
    return np.column_stack([1 - p, p]), (rng.random(rows) < p).astype(int)


def plan(probabilities, rng, costs=MISTAKES, count=60, copies=None, *, decisions=None, scored=None):
    rows = len(probabilities)
    scored = np.arange(rows) if scored is None else scored
    decisions = cheapest(probabilities, costs)[0] if decisions is None else decisions
    population = Population(scored, probabilities[scored], rows, rows, np.arange(0))
    return Audit.plan(population, costs, decisions=decisions[scored], count=count, rng=rng, copies=copies)


def error_of(audit, truth, drawn=60):
    """The error and its bounds, without the time that the other figures take."""
    given = audit.answers(truth[audit.positions[:drawn]])
    return given.estimates([given.mean_loss(MISTAKES)])[0]


def quality(audit, truth, count=60):
    return audit.quality(truth[audit.positions[:count]], ["a", "b"], stale=False)


def test_rates_keep_their_floor_and_average_one():
    deviations = np.random.default_rng(0).exponential(size=500) ** 3
    rates = sampling_rates(deviations)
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
        totals[audit.positions[:count]] += 1 / audit.chances(count)
    assert totals / 1500 == pytest.approx(1, abs=0.4)
    assert np.mean(np.abs(totals / 1500 - 1)) < 0.1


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
        estimates.append(error_of(audit, truth))
    value, low, high = np.transpose(estimates)
    assert np.mean((low <= error) & (error <= high)) >= 0.92
    assert abs(value.mean() - error) < 3 * stats.sem(value)


def test_it_is_steadier_than_a_uniform_sample_and_no_wider():
    rng = np.random.default_rng(2)
    probabilities, truth = pool(rng, sharpness=4)
    audits = [plan(probabilities, rng) for _ in range(300)]
    value, low, high = np.transpose([error_of(audit, truth) for audit in audits])
    error = np.mean(probabilities.argmax(axis=1) != truth)
    assert error * (1 - error) / 60 > 1.4 * value.var()
    uniform = [np.diff(stats.binomtest(k, 60).proportion_ci())[0] for k in rng.binomial(60, error, 50)]
    assert np.mean(high - low) < np.mean(uniform)


def test_every_figure_is_covered_on_a_pool_scored_in_part():
    rng = np.random.default_rng(3)
    probabilities, truth = pool(rng, 20_000, sharpness=2)
    decisions = (probabilities @ MISS.T).argmin(axis=1)
    covered = []
    for _ in range(100):
        scored = rng.choice(20_000, 2000, replace=False)
        audit = plan(probabilities, rng, MISS, decisions=decisions, scored=scored)
        found = quality(audit, truth)
        baseline = np.mean(truth != "ab".index(found.baseline_class))
        baseline_cost = MISS["ab".index(found.baseline_cost_class), truth].mean()
        covered.append(
            [
                found.cost_low <= MISS[decisions, truth].mean() <= found.cost_high,
                found.precision["b"].low <= truth[decisions == 1].mean() <= found.precision["b"].high,
                found.recall["b"].low <= decisions[truth == 1].mean() <= found.recall["b"].high,
                found.shares["b"].low <= truth.mean() <= found.shares["b"].high,
                found.baseline.low <= baseline <= found.baseline.high,
                found.baseline_cost.low <= baseline_cost <= found.baseline_cost.high,
            ]
        )
    assert np.mean(covered, axis=0).min() >= 0.9


def test_more_rows_narrow_the_interval_down_to_the_truth():
    rng = np.random.default_rng(4)
    probabilities, truth = pool(rng, 300, sharpness=2)
    audit = plan(probabilities, rng)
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


def test_a_class_never_decided_is_a_mistake_and_too_rare_to_judge():
    audit = plan(np.tile([1.0, 0, 0], (100, 1)), np.random.default_rng(0), 1 - np.eye(3), count=10)
    found = audit.quality(np.array([2] + [0] * 9), ["a", "b", "c"], stale=True)
    assert (found.error, found.cost) == pytest.approx((0.1, 0.1))
    assert list(found.precision) == list(found.recall) == ["a"]
    assert "stale" in str(found)
    assert json.loads(json.dumps(found.to_dict()))["recall"]["a"]["value"] == 1


def test_a_large_cost_is_written_out():
    audit = plan(np.tile([1.0, 0], (100, 1)), np.random.default_rng(0), 50_000 * MISTAKES, count=10)
    text = str(audit.quality(np.array([1] + [0] * 9), "ab", stale=False))
    assert "A decision costs 5,000 (" in text
    assert "e+" not in text


def test_the_promised_size_gives_the_promised_width():
    rng = np.random.default_rng(6)
    probabilities, truth = pool(rng, 3000, sharpness=0.1)
    size = audit_size(0.1, 3000)
    found = quality(plan(probabilities, rng, count=size), truth, size)
    assert 0.08 < found.high - found.low < 0.11
    assert audit_size(0.001, 50) == 50
    assert "not measured yet" in not_measured(3000)
    with pytest.raises(AsklessError, match="between 0 and 1"):
        audit_size(10, 3000)


def test_the_decisions_handed_in_are_the_ones_measured():
    probabilities, truth = pool(np.random.default_rng(0), 50)
    audit = plan(probabilities, np.random.default_rng(0), count=50, decisions=1 - truth)
    assert quality(audit, truth, 50).error == pytest.approx(1)


@pytest.fixture
def hard_rows_left():
    """An audit under costs, its full answers, and the answers of someone who leaves most of its mistakes."""
    rng = np.random.default_rng(7)
    probabilities, truth = pool(rng, sharpness=1.5)
    audit = plan(probabilities, rng, np.array([[0.0, 2], [1, 0]]))
    answers = truth[audit.positions[:60]]
    hard = (answers != audit.decisions[:60]) & (np.arange(60) > 10)
    return audit, answers, np.where(hard, -1, answers)


def test_skipping_the_hard_rows_flatters_no_figure(hard_rows_left):
    audit, answers, easy_answers = hard_rows_left
    full, partial = (audit.quality(given, "ab", stale=False) for given in (answers, easy_answers))
    assert partial.unanswered > 10
    assert (partial.error, partial.cost) == pytest.approx((full.error, full.cost))
    for name in "ab":
        assert partial.precision[name].value <= full.precision[name].value
        assert partial.recall[name].value <= full.recall[name].value
        assert partial.shares[name].low <= full.shares[name].low < full.shares[name].high <= partial.shares[name].high
    figures = json.loads(json.dumps(partial.to_dict(), allow_nan=False))
    assert [figures["baseline"]["value"], figures["baseline_cost"]["value"], figures["shares"]["a"]["value"]] == [
        None
    ] * 3


def test_with_skipped_rows_the_text_has_only_bounds(hard_rows_left):
    audit, _, easy_answers = hard_rows_left
    partial = audit.quality(easy_answers, "ab", stale=False)
    assert f"Between {partial.low:.1%} and {partial.high:.1%} of 2,000 decisions are wrong" in str(partial)
    assert str(partial).startswith("A decision costs between")
    assert "A decision costs between" in str(partial)
    assert all(text.startswith("between") for _, *texts in partial.by_class() for text in texts)
    assert f"{partial.error:.1%}" not in partial._repr_html_()
    assert f"between {partial.shares['b'].low:.1%} and" in partial._repr_html_()


def test_an_audit_under_way_says_so_until_it_is_stale(hard_rows_left):
    audit, answers, _ = hard_rows_left
    half = np.where(np.arange(60) < 30, answers, -1)
    running = audit.quality(half, "ab", stale=False, open=30)
    assert running.under_way
    assert str(running).startswith("An audit is under way, with 30 of its 60 rows answered.")
    assert f"{running.error:.1%}" not in str(running)
    assert not audit.quality(half, "ab", stale=True, open=30).under_way


def test_a_rare_class_is_named_and_the_error_stands_beside_the_baseline():
    audit = plan(np.tile([0.95, 0.05], (2000, 1)), np.random.default_rng(0), MISS)
    found = audit.quality(np.array([1] * 3 + [0] * 57), ["exclude", "include"], stale=False)
    assert (found.error, found.baseline.value, found.shares["include"].value) == pytest.approx((0.05,) * 3)
    assert (found.cost, found.baseline_cost.value) == pytest.approx((0.5, 0.5))
    rare = found.shares["include"]
    assert found.shares["exclude"] == pytest.approx((0.95, 1 - rare.high, 1 - rare.low))
    assert found.by_class()[1] == ("include", TOO_FEW, TOO_FEW)
    assert "Always deciding 'exclude' would get 5.0%" in str(found)
    assert "too few rows of 'include'" in str(found)
    more = audit.quality(np.array([1] * 12 + [0] * 48), ["exclude", "include"], stale=False)
    assert (more.baseline_class, more.baseline_cost_class) == ("exclude", "include")
    assert more.baseline_cost.value == pytest.approx(0.8)
    assert more.baseline_cost.high <= 1  # what that decision costs at most


def test_the_baseline_is_covered_though_it_is_the_best_of_many_classes():
    rng = np.random.default_rng(8)
    truth, mistakes = np.arange(3080) % 77, 1 - np.eye(77)
    probabilities = rng.dirichlet(np.ones(77), len(truth))
    covered = []
    for _ in range(60):
        audit = plan(probabilities, rng, mistakes)
        given = audit.answers(truth[audit.positions[:60]])
        (baseline,) = given.estimates([given.best_single_decision(mistakes)[1]])
        covered.append(baseline.low <= 76 / 77 <= baseline.high)
    assert np.mean(covered) >= 0.92


def test_a_class_added_later_costs_what_the_study_says():
    table = np.random.default_rng(0).normal(size=(30, 1))
    costs = Costs.miss({"a": 200, "b": 200})
    study = Study.create(None, table, classes=["a", "b"], costs=costs, model="logistic")
    study.tell({row: "ab"[int(table[row, 0] > 0)] for row in range(20)})
    decided = study.predict()["label"]
    rows = study.audit(10).index
    study.tell(decided[rows].to_dict())
    study.set(add_classes=["c"], costs=Costs.miss({"a": 200, "b": 200, "c": 1000}))
    study.tell({rows[0]: "c"})
    assert (study.quality().error, study.quality().cost) == pytest.approx((0.1, 100))


@pytest.mark.parametrize("copies_agree", [True, False])
@pytest.mark.parametrize(
    "sizes", [[20] * 200, [100] * 25, [1000] + [1] * 1000, [500] * 4], ids=["200", "25", "one large", "4"]
)
def test_the_interval_covers_with_copies_whether_or_not_they_agree(sizes, copies_agree):
    rng = np.random.default_rng(9)
    copies = np.repeat(np.arange(len(sizes)), sizes)
    probabilities, truth = (part[copies] for part in pool(rng, len(sizes), sharpness=1.5))
    if not copies_agree:
        truth = (rng.random(len(copies)) < probabilities[:, 1]).astype(int)
    error = np.mean(probabilities.argmax(axis=1) != truth)
    audits = [plan(probabilities, rng, copies=copies) for _ in range(100)]
    value, low, high = np.transpose([error_of(audit, truth, audit.look.draws) for audit in audits])
    assert np.mean((low <= error) & (error <= high)) >= 0.92
    assert abs(value.mean() - error) < 0.02
    questions = min(60, len(set(audits[0].positions)))
    assert np.mean(high - low) < 2.5 / np.sqrt(questions)  # a uniform sample of as many rows has up to 1.96


def test_one_answer_counts_for_a_row_and_its_copies():
    copies = np.repeat(np.arange(200), 20)
    probabilities, truth = (part[copies] for part in pool(np.random.default_rng(0), 200, sharpness=2))
    sharing, paying = (plan(probabilities, np.random.default_rng(1), copies=given) for given in (copies, None))
    assert np.array_equal(copies[sharing.positions], copies[paying.positions])
    assert len(set(sharing.positions)) == 200
    drawn = sharing.look.draws
    found = quality(sharing, truth, drawn)
    assert found.answered == 60 < drawn
    assert found.error == pytest.approx(quality(paying, truth, drawn).error)


def test_enlarging_until_the_bound_pleases_is_safe_and_a_second_audit_narrows_it():
    rng = np.random.default_rng(10)
    probabilities, truth = pool(rng, sharpness=3)
    error = np.mean(probabilities.argmax(axis=1) != truth)
    looks = []
    for _ in range(100):
        audit = plan(probabilities, rng, count=30)
        looks.append([error_of(audit, truth, drawn) for drawn in (30, 45, 60, 200)])
    _, lows, highs = np.transpose(looks)
    assert np.mean(np.any((error < lows) | (highs < error), axis=0)) <= 0.08
    widths = np.mean(highs - lows, axis=1)
    assert widths[2] < 0.9 * widths[0]
    assert widths[3] < 0.65 * widths[0]
