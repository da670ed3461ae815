import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from askless.numerics.svd import truncated_svd


@pytest.mark.parametrize("shape", [(60, 400), (400, 60)])
def test_it_gives_scikit_learns_directions(shape):
    matrix = sparse.csr_array(np.random.default_rng(0).poisson(0.2, shape), dtype=np.float32)
    _, _, expected = randomized_svd(matrix, 8, n_iter=4, random_state=3)
    np.testing.assert_allclose(truncated_svd(matrix, 8, 1e-4, seed=3), expected.T, atol=1e-3)


def test_it_gives_no_more_directions_than_the_rank():
    rows = np.random.default_rng(0).random((3, 50), np.float32)
    assert truncated_svd(sparse.csr_array(np.tile(rows, (10, 1))), 8, 1e-4, seed=0).shape == (50, 3)
