import numpy as np
import pytest
from scipy import sparse

from askless.numerics import gaussian_process
from askless.numerics.gaussian_process import GaussianProcess, Prior, View, evidence_gradient, gram
from askless.numerics.kernel_ridge import centred_one_hot

CLASSES = 3


def problem(rows, seed=0):
    """Views of each kind, of which only the first says anything; and a prior that is right, and one that is not."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(CLASSES, size=rows)
    dense = rng.normal(size=(rows, 8)) + 2 * np.eye(CLASSES, 8)[codes]
    dense /= np.linalg.norm(dense, axis=1, keepdims=True)
    terms = sparse.csr_array((rng.random((rows, 60)) < np.geomspace(0.5, 0.005, 60)) * 0.4)
    views = [View(dense, True, 0.4), View(rng.normal(size=(rows, 9)) / 3, False, 0.3)]
    views.append(View(terms, False, 0.3, terms.mean(axis=0)))
    right = np.where(rng.random(rows) < 0.8, codes, rng.integers(CLASSES, size=rows))
    guesses = {"right": right, "wrong": rng.permutation(codes)}
    priors = [Prior(centred_one_hot(guess, CLASSES), name, 0.5, 0.3, 0.8) for name, guess in guesses.items()]
    return views, priors, centred_one_hot(codes, CLASSES)


def taken(parts, places):
    return [part.take(places) for part in parts]


def plain_gram(view):
    rows = view.rows if view.centre is None else view.rows.toarray() - view.centre
    return np.exp(2 * (rows @ rows.T - 1)) - np.exp(-2) if view.is_local else rows @ rows.T


def plain_scores(process, views, priors, targets, train, test):
    kernel = sum(weight * plain_gram(view) for weight, view in zip(process.weights, views, strict=True)) + 2 / CLASSES
    mean = sum(gain * prior.mean for gain, prior in zip(process.gains, priors, strict=True))
    noisy = kernel[np.ix_(train, train)] + process.noise * np.eye(len(train))
    return mean[test] + kernel[np.ix_(test, train)] @ np.linalg.solve(noisy, (targets - mean)[train])


def test_each_kernel_is_the_plain_one():
    for view in problem(90)[0]:
        np.testing.assert_allclose(gram(view), plain_gram(view), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_scores_and_held_out_scores_are_those_of_the_formula(seed):
    views, priors, targets = problem(70, seed)
    train, test = np.arange(50), np.arange(50, 70)
    process = GaussianProcess(taken(views, train), taken(priors, train), targets[train])
    expected = plain_scores(process, views, priors, targets, train, test)
    np.testing.assert_allclose(process.scores(taken(views, test), taken(priors, test)), expected, atol=5e-3)
    left_out = [plain_scores(process, views, priors, targets, np.delete(train, row), [row])[0] for row in train]
    np.testing.assert_allclose(process.held_out, left_out, atol=5e-3)


def test_the_gradient_is_that_of_the_evidence():
    views, _, targets = problem(40)
    grams = np.array([*map(plain_gram, views), np.eye(40)])

    def evidence(values):
        noisy = np.tensordot(values, grams, 1)
        fit = np.vdot(targets, np.linalg.solve(noisy, targets))
        return -(CLASSES - 1) / 2 * (40 * np.log(fit) + np.linalg.slogdet(noisy)[1])

    values = np.array([0.5, 0.2, 0.3, 0.1])
    expected = [(evidence(values + step) - evidence(values - step)) / 2e-6 for step in 1e-6 * np.eye(4)]
    gradient = evidence_gradient(grams[:-1], np.linalg.inv(np.tensordot(values, grams, 1)), targets)
    np.testing.assert_allclose(gradient, expected, rtol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_what_does_not_help_fades_out(seed):
    process = GaussianProcess(*problem(200, seed))
    right, wrong = process.gains
    assert right > 0.3 > 0.05 > wrong
    assert process.weights[0] > 2 * process.weights[1:].max()


def test_with_no_label_the_scores_are_the_priors():
    views, priors, targets = problem(20)
    none = np.arange(0)
    process = GaussianProcess(taken(views, none), taken(priors[:1], none), targets[none])
    assert (process.scores(views, priors[:1]).argmax(axis=1) == priors[0].mean.argmax(axis=1)).all()


def test_many_labels_are_shared_out_among_fits_at_little_loss(monkeypatch):
    views, priors, targets = problem(1500)
    train, test = np.arange(900), np.arange(900, 1500)

    def accuracy():
        process = GaussianProcess(taken(views, train), taken(priors, train), targets[train])
        decided = process.scores(taken(views, test), taken(priors, test)).argmax(axis=1)
        return np.mean(decided == targets[test].argmax(axis=1))

    exact = accuracy()
    monkeypatch.setattr(gaussian_process, "EXACT_ROWS", 300)
    assert accuracy() > exact - 0.02 > 0.9
