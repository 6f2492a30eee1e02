"""The votes of each row's nearest neighbours, with the ties that R's class::knn counts."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, Indices

# A squared distance within this factor of the k-th is a tie.
FUZZ = 1 + 1e-4
# How many numbers a working array may hold, which bounds the memory.
_CELLS = 1 << 21


def count_votes(train: Floats, y: Indices, classes: int, test: Floats, k: int) -> Indices:
    """Test rows by classes. A row's votes exceed k when neighbours tie with the k-th."""
    # Equal rows are searched once, so categories cost little however many rows tie.
    points, point_of = _distinct(train)
    queries, query_of = _distinct(test)
    ballots = np.bincount(point_of * classes + y, minlength=len(points) * classes)
    ballots = ballots.reshape(len(points), classes)
    weights = ballots.sum(axis=1)
    centre = np.median(points, axis=0)
    nearest = _searcher(points - centre, len(queries))
    # A search that expands the square loses this much of a distance to rounding.
    slack = 1e-13 * ((queries - centre) ** 2).sum(axis=1)

    votes = np.zeros((len(queries), classes), dtype=np.intp)
    close_calls = np.zeros(len(queries), dtype=bool)
    pending, width = np.arange(len(queries)), k + 2
    while len(pending):
        width = min(width, len(points))
        unfinished = []
        step = max(1, _CELLS // (width * classes))
        for rows in np.split(pending, range(step, len(pending), step)):
            found = nearest(queries[rows] - centre, width)
            distances = _distances(queries[rows], points, found)
            order = distances.argsort(axis=1)
            found, distances = (np.take_along_axis(a, order, axis=1) for a in (found, distances))
            place = (weights[found].cumsum(axis=1) >= k).argmax(axis=1)
            kth = np.take_along_axis(distances, place[:, None], axis=1)
            voting = distances <= kth * FUZZ
            votes[rows] = np.einsum("rn,rnc->rc", voting, ballots[found])
            crowded = votes[rows].sum(axis=1) >= 2 * k
            close_calls[rows] = crowded & (voting & (distances > kth)).any(axis=1)
            reach = kth[:, 0] * FUZZ * (1 + 1e-12) + slack[rows]
            unfinished.append(rows[(distances[:, -1] <= reach) & (width < len(points))])
        pending, width = np.concatenate(unfinished), 4 * width

    if close_calls.any():
        scan = _Scan(train, centre)
        for row in np.flatnonzero(close_calls):
            votes[row] = np.bincount(y[scan.voters(queries[row], k)], minlength=classes)
    return votes[query_of]


def _distinct(x: Floats) -> tuple[Floats, Indices]:
    rows = np.ascontiguousarray(x).view((np.void, x.itemsize * x.shape[1]))[:, 0]
    _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
    return x[first], inverse


def _distances(queries: Floats, points: Floats, found: Indices) -> Floats:
    """Summed column by column as in R, so that the same distances come out exactly equal."""
    total = np.zeros(found.shape)
    for j in range(points.shape[1]):
        total += (queries[:, j, None] - points[found, j]) ** 2
    return total


def _searcher(points: Floats, queries: int) -> Callable[[Floats, int], NDArray[Any]]:
    """A function that finds the positions of each query's nearest points."""
    lengths = (points**2).sum(axis=1)
    if len(points) * queries <= _CELLS:  # quicker than importing a library
        return lambda x, m: np.argpartition(lengths - 2 * x @ points.T, m - 1, axis=1)[:, :m]
    # A tree is of use only while few columns carry the distance.
    variances = points.var(axis=0)
    if variances.sum() <= 10 * variances.max():
        from scipy.spatial import KDTree

        tree = KDTree(points, leafsize=32)
        return lambda x, m: tree.query(x, m, workers=-1)[1].reshape(len(x), m)
    from sklearn.neighbors import NearestNeighbors

    brute = NearestNeighbors(algorithm="brute").fit(points)
    return lambda x, m: brute.kneighbors(x, m, return_distance=False)


class _Scan:
    """R's pass over the training rows, for a row with many neighbours that nearly tie.

    R keeps a list of 2k - 1 rows that grows only on an exact tie. When the near ties do not all
    fit, which of them are on the list at the end depends on the order of the rows.
    """

    def __init__(self, train: Floats, centre: Floats) -> None:
        self.train, self.centre, self.centred = train, centre, train - centre
        self.lengths = (self.centred**2).sum(axis=1)

    def voters(self, query: Floats, k: int) -> list[int]:
        offset = query - self.centre
        at_least = (self.lengths + offset @ offset) * (1 - 1e-13) - self.centred @ (2 * offset)
        nearest: list[float] = []
        rows: list[int] = []
        room, limit, start = 2 * k - 1, np.inf, 0
        while start < len(self.train):
            stop = 2 * start + k
            found = start + np.flatnonzero(at_least[start:stop] <= limit)
            distances = _distances(query[None], self.train, found[None])[0]
            for row, distance in zip(found.tolist(), distances.tolist(), strict=True):
                if distance > limit:
                    continue
                place = bisect_right(nearest, distance)
                nearest.insert(place, distance)
                rows.insert(place, row)
                if len(nearest) > room and nearest[room] <= nearest[k - 1]:
                    room += 1
                del nearest[room:], rows[room:]
                if len(nearest) >= k:
                    limit = nearest[k - 1] * FUZZ
            start = stop
        return rows[: bisect_right(nearest, limit)]
