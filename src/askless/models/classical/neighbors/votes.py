"""Each row's nearest voters, kept up to date as more are offered, and the count of their votes."""

from __future__ import annotations

import numpy as np

from askless.numerics.compiled import compiled
from askless.numerics.distances import squared_distances
from askless.numerics.rows import row_blocks

NUDGE = 1e-9
# Squared distances are rounded to 32 bits, so that those which are equal on paper, as on a grid, are tied.
_DROPPED_BITS = 20
_ROUNDING = 1 + 1e-9
# With fewer voters than this, a matrix product to screen them costs more than it saves.
_SCREENED = 48

Lists = tuple[np.ndarray, np.ndarray, np.ndarray]


class Nearest:
    """For each of `rows`, the `depth` nearest voters so far, and how many more of each class tie with the last.

    That is all that a vote among up to `depth` neighbours needs, whatever the order in which voters came.

    Args:
        own: For each row, the position of a voter that it must not count: itself, in leave-one-out.
    """

    def __init__(self, rows: np.ndarray, depth: int, n_classes: int, own: np.ndarray | None = None) -> None:
        self.rows = np.ascontiguousarray(rows, dtype=np.float64)
        self.own = np.full(len(rows), -1) if own is None else own
        self.lists: Lists = (
            np.full((len(rows), depth), np.inf),
            np.full((len(rows), depth), -1, dtype=np.int32),
            np.zeros((len(rows), n_classes), dtype=np.int32),
        )
        self.reach = np.full(len(rows), np.inf)  # The lists' last column again, where a scan reads it in sequence.

    def offer(self, voters: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Offer every voter to every row. Returns the positions of the rows whose vote may have changed."""
        if len(voters) < _SCREENED:
            return _offer_all(self.rows, self.own, voters, codes, self.lists, self.reach)
        for block in row_blocks(len(self.rows), 2048):
            self._offer_screened(block, voters, codes)
        return np.arange(len(self.rows))

    def offer_some(self, voters: np.ndarray, codes: np.ndarray, shortlists: np.ndarray) -> None:
        """Offer each row the voters at the positions in its row of `shortlists`."""
        _offer_listed(self.rows, self.own, voters, codes, self.lists, shortlists)

    def count(self, k: int, out: np.ndarray | None = None, positions: np.ndarray | None = None) -> np.ndarray:
        """n by K: each class's share of the k nearest votes. With `positions`, only those rows of `out` are set."""
        out = np.empty(self.lists[2].shape) if out is None else out
        _count(self.lists, k, np.arange(len(out)) if positions is None else positions, out)
        return out

    def _offer_screened(self, block: slice, voters: np.ndarray, codes: np.ndarray) -> None:
        """Single-precision distances rule out nearly every pair, with room for their error. The rest are exact."""
        rows, lists = self.rows[block], (self.lists[0][block], self.lists[1][block], self.lists[2][block])
        centre = np.median(rows[:: len(rows) // 16 + 1], axis=0)
        with np.errstate(all="ignore"):  # What overflows is not ruled out.
            rough = (rows - centre).astype(np.float32)
            norms = np.einsum("ij,ij->i", rough, rough)
            for some in row_blocks(len(voters), 1024):
                others = (voters[some] - centre).astype(np.float32)
                for part in row_blocks(len(rows), 256):
                    squares = squared_distances(rough[part], others)
                    _offer_close(rows, self.own[block], voters, codes, lists, squares, norms, part.start, some.start)
        self.reach[block] = lists[0][:, -1]


@compiled
def _distance(rows: np.ndarray, row: int, voters: np.ndarray, voter: int) -> float:
    total = 0.0
    for column in range(rows.shape[1]):
        total += (rows[row, column] - voters[voter, column]) ** 2
    return min(total, 1e300)


@compiled
def _insert(lists: Lists, row: int, distance: float, code: int) -> None:
    distances, codes, ties = lists
    bits = np.float64(distance).view(np.int64) + (1 << _DROPPED_BITS - 1)
    distance = np.int64(bits >> _DROPPED_BITS << _DROPPED_BITS).view(np.float64)
    last = distances.shape[1] - 1
    pushed_out, its_code = distances[row, last], codes[row, last]
    if distance >= pushed_out:
        ties[row, code] += distance == pushed_out
        return
    place = last
    while place and distances[row, place - 1] > distance:
        distances[row, place], codes[row, place] = distances[row, place - 1], codes[row, place - 1]
        place -= 1
    distances[row, place], codes[row, place] = distance, code
    if its_code >= 0 and distances[row, last] == pushed_out:
        ties[row, its_code] += 1
    else:
        for other in range(ties.shape[1]):
            ties[row, other] = 0


@compiled
def _offer_all(
    rows: np.ndarray, own: np.ndarray, voters: np.ndarray, codes: np.ndarray, lists: Lists, reach: np.ndarray
) -> np.ndarray:
    changed, count = np.empty(len(rows), dtype=np.int64), 0
    for row in range(len(rows)):
        taken = False
        for voter in range(len(voters)):
            distance = _distance(rows, row, voters, voter)
            if distance <= reach[row] * _ROUNDING and voter != own[row]:
                _insert(lists, row, distance, codes[voter])
                reach[row], taken = lists[0][row, -1], True
        changed[count] = row
        count += taken
    return changed[:count]


@compiled
def _offer_listed(
    rows: np.ndarray, own: np.ndarray, voters: np.ndarray, codes: np.ndarray, lists: Lists, shortlists: np.ndarray
) -> None:
    for row in range(len(rows)):
        for voter in shortlists[row]:
            if voter != own[row]:
                _insert(lists, row, _distance(rows, row, voters, voter), codes[voter])


@compiled
def _offer_close(
    rows: np.ndarray,
    own: np.ndarray,
    voters: np.ndarray,
    codes: np.ndarray,
    lists: Lists,
    squares: np.ndarray,
    norms: np.ndarray,
    first_row: int,
    first_voter: int,
) -> None:
    """A rough ‖a - b‖² is within γ(‖a‖² + ‖b‖²) of the true one, and ‖b‖² ≤ 2‖a‖² + 2‖a - b‖²."""
    gamma, distances = (rows.shape[1] + 4) * 2.0**-22, lists[0]
    for index in range(len(squares)):
        row, rough = first_row + index, squares[index]
        slack = 3 * gamma * norms[row] + 1e-30
        limit = _limit(distances[row, -1], gamma, slack)
        for start in range(0, len(rough), 64):
            chunk, far = rough[start : start + 64], np.int32(0)
            for place in range(len(chunk)):  # No branch, so that it runs on vectors.
                far = np.int32(far + (chunk[place] > limit))
            if far == len(chunk):
                continue
            for place in range(len(chunk)):
                voter = first_voter + start + place
                if not chunk[place] > limit and voter != own[row]:
                    _insert(lists, row, _distance(rows, row, voters, voter), codes[voter])
                    limit = _limit(distances[row, -1], gamma, slack)


@compiled
def _limit(reach: float, gamma: float, slack: float) -> np.float32:
    limit = reach * (1 + 2 * gamma) + slack
    return np.float32(limit if limit + slack / gamma < 1e37 else np.inf)


@compiled
def _count(lists: Lists, k: int, positions: np.ndarray, out: np.ndarray) -> None:
    distances, codes, ties = lists
    depth, n_classes = distances.shape[1], ties.shape[1]
    inside, tied = np.empty(n_classes, dtype=np.int64), np.empty(n_classes, dtype=np.int64)
    for row in positions:
        votes = min(k, depth)
        while codes[row, votes - 1] < 0:
            votes -= 1
        edge, left, sharing = distances[row, votes - 1], votes, 0
        for code in range(n_classes):
            inside[code], tied[code] = 0, ties[row, code] if distances[row, -1] == edge else 0
            sharing += tied[code]
        for place in range(depth):
            if distances[row, place] > edge:
                break
            if distances[row, place] < edge:
                inside[codes[row, place]] += 1
                left -= 1
            else:
                tied[codes[row, place]] += 1
                sharing += 1
        # Whole numbers, so that equal votes are found exactly.
        most, leaders = -1, 0
        for code in range(n_classes):
            tied[code] = inside[code] * sharing + tied[code] * left
            leaders = 1 if tied[code] > most else leaders + (tied[code] == most)
            most = max(most, tied[code])
            out[row, code] = tied[code] / sharing / votes
        if leaders > 1:
            _nudge(distances[row], codes[row], edge, tied == most, out[row])


@compiled
def _nudge(distances: np.ndarray, codes: np.ndarray, edge: float, leading: np.ndarray, shares: np.ndarray) -> None:
    """Give a tied vote to the class with the nearest voter; where those tie too, the next nearest, and so on."""
    nearer, seen = leading.copy(), np.zeros(len(leading), dtype=np.int64)
    for place in range(len(distances) - 1):
        if distances[place] >= edge:
            break
        seen[codes[place]] += 1
        if distances[place + 1] > distances[place]:
            most = 0
            for code in range(len(seen)):
                most = max(most, seen[code] * nearer[code])
            for code in range(len(seen)):
                nearer[code] &= seen[code] == most
    winners, losers = nearer.sum(), leading.sum() - nearer.sum()
    for code in range(len(shares)):
        if losers and leading[code]:
            shares[code] += NUDGE / winners if nearer[code] else -NUDGE / losers
