"""The best logistic model of every size, by branch and bound.

A node of the search is a model together with the terms that its descendants may still drop.
Dropping a term never lowers the deviance, so a floor under a node's deviance is a floor under all
of its descendants, and the node is discarded once no size that it covers could beat the record.
Near the full model, floors come from a quadratic minorant and cost no pass over the rows. Elsewhere
nodes take one Newton step at a time, many together, and most are discarded after the first.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Flags, Floats, Indices
from ..errors import DataError
from ..glm import MAX_STEPS, Likelihood, NewtonFits, restrict
from ._minorant import Minorant, find_minorant
from ._path import TIE, SearchPath, Terms
from ._removals import Removals, project

Nodes = NDArray[Any]

# With no more than this many models times rows, listing every model beats walking a tree.
_FEW = 300_000


def branch_and_bound(
    likelihood: Likelihood, terms: Terms, penalty: float, max_models: int, predicting: bool
) -> SearchPath:
    """For each size, the terms that minimise deviance + penalty * coefficients.

    The deviances are always exact. The coefficients are so only if `predicting`.
    """
    search = _Search(likelihood, terms, penalty)
    search.run(max_models)
    kept, start = search.best["kept"], search.best["start"]
    if predicting or search.minorant is None:
        return SearchPath(kept, likelihood.fit(start, terms.columns(kept)))
    deviance = search.record - penalty * (kept @ terms.widths)
    return SearchPath(kept, NewtonFits(start, deviance, regular=np.ones(len(kept), dtype=bool)))


class _Search:
    def __init__(self, likelihood: Likelihood, terms: Terms, penalty: float) -> None:
        self.likelihood, self.terms, self.penalty = likelihood, terms, penalty
        self.node = np.dtype(
            [
                ("start", float, (likelihood.width,)),
                ("floor", float),
                ("floor_by_size", float, (terms.count + 1,)),
                ("expected", float),
                ("steps", int),
                ("kept", bool, (terms.count,)),
                ("free", bool, (terms.count,)),
            ],
            align=True,
        )
        self.record = np.full(terms.count + 1, np.inf)
        self.best = np.zeros(terms.count + 1, dtype=self.node)
        self.minorant: Minorant | None = None

    def run(self, max_models: int) -> None:
        waiting, seen = self._roots(), 0
        while len(waiting):
            # The most promising go first: the records they set let the others be discarded unseen.
            order = waiting["expected"].argsort(kind="stable")
            count, results = max(256, len(waiting) // 4), []
            for nodes in self._batches(waiting, order[:count]):
                seen += int(np.count_nonzero(nodes["steps"] == 0))
                results += self._advance(nodes)
            results += self._batches(waiting, order[count:])
            del waiting
            # Joined as plain bytes, which NumPy copies far faster than records.
            plain = f"V{self.node.itemsize}"
            waiting = np.concatenate([np.empty(0, plain), *(r.view(plain) for r in results)])
            waiting = waiting.view(self.node)
            if len(waiting) and seen + len(waiting) > max_models:
                raise DataError(
                    f"The exact search needs more than {max_models:,} models, because many subsets "
                    "fit about equally well. Use stepwise, offer fewer predictors, or raise "
                    "max_models."
                )

    def _batches(self, nodes: Nodes, order: Indices) -> Iterator[Nodes]:
        """The nodes that are still alive, a few at a time."""
        for first in range(0, len(order), self.likelihood.batch):
            batch = self._alive(nodes.take(order[first : first + self.likelihood.batch]))
            if len(batch):
                yield batch

    def _roots(self) -> Nodes:
        """Fit the full model roughly, and return the nodes that cover every subset."""
        likelihood, count = self.likelihood, self.terms.count
        full = likelihood.null[None]
        for _ in range(MAX_STEPS):
            step = likelihood.step(full, np.ones(full.shape, dtype=bool))
            full, information = step.coefficients, step.information
            if step.converged[0] or step.gain[0] < min(20, likelihood.n / 50):
                break
        self.minorant = find_minorant(likelihood, full[0])
        if self.minorant:
            full, information = self.minorant.centre[None], self.minorant.curvature[None]
        if 2**count * (likelihood.n + 200) > _FEW:
            kept = self._forward(full, information)
        else:
            kept = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
        nodes = np.zeros(len(kept), dtype=self.node)
        nodes["kept"], nodes["start"] = kept, project(full, information, self.terms.columns(kept))
        nodes["free"][-1] = len(kept) < 2**count
        if self.minorant:
            nodes["floor"] = self.minorant.floor(nodes["start"])
            nodes["expected"] = self.minorant.expected(nodes["start"])
        return nodes

    def _forward(self, full: Floats, information: Floats) -> Flags:
        """A likely winner of each size, to set early records: forward selection on a quadratic."""
        single = np.eye(self.terms.count, dtype=bool)
        path = [np.zeros(self.terms.count, dtype=bool)]
        for _ in range(self.terms.count):
            options = path[-1] | single[~path[-1]]
            away = project(full, information, self.terms.columns(options)) - full
            rise = np.vecdot(away @ information[0], away)
            path.append(options[np.argmin(rise + self._own(options)[1])])
        return np.array(path)

    def _own(self, kept: Flags) -> tuple[Indices, Floats]:
        """Each model's size and penalty."""
        return kept.sum(axis=1), np.asarray(self.penalty * (kept @ self.terms.widths))

    def _largest_open(self, nodes: Nodes, floor: Floats | None = None) -> Indices:
        """The largest size at which each node could set a record; -1 if there is none."""
        kept, free = nodes["kept"], nodes["free"]
        floor = nodes["floor"] if floor is None else floor
        size, charge = self._own(kept & ~free)
        if not free.any():
            return np.where(floor + charge < self.record[size] - TIE, size, -1)
        # The cheapest way to each further size is by the narrowest free terms.
        order = self.terms.widths.argsort(kind="stable")
        added = free[:, order]
        sizes = np.column_stack([size, added]).cumsum(axis=1)
        extra = added * (self.penalty * self.terms.widths[order])
        floors = np.take_along_axis(nodes["floor_by_size"], sizes, axis=1)
        criteria = np.maximum(floors, floor[:, None]) + np.column_stack([charge, extra]).cumsum(1)
        return np.asarray(np.where(criteria < (self.record - TIE)[sizes], sizes, -1).max(axis=1))

    def _alive(self, nodes: Nodes) -> Nodes:
        return nodes.compress(self._largest_open(nodes) >= 0)

    def _advance(self, nodes: Nodes) -> list[Nodes]:
        """Work on these nodes, and return those that remain to be seen."""
        if not self.minorant:
            return self._step(nodes)
        results = []
        near = nodes["floor"] < self.minorant.limit
        branching = np.asarray(nodes["free"].any(axis=1))
        if (ready := near & branching).any():
            parents = nodes.compress(ready)
            used = self.terms.columns(parents["kept"])
            information = restrict(self.minorant.curvature[None], used, self.likelihood.n)
            results.append(self._branch(parents, information, self.minorant))
            nodes["free"][ready] = branching[ready] = False
        # A model waits while another of its size is expected to come in under its floor.
        size, charge = self._own(nodes["kept"])
        hope = self.record - TIE
        np.minimum.at(hope, size, np.maximum(nodes["expected"], nodes["floor"]) + charge)
        now = branching | (nodes["floor"] + charge <= hope[size])
        if now.any():
            results += self._step(nodes.compress(now))
        return [*results, nodes.compress(~now)]

    def _step(self, nodes: Nodes) -> list[Nodes]:
        """Give each node a Newton step, and branch those whose floor is as good as it will get."""
        kept, free = nodes["kept"], nodes["free"]
        step = self.likelihood.step(nodes["start"], self.terms.columns(kept))
        nodes["steps"] += 1
        done = step.converged | (nodes["steps"] >= MAX_STEPS)
        nodes["start"], nodes["expected"] = step.coefficients, step.expected
        nodes["floor"] = np.where(done, step.ceiling, np.maximum(nodes["floor"], step.floor))

        size, charge = self._own(kept)
        criterion = step.ceiling + charge
        better = np.flatnonzero(criterion < self.record[size] - TIE / 2)
        for i, k in zip(better.tolist(), size[better].tolist(), strict=True):
            if criterion[i] < self.record[k] - TIE / 2:
                self.record[k], self.best[k] = criterion[i], nodes[i]

        if not free.any():
            return [nodes]
        largest = self._largest_open(nodes)
        settled = largest == self._largest_open(nodes, step.ceiling)
        ready = free.any(axis=1) & (largest >= 0) & (done | (settled & (step.gain < 10)))
        if not ready.any():
            return [nodes.compress(largest >= 0)]
        children = self._branch(nodes.compress(ready), step.information[ready])
        free[ready] = False
        return [self._alive(nodes), children]

    def _branch(
        self, parents: Nodes, information: Floats, minorant: Minorant | None = None
    ) -> Nodes:
        """Child j drops the parent's j-th most useful free term, and must keep those before it.

        So the children with the most descendants have the highest deviance.
        """
        removals = Removals(parents["start"], information, self.terms.spans)
        usefulness = np.where(parents["free"], removals.wald, np.inf)
        rank = usefulness.argsort(axis=1, kind="stable").argsort(axis=1)
        parent, term = np.nonzero(parents["free"])
        wald = removals.wald[parent, term]
        children = parents.take(parent)
        children["kept"][np.arange(len(term)), term] = False
        children["free"] = rank[parent] < rank[parent, term][:, None]
        children["expected"] += wald
        children["steps"] = 0
        if minorant:
            # To reach a smaller size a child must drop more terms: at best, the least useful.
            columns = self.terms.columns(parents["free"])
            columns[:, 0] = False
            least = np.column_stack([np.zeros(len(parents)), np.sort(usefulness)]).cumsum(axis=1)
            further = parents["kept"].sum(axis=1)[:, None] - 1 - np.arange(self.terms.count + 1)
            rises = np.take_along_axis(least, further.clip(0), axis=1)[parent] + wald[:, None]
            floors = children["floor"][:, None] + rises / removals.overlap(columns)[parent, None]
            by_size = children["floor_by_size"]
            np.maximum(by_size, floors.clip(None, minorant.limit), out=by_size)
            children["floor"] = np.minimum(children["floor"] + wald, minorant.limit)

        largest = self._largest_open(children)
        alive = largest >= 0
        children, parent, term = children.compress(alive), parent[alive], term[alive]
        kept, free, start = children["kept"], children["free"], children["start"]
        start[:] = removals.without(parent, term) * self.terms.columns(kept)
        # Where only the smallest descendant is still of interest, go straight to it.
        jump = (largest[alive] == (kept & ~free).sum(axis=1)) & free.any(axis=1)
        if jump.any():
            kept[jump] &= ~free[jump]
            free[jump] = False
            source, used = parent[jump], self.terms.columns(kept[jump])
            start[jump] = project(parents["start"][source], information[source], used)
        if minorant:
            children["floor"], children["expected"] = (
                minorant.floor(start),
                minorant.expected(start),
            )
        return children
