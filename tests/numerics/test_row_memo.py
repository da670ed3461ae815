import pickle

import numpy as np
from scipy import sparse

from askless.numerics.row_memo import RowMemo, sparse_rows, stacked


def test_each_row_is_worked_out_once_until_the_memo_is_full_or_pickled():
    worked = []

    def squares(memo, keys):
        keys = np.array(keys)
        return memo.get(keys, lambda places: worked.extend(keys[places]) or keys[places] ** 2)

    memo = RowMemo(3)
    assert squares(memo, [3, 2]) == [9, 4]
    assert squares(memo, [2, 5]) == [4, 25]
    assert squares(pickle.loads(pickle.dumps(memo)), [2]) == [4]
    assert squares(memo, [7, 3]) == [49, 9]
    assert squares(memo, [3]) == [9]
    assert worked == [3, 2, 5, 2, 7, 3]


def test_sparse_rows_go_back_together():
    matrix = sparse.random_array((20, 30), density=0.05, format="csr", random_state=0)
    np.testing.assert_array_equal(stacked(sparse_rows(matrix), 30).toarray(), matrix.toarray())
    assert stacked([], 30).shape == (0, 30)
