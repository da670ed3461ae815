import numpy as np
import pytest

from askless.models.auto.graph import links, normalised_adjacency
from askless.numerics.distances import as_float32
from askless.numerics.eigen import leading_eigenpairs


@pytest.mark.parametrize("pieces", [1, 15])
def test_the_leading_eigenpairs_are_close_to_a_dense_solvers(pieces):
    rng = np.random.default_rng(0)
    rows = as_float32(rng.uniform(size=(450, 2)) + 10 * (np.arange(450) % pieces)[:, None])
    matrix, _ = normalised_adjacency(*links(rows, rows))
    values, vectors = leading_eigenpairs(matrix, 20, rng)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(matrix.toarray())[-20:], atol=2e-3)
    np.testing.assert_allclose(matrix @ vectors, vectors * values, atol=0.01)
