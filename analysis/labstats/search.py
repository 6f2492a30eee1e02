"""The best logistic model of every size, by branch and bound.

A node of the search is a model together with the terms that its descendants may still drop.
Dropping a term never lowers the deviance, so a floor under a node's deviance is a floor under all
of its descendants, and the node is discarded once no size that it covers could beat the best model
known. Nodes take one Newton step at a time, many together, and most are discarded after the first.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .columns import Flags
from .design import Floats, Indices
from .errors import DataError
from .newton import MAX_STEPS, Fits, Likelihood, Step, removals, restrict

Nodes = NDArray[Any]

# Criteria this close are a tie, which the model found first keeps.
TIE = 1e-8
# With no more than this many models times rows, trying every model beats walking a tree.
_FEW = 300_000


@dataclass(frozen=True)
class Path:
    """One model of each size from 0 up."""

    terms: Flags
    fits: Fits


class Terms:
    """Which columns belong to which term. Column 0 is the intercept, and is in every model."""

    def __init__(self, widths: Indices) -> None:
        self.widths, self.count = widths, len(widths)
        ends = (1 + np.cumsum(widths)).tolist()
        self.spans = [slice(a, b) for a, b in zip([1, *ends], ends, strict=False)]
        self._term_of_column = np.repeat(np.arange(-1, self.count), [1, *widths])

    def columns(self, terms: Flags) -> Flags:
        always = np.ones((*terms.shape[:-1], 1), dtype=bool)
        return np.concatenate([terms, always], axis=-1)[..., self._term_of_column]


def branch_and_bound(likelihood: Likelihood, terms: Terms, penalty: float, max_fits: int) -> Path:
    """For each size, the terms that minimise deviance + penalty * coefficients."""
    return _Search(likelihood, terms, penalty).run(max_fits)


class _Search:
    def __init__(self, likelihood: Likelihood, terms: Terms, penalty: float) -> None:
        self.likelihood, self.terms, self.penalty = likelihood, terms, penalty
        self.node = np.dtype(
            [
                ("start", float, (likelihood.width,)),
                ("floor", float),
                ("expected", float),
                ("steps", int),
                ("kept", bool, (terms.count,)),
                ("free", bool, (terms.count,)),
            ],
            align=True,
        )
        self.narrowest_first = np.argsort(terms.widths, kind="stable")
        self.record = np.full(terms.count + 1, np.inf)
        self.best_terms = np.zeros((terms.count + 1, terms.count), dtype=bool)
        self.best_start = np.zeros((terms.count + 1, likelihood.width))

    def run(self, max_fits: int) -> Path:
        waiting, fits = self._roots(), 0
        while len(waiting):
            # The most promising go first: the records they set let the others be discarded unseen.
            order = np.argsort(waiting["expected"], kind="stable")
            count = max(128, len(waiting) // 4)
            chosen, results = order[:count], [waiting.take(order[count:])]
            for first in range(0, len(chosen), self.likelihood.batch):
                nodes = self._alive(waiting.take(chosen[first : first + self.likelihood.batch]))
                fits += int(np.count_nonzero(nodes["steps"] == 0))
                if fits > max_fits:
                    raise DataError(
                        f"The exact search has fitted {max_fits:,} models and is not done: too "
                        "many subsets fit about equally well. Use stepwise, offer fewer "
                        "predictors, or raise max_fits."
                    )
                if len(nodes):
                    results += self._advance(nodes)
            waiting = np.concatenate(results, dtype=self.node)
        used = self.terms.columns(self.best_terms)
        return Path(self.best_terms, self.likelihood.fit(self.best_start, used))

    def _roots(self) -> Nodes:
        count = self.terms.count
        if 2**count * (self.likelihood.n + 200) > _FEW:
            root = np.zeros(1, dtype=self.node)
            root["start"], root["kept"], root["free"] = self.likelihood.null, True, True
            return root
        every = np.zeros(2**count, dtype=self.node)
        every["kept"] = np.arange(2**count)[:, None] >> np.arange(count) & 1
        null = self.likelihood.null[None]
        step = self.likelihood.step(null, np.ones(null.shape, dtype=bool))
        every["start"] = self._project(step.coefficients, step.information, every["kept"])
        return every

    def _project(self, coefficients: Floats, information: Floats, kept: Flags) -> Floats:
        """The coefficients that a quadratic approximation expects with only the `kept` terms."""
        used = self.terms.columns(kept)
        target = information @ coefficients[..., None] * used[..., None]
        return np.asarray(np.linalg.solve(restrict(information, used, 1.0), target)[..., 0])

    def _largest_open(self, kept: Flags, free: Flags, floor: Floats) -> Indices:
        """The largest size at which a node with this floor could set a record; -1 if none."""
        fixed, order = kept & ~free, self.narrowest_first
        # Column j describes the fixed terms together with the narrowest free ones up to j.
        sizes = np.column_stack([fixed.sum(axis=1), free[:, order]]).cumsum(axis=1)
        widths = self.terms.widths
        columns = np.column_stack([fixed @ widths, (free * widths)[:, order]]).cumsum(axis=1)
        promising = floor[:, None] + self.penalty * columns < self.record[sizes] - TIE
        return np.asarray(np.where(promising, sizes, -1).max(axis=1))

    def _alive(self, nodes: Nodes) -> Nodes:
        return nodes.compress(self._largest_open(nodes["kept"], nodes["free"], nodes["floor"]) >= 0)

    def _advance(self, nodes: Nodes) -> list[Nodes]:
        """Give each node a Newton step, and return the nodes that remain to be seen."""
        kept, free = nodes["kept"], nodes["free"]
        step = self.likelihood.step(nodes["start"], self.terms.columns(kept))
        nodes["steps"] += 1
        done = step.converged | (nodes["steps"] >= MAX_STEPS)
        nodes["start"] = step.coefficients
        nodes["floor"] = np.where(done, step.ceiling, np.maximum(nodes["floor"], step.floor))
        nodes["expected"] = np.maximum(nodes["floor"], step.ceiling - step.gain)
        self._note_records(kept, step)

        children = []
        if free.any():
            # Branch as soon as further steps could not close any more sizes.
            largest = self._largest_open(kept, free, nodes["floor"])
            settled = largest == self._largest_open(kept, free, step.ceiling)
            ready = free.any(axis=1) & (largest >= 0) & (done | (settled & (step.gain < 10)))
            if ready.any():
                children.append(self._branch(nodes.compress(ready), step.information[ready]))
                free[ready] = False
        return [self._alive(nodes), *children]

    def _note_records(self, kept: Flags, step: Step) -> None:
        sizes = kept.sum(axis=1)
        criterion = step.ceiling + self.penalty * (kept @ self.terms.widths)
        for i in np.flatnonzero(criterion < self.record[sizes] - TIE / 2).tolist():
            size = sizes[i]
            if criterion[i] < self.record[size] - TIE / 2:
                self.record[size] = criterion[i]
                self.best_terms[size], self.best_start[size] = kept[i], step.coefficients[i]

    def _branch(self, parents: Nodes, information: Floats) -> Nodes:
        """Child j drops the parent's j-th most useful free term, and must keep those before it.

        So the children with the most descendants have the highest deviance.
        """
        wald, without = removals(parents["start"], information, self.terms.spans)
        usefulness = np.where(parents["free"], wald, -np.inf)
        rank = np.argsort(-usefulness, axis=1, kind="stable").argsort(axis=1)
        parent, term = np.nonzero(parents["free"])
        children = parents.take(parent)
        kept, free = children["kept"], children["free"]
        kept[np.arange(len(term)), term] = False
        free &= rank[parent] > rank[parent, term][:, None]
        children["start"] = without[parent, term] * self.terms.columns(kept)
        children["expected"] += wald[parent, term]
        children["steps"] = 0

        # Where only the smallest descendant is still of interest, go straight to it.
        largest = self._largest_open(kept, free, children["floor"])
        jump = (largest == (kept & ~free).sum(axis=1)) & free.any(axis=1)
        if jump.any():
            kept[jump] &= ~free[jump]
            free[jump] = False
            source = parent[jump]
            children["start"][jump] = self._project(
                parents["start"][source], information[source], kept[jump]
            )
        return children.compress(largest >= 0)
