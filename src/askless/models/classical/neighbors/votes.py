"""Each row's nearest voters, kept up to date as more are offered, and the count of their votes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from askless.numerics.compiled import compiled
from askless.numerics.distances import squared_distances
from askless.numerics.rows import row_blocks

NUDGE = 1e-9  # What settles a tied vote.
# Squared distances are rounded to 32 bits, so that those which are equal on paper, as on a grid, are tied.
_DROPPED_BITS = 20
_ROUNDING = 1 + 1e-9  # More than that rounding can change a distance by.
# These change only the time, which benchmarks/classical.py measures. They were set by hand.
_SCREENED_VOTERS = 48  # With fewer, a matrix product to screen them costs more than it saves.
BLOCK_ROWS = 2048
_TILE_ROWS = 256  # A tile of rough distances stays in the cache.
_TILE_VOTERS = 1024
_CHUNK = 64  # Rough distances that are ruled out together.


class Lists(NamedTuple):
    """For each row, its nearest voters.

    Attributes:
        distances: Their squared distances, ascending. Infinite where a place is empty.
        codes: Their classes. -1 where a place is empty.
        ties: For each class, how many more voters are exactly as far as the last.
    """

    distances: np.ndarray
    codes: np.ndarray
    ties: np.ndarray


class Nearest:
    """For each of `rows`, the `depth` nearest voters so far, and how many more of each class tie with the last.

    That is all that a vote among up to `depth` neighbours needs, whatever the order in which voters came.

    Args:
        own: For each row, the position of a voter that it must not count: itself, in leave-one-out.
    """

    def __init__(self, rows: np.ndarray, depth: int, n_classes: int, own: np.ndarray | None = None) -> None:
        self.rows = np.ascontiguousarray(rows, dtype=np.float64)
        self.own = np.full(len(rows), -1) if own is None else own
        self.depth = depth
        self.lists = Lists(
            distances=np.full((len(rows), depth), np.inf),
            codes=np.full((len(rows), depth), -1, dtype=np.int32),
            ties=np.zeros((len(rows), n_classes), dtype=np.int32),
        )
        self.reach = np.full(len(rows), np.inf)  # Each list's last distance again, where a scan reads it in sequence.

    def offer(self, voters: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Offer every voter to every row. Returns the positions of the rows whose vote may have changed."""
        if len(voters) < _SCREENED_VOTERS:
            return _offer_all(self.rows, self.own, voters, codes, self.lists, self.reach)
        for block in row_blocks(len(self.rows), BLOCK_ROWS):
            self._offer_screened(block, voters, codes)
        return np.arange(len(self.rows))

    def offer_some(self, voters: np.ndarray, codes: np.ndarray, shortlists: np.ndarray) -> None:
        """Offer each row the voters at the positions in its row of `shortlists`."""
        _offer_listed(self.rows, self.own, voters, codes, self.lists, shortlists)

    def count(self, k: int, out: np.ndarray | None = None, positions: np.ndarray | None = None) -> np.ndarray:
        """n by K: each class's share of the k nearest votes. With `positions`, only those rows of `out` are set."""
        if out is None:
            out = np.empty(self.lists.ties.shape)
        if positions is None:
            positions = np.arange(len(out))
        _count(self.lists, k, positions, out)
        return out

    def _offer_screened(self, block: slice, voters: np.ndarray, codes: np.ndarray) -> None:
        """Single-precision distances rule out nearly every pair, with room for their error. The rest are exact."""
        rows = self.rows[block]
        own = self.own[block]
        lists = Lists(*(array[block] for array in self.lists))
        centre = np.median(rows[:: len(rows) // 16 + 1], axis=0)  # The error grows with the distance from it.
        with np.errstate(all="ignore"):  # What overflows is not ruled out.
            rough_rows = (rows - centre).astype(np.float32)
            norms = np.einsum("ij,ij->i", rough_rows, rough_rows)
            for voter_tile in row_blocks(len(voters), _TILE_VOTERS):
                rough_voters = (voters[voter_tile] - centre).astype(np.float32)
                for row_tile in row_blocks(len(rows), _TILE_ROWS):
                    squares = squared_distances(rough_rows[row_tile], rough_voters)
                    _offer_close(rows, own, voters, codes, lists, squares, norms, row_tile.start, voter_tile.start)
        self.reach[block] = lists.distances[:, -1]


@compiled
def _distance(rows: np.ndarray, row: int, voters: np.ndarray, voter: int) -> float:
    total = 0.0
    for column in range(rows.shape[1]):
        total += (rows[row, column] - voters[voter, column]) ** 2
    return min(total, 1e300)


@compiled
def _insert(lists: Lists, row: int, distance: float, code: int) -> None:
    """Put a voter in its place in a row's list, or among the ties with the last, or nowhere."""
    distances, codes, ties = lists
    bits = np.float64(distance).view(np.int64) + (1 << (_DROPPED_BITS - 1))
    distance = np.int64((bits >> _DROPPED_BITS) << _DROPPED_BITS).view(np.float64)
    last = distances.shape[1] - 1
    last_distance = distances[row, last]
    last_code = codes[row, last]
    if distance >= last_distance:
        ties[row, code] += distance == last_distance
        return
    place = last
    while place and distances[row, place - 1] > distance:
        distances[row, place] = distances[row, place - 1]
        codes[row, place] = codes[row, place - 1]
        place -= 1
    distances[row, place] = distance
    codes[row, place] = code
    if last_code >= 0 and distances[row, last] == last_distance:  # The old last ties with the new.
        ties[row, last_code] += 1
    else:
        for other in range(ties.shape[1]):
            ties[row, other] = 0


@compiled
def _offer_all(
    rows: np.ndarray, own: np.ndarray, voters: np.ndarray, codes: np.ndarray, lists: Lists, reach: np.ndarray
) -> np.ndarray:
    """Offer every voter to every row. Returns the positions of the rows that took one."""
    changed = np.empty(len(rows), dtype=np.int64)
    count = 0
    for row in range(len(rows)):
        taken = False
        for voter in range(len(voters)):
            distance = _distance(rows, row, voters, voter)
            if distance <= reach[row] * _ROUNDING and voter != own[row]:
                _insert(lists, row, distance, codes[voter])
                reach[row] = lists.distances[row, -1]
                taken = True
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
    """Offer the voters that a tile of rough squared distances does not rule out.

    A rough ‖a - b‖² is within γ(‖a‖² + ‖b‖²) of the true one, and ‖b‖² ≤ 2‖a‖² + 2‖a - b‖².
    """
    gamma = (rows.shape[1] + 4) * 2.0**-22
    distances = lists.distances
    for index in range(len(squares)):
        row = first_row + index
        rough = squares[index]
        slack = 3 * gamma * norms[row] + 1e-30
        limit = _rough_limit(distances[row, -1], gamma, slack)
        for start in range(0, len(rough), _CHUNK):
            chunk = rough[start : start + _CHUNK]
            ruled_out = np.int32(0)
            for place in range(len(chunk)):  # No branch, so that it runs on vectors.
                ruled_out = np.int32(ruled_out + (chunk[place] > limit))
            if ruled_out == len(chunk):
                continue
            for place in range(len(chunk)):
                voter = first_voter + start + place
                if not chunk[place] > limit and voter != own[row]:  # NaN is not ruled out.
                    _insert(lists, row, _distance(rows, row, voters, voter), codes[voter])
                    limit = _rough_limit(distances[row, -1], gamma, slack)


@compiled
def _rough_limit(reach: float, gamma: float, slack: float) -> np.float32:
    """The rough squared distance above which a voter is surely out of reach. Infinite where float32 may overflow."""
    limit = reach * (1 + 2 * gamma) + slack
    return np.float32(limit if limit + slack / gamma < 1e37 else np.inf)


@compiled
def _count(lists: Lists, k: int, positions: np.ndarray, out: np.ndarray) -> None:
    """Voters nearer than the k-th have a vote each, and all that are as far as it share the votes that are left."""
    distances, codes, ties = lists
    depth = distances.shape[1]
    n_classes = ties.shape[1]
    nearer = np.empty(n_classes, dtype=np.int64)
    tied = np.empty(n_classes, dtype=np.int64)
    scores = np.empty(n_classes, dtype=np.int64)
    for row in positions:
        votes = min(k, depth)
        while codes[row, votes - 1] < 0:
            votes -= 1
        edge = distances[row, votes - 1]
        votes_left = votes
        n_tied = 0
        for code in range(n_classes):
            nearer[code] = 0
            tied[code] = ties[row, code] if distances[row, -1] == edge else 0
            n_tied += tied[code]
        for place in range(depth):
            if distances[row, place] > edge:
                break
            if distances[row, place] < edge:
                nearer[codes[row, place]] += 1
                votes_left -= 1
            else:
                tied[codes[row, place]] += 1
                n_tied += 1

        best_score = -1
        n_leaders = 0
        for code in range(n_classes):
            scores[code] = nearer[code] * n_tied + tied[code] * votes_left  # Whole, so that equal votes are found.
            n_leaders = 1 if scores[code] > best_score else n_leaders + (scores[code] == best_score)
            best_score = max(best_score, scores[code])
            out[row, code] = scores[code] / n_tied / votes
        if n_leaders > 1:
            _nudge(distances[row], codes[row], edge, scores == best_score, out[row])


@compiled
def _nudge(distances: np.ndarray, codes: np.ndarray, edge: float, leading: np.ndarray, shares: np.ndarray) -> None:
    """Give a tied vote to the class with the nearest voter; where those tie too, the next nearest, and so on."""
    winning = leading.copy()
    voters_so_far = np.zeros(len(leading), dtype=np.int64)
    for place in range(len(distances) - 1):
        if distances[place] >= edge:
            break
        voters_so_far[codes[place]] += 1
        if distances[place + 1] > distances[place]:
            most = 0
            for code in range(len(winning)):
                most = max(most, voters_so_far[code] * winning[code])
            for code in range(len(winning)):
                winning[code] &= voters_so_far[code] == most
    n_winners = winning.sum()
    n_losers = leading.sum() - n_winners
    for code in range(len(shares)):
        if n_losers and leading[code]:
            shares[code] += NUDGE / n_winners if winning[code] else -NUDGE / n_losers
