"""Gaussian process regression on one-hot labels, with several kernels and several prior means.

The labels are  Y = Σₛ gₛ mₛ(x) + f(x) + noise,  where f has the kernel  Σⱼ wⱼ kⱼ + a constant. The gains g and the
weights w are learnt by marginal likelihood (Rasmussen and Williams, 2006, sections 2.7 and 5.4), so a kernel or a
prior mean that does not help fades out.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from askless.numerics.kernel_ridge import TUNING_ROWS
from askless.numerics.linalg import inverse_cholesky
from askless.numerics.pickling import HeldOutStaysBehind, Packed
from askless.numerics.rows import spread_sample
from askless.numerics.rprop import Rprop

# These were chosen on the sets that benchmarks/text.py tunes on. The error is flat around them.
_SHARPNESS = 2  # Of a local kernel.
_INTERCEPT_VARIANCE = 2.0  # Divided by the number of classes, since each of many has a small share.
_NOISE = 0.05  # Expected, against kernel weights that sum to about 1.
_NOISE_BESIDE_AUTHORITY = 3.0  # What a well-informed source gets wrong is hard to foresee.
_LOG_WEIGHT_VARIANCE = 2.0
_LOG_NOISE_VARIANCE = 1.0
_ITERATIONS = 6
# A row's K - 1 errors are not independent, since it is only ever torn between a few classes. They count as this many.
_RIVALS = 3
# A few labels often fit some kernel perfectly by chance, so the evidence of this many counts half. It fades as n².
_FEW_LABELS = 20
_CAUTIOUS_LABELS = 30  # With this many, the fit has half of its say against a source with full authority.
_KNOWN_ALREADY = 0.7  # The part of what another prior says that such a source is expected to know. Set by hand.
_JITTER = 1e-4  # Of the kernel's diagonal. It keeps copies of a row from making the matrix singular.
EXACT_ROWS = 3_000  # More labels are shared out among several fits, which are averaged. It bounds a cubic cost.
_COMMON = 1 / 30  # A term in this share of the rows is quicker to multiply as a dense column.


class View(NamedTuple):
    """Some rows as one kernel sees them, each of about unit length.

    Attributes:
        is_local: Whether the kernel is exp(2 (u·v - 1)) - exp(-2), a Gaussian less its constant, rather than u·v.
        weight: The kernel's expected weight.
        centre: To be taken from sparse rows, which would otherwise not stay sparse.
    """

    rows: np.ndarray | sparse.csr_array
    is_local: bool
    weight: float
    centre: np.ndarray | None = None

    def take(self, places: np.ndarray) -> View:
        return self._replace(rows=self.rows[places])


class Prior(NamedTuple):
    """What one source expects of some rows.

    Attributes:
        mean: n by K, on the scale of probabilities, with each row summing to 0.
        source: Priors of the same source are useless together, or not at all.
        gain, deviation: The mean and the standard deviation of its gain, if the source is of use.
        usefulness: The probability that the source is of any use, before any label.
        authority: From 0 to 1, how much of what can be known about a row it is expected to know, if it is of use.
    """

    mean: np.ndarray
    source: str
    gain: float
    deviation: float
    usefulness: float
    authority: float = 0.0

    def take(self, places: np.ndarray) -> Prior:
        return self._replace(mean=self.mean[places])


class GaussianProcess(HeldOutStaysBehind):
    """It works from no label on: the scores are then the priors' alone.

    Args:
        targets: n by K, from `centred_one_hot`.

    Attributes:
        weights: Of each view's kernel.
        gains: Of each prior.
        authority: The highest of the priors', after the labels have shown how likely each is to be of use.
        held_out: n by K, each row's scores under the fit to the others, with the weights and the gains held.
    """

    def __init__(self, views: Sequence[View], priors: Sequence[Prior], targets: np.ndarray) -> None:
        self.weights, self.noise = _learn_weights(views, priors, targets)
        intercept_variance = _INTERCEPT_VARIANCE / targets.shape[1]
        n_fits = max(math.ceil(len(targets) / EXACT_ROWS), 1)
        dual = np.empty_like(targets)
        self.held_out = np.empty_like(targets)
        for first in range(n_fits):
            share = np.arange(first, len(targets), n_fits)
            kernel = self.kernel([view.take(share) for view in views], len(share))
            # Averaging smooths too, so each fit gets only its share of the noise (Zhang and others, 2013).
            inverse = _inverse(kernel + intercept_variance, self.noise / n_fits)
            own_priors = [prior.take(share) for prior in priors]
            if not first:
                variance = self.weights.sum() + self.noise
                self.gains, usefulness = _learn_gains(own_priors, inverse, targets[share], variance)
                self.authority = _authority(priors, usefulness)
            dual[share] = inverse @ (targets[share] - _weighted_sum(own_priors, self.gains))
            self.held_out[share] = targets[share] - dual[share] / np.diag(inverse)[:, None]
        # Going against a well-informed source on the word of a few labels loses more than it gains.
        caution = self.authority * _CAUTIOUS_LABELS**2 / (len(targets) ** 2 + _CAUTIOUS_LABELS**2)
        usefulness = np.array([prior.usefulness for prior in priors])
        first_gains = usefulness * _slabs(priors, usefulness)[0]
        self.gains += caution * (first_gains - self.gains)
        self.held_out += caution * (_weighted_sum(priors, first_gains) - self.held_out)
        dual *= (1 - caution) / n_fits
        self._dual = dual
        self._intercept = intercept_variance * dual.sum(axis=0)
        # A local kernel needs the labelled rows. A linear one comes down to a coefficient for each feature.
        self._kept = [(view.rows if view.is_local else view.rows.T @ dual).astype(np.float32) for view in views]

    def scores(self, views: Sequence[View], priors: Sequence[Prior]) -> np.ndarray:
        """n by K, the posterior mean at these rows."""
        scores = self._intercept + _weighted_sum(priors, self.gains)
        for view, weight, kept in zip(views, self.weights, self._kept, strict=True):
            # A dense product rounds a row by the rows that come with it, so it gets digits to spare. A sparse one does
            # not, and its coefficients, one for each term and class, can be too many to copy.
            if not sparse.issparse(view.rows):
                kept = kept.astype(float)
            term = _local(view.rows @ kept.T) @ self._dual if view.is_local else _linear(view, kept, self._dual)
            scores = scores + weight * term
        return scores

    def kernel(self, views: Sequence[View], n_rows: int) -> np.ndarray:
        """The prior covariance among these rows, without the constant."""
        kernel = np.zeros((n_rows, n_rows))
        for view, weight in zip(views, self.weights, strict=True):
            kernel += weight * gram(view)
        return kernel

    def __getstate__(self) -> dict[str, Any]:
        """Most terms are in no labelled text, and have no coefficients."""
        return super().__getstate__() | {"_kept": list(map(Packed.of, self._kept))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _kept=list(map(Packed.unpacked, state["_kept"])))


def _weighted_sum(priors: Sequence[Prior], gains: np.ndarray) -> np.ndarray | float:
    return sum(gain * prior.mean for gain, prior in zip(gains, priors, strict=True))


def gram(view: View) -> np.ndarray:
    """The kernel among the rows of one view, as float32."""
    rows: Any = view.rows.astype(np.float32)
    if sparse.issparse(rows):
        is_common = np.bincount(rows.indices, minlength=rows.shape[1]) > max(_COMMON * rows.shape[0], 1)
        common = rows[:, is_common].toarray()
        rare = rows[:, ~is_common]
        products = common @ common.T + (rare @ rare.T).toarray()
    else:
        products = rows @ rows.T
    if view.centre is not None:
        overlaps = rows @ view.centre - view.centre @ view.centre / 2
        products -= overlaps[:, None] + overlaps
    return _local(products) if view.is_local else products


def _linear(view: View, coefficients: np.ndarray, dual: np.ndarray) -> np.ndarray:
    """`coefficients` are those of the rows as they are. Centring comes in here, so that most of them stay 0."""
    scores = view.rows @ coefficients
    if view.centre is None:
        return scores
    overlaps = view.rows @ view.centre - view.centre @ view.centre
    return scores - view.centre @ coefficients - np.outer(overlaps, dual.sum(axis=0))


def _local(products: np.ndarray) -> np.ndarray:
    products -= 1
    products *= _SHARPNESS
    np.exp(products, out=products)
    products -= math.exp(-_SHARPNESS)
    return products


def _inverse(kernel: np.ndarray, noise: float) -> np.ndarray:
    """(kernel + noise · I)⁻¹. The kernel is overwritten."""
    if not len(kernel):
        return kernel
    whitening = inverse_cholesky(kernel, noise + _JITTER * kernel.diagonal().mean())
    return whitening.T @ whitening


def _learn_weights(views: Sequence[View], priors: Sequence[Prior], targets: np.ndarray) -> tuple[np.ndarray, float]:
    """The most probable kernel weights and noise, under log-normal priors, with the scale of all optimised out."""
    usefulness = np.array([prior.usefulness for prior in priors])
    expected = np.log([*(view.weight for view in views), _expected_noise(priors, usefulness)])
    if not len(targets):
        return np.exp(expected[:-1]), float(np.exp(expected[-1]))
    sample = spread_sample(len(targets), TUNING_ROWS)
    grams = np.array([gram(view.take(sample)) for view in views], np.float32).reshape(-1, len(sample), len(sample))
    priors = [prior.take(sample) for prior in priors]
    targets = targets[sample]
    variances = np.append(np.full(len(views), _LOG_WEIGHT_VARIANCE), _LOG_NOISE_VARIANCE)
    trust = len(targets) ** 2 / (len(targets) ** 2 + _FEW_LABELS**2)
    search = Rprop(expected.copy(), variances)
    for _ in range(_ITERATIONS):
        values = np.exp(search.parameters)
        kernel = np.tensordot(values[:-1].astype(np.float32), grams, 1)
        kernel += _INTERCEPT_VARIANCE / targets.shape[1]
        inverse = _inverse(kernel, values[-1])
        gains, usefulness = _learn_gains(priors, inverse, targets, values.sum())
        residuals = targets - _weighted_sum(priors, gains)
        expected[-1] = np.log(_expected_noise(priors, usefulness))
        gradient = trust * values * evidence_gradient(grams, inverse, residuals)
        search.step(gradient - (search.parameters - expected) / variances)
    values = np.exp(search.parameters)
    return values[:-1], float(values[-1])


def evidence_gradient(grams: np.ndarray, inverse: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """The log evidence's gradient in the weight of each kernel, and in the noise.

    With residuals R and the noisy kernel A, the log evidence is -r/2 · (n log tr(RᵀA⁻¹R) + log |A|), where r
    is the number of independent errors in a row.
    """
    dual = (inverse @ residuals).astype(inverse.dtype)
    precision = len(dual) / (np.vdot(dual, residuals) + 1e-12)
    by_entry = dual @ dual.T * inverse.dtype.type(precision) - inverse
    by_kernel = grams.reshape(len(grams), by_entry.size) @ by_entry.ravel()
    return min(residuals.shape[1] - 1, _RIVALS) / 2 * np.append(by_kernel, np.trace(by_entry))


def _expected_noise(priors: Sequence[Prior], usefulness: np.ndarray) -> float:
    return _NOISE + _NOISE_BESIDE_AUTHORITY * _authority(priors, usefulness)


def _authority(priors: Sequence[Prior], usefulness: np.ndarray) -> float:
    return float(np.max(usefulness * [prior.authority for prior in priors], initial=0))


def _learn_gains(
    priors: Sequence[Prior], inverse: np.ndarray, targets: np.ndarray, variance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each prior's gain, and how far its source has proved of use. `variance` is a row's under the noisy kernel.

    A source's gains are either normal or all 0: a spike and a slab. The Savage-Dickey ratio weighs the two.
    """
    if not priors:
        return np.empty(0), np.empty(0)
    n_rows, n_classes = targets.shape
    means = np.array([prior.mean for prior in priors])
    solved = (inverse @ means).reshape(len(priors), targets.size)
    # The kernel's scale is estimated from the labels, and from two more that are as large as labels are.
    squares = np.vdot(inverse @ targets, targets) + 2 * (1 - 1 / n_classes) / variance
    precision = (n_rows + 2) * min(n_classes - 1, _RIVALS) / squares
    information = precision * solved @ means.reshape(solved.shape).T
    observed = precision * solved @ targets.ravel()

    def posterior(centres: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        covariance = np.linalg.inv(information + np.diag(1 / variances))
        return covariance @ (observed + centres / variances), covariance

    usefulness = np.array([prior.usefulness for prior in priors])
    centres, variances = _slabs(priors, usefulness)
    gains, covariance = posterior(centres, variances)
    names = np.array([prior.source for prior in priors])
    sources = [names == name for name in np.unique(names)]
    for own in sources:
        before = _log_density_at_zero(centres[own], np.diag(variances[own]))
        after = _log_density_at_zero(gains[own], covariance[np.ix_(own, own)])
        usefulness[own] = expit(logit(usefulness[own]) + before - after)
    centres, variances = _slabs(priors, usefulness)
    gains = posterior(usefulness * centres, usefulness * variances + 1e-9)[0].clip(min=0)
    # The ratio can never rule out a gain near 0, so a source under half of its expected gain counts for less.
    for own in sources:
        usefulness[own] *= min(2 * gains[own].sum() / centres[own].sum(), 1)
    return gains, usefulness


def _slabs(priors: Sequence[Prior], usefulness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each gain's mean and variance, if its source is of use. Beside a source with authority, the others add less."""
    left = 1 - _KNOWN_ALREADY * _authority(priors, usefulness)
    shares = np.array([1 if prior.authority else left for prior in priors])
    return shares * [prior.gain for prior in priors], shares * [prior.deviation**2 for prior in priors]


def _log_density_at_zero(mean: np.ndarray, covariance: np.ndarray) -> float:
    """Of a normal distribution, but for a constant."""
    return -(mean @ np.linalg.solve(covariance, mean) + np.linalg.slogdet(covariance)[1]) / 2
