"""Rprop (Riedmiller and Braun, 1993): a few steps uphill that go by the gradient's signs, and need no line search."""

from __future__ import annotations

import numpy as np

# Set by hand with the default model, and no sweep is recorded.
_FIRST_STEP = 0.7  # In prior standard deviations, or in the parameter's own units if that is less.
_STEP_GROWTH = 1.1  # While the gradient keeps its sign.
_STEP_DECAY = 0.5  # When it changes sign.


class Rprop:
    """Moves `parameters` in place. Each has a prior variance, which sizes its first step."""

    def __init__(self, parameters: np.ndarray, prior_variances: np.ndarray) -> None:
        self.parameters = parameters
        self._step_sizes = _FIRST_STEP * np.sqrt(prior_variances).clip(max=1)
        self._previous_signs = np.zeros(len(parameters))

    def step(self, gradient: np.ndarray) -> None:
        signs = np.sign(gradient)
        agreement = signs * self._previous_signs
        self._step_sizes[agreement > 0] *= _STEP_GROWTH
        self._step_sizes[agreement < 0] *= _STEP_DECAY
        self.parameters += signs * self._step_sizes
        self._previous_signs = signs
