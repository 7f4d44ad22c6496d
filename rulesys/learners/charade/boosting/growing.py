"""The weighted vote: a few rules, added one at a time, then pruned, polished and refitted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.learners.charade.boosting.search import Search
from rulesys.learners.charade.boosting.weights import Fit, Term


def extended(terms: list[Term], growing: Iterator[Term], most: int) -> list[Term]:
    while len(terms) < most and next(growing, None):
        pass
    return terms


@dataclass
class RuleGrower:
    """`class_indices` are the classes that rules may conclude on."""

    search: Search
    fit: Fit
    class_indices: Sequence[int]
    min_rows: int
    rng: np.random.Generator

    def improve(self, terms: list[Term], most: int, effort: int) -> list[Term]:
        """Each round of `effort` adds spare rules, and keeps the best of the old and the new."""
        for _ in range(effort):
            self._polish(terms)
            terms = self._prune(self.add(terms, most + max(2, most // 4)), most)
        if effort:
            self._polish(terms)
        self.fit.settle(terms, 5)
        terms = self._prune(terms, most)
        self.fit.settle(terms, 10)
        return terms

    def add(self, terms: list[Term], most: int) -> list[Term]:
        """Extend `terms` up to `most`, or until no rule earns its price."""
        return extended(terms, self.growing(terms), most)

    def growing(self, terms: list[Term]) -> Iterator[Term]:
        """Append one more rule to `terms` at each step."""
        # A class's last gain is the guess at its next, so few classes are searched for each rule.
        expected_gains = dict.fromkeys(self.class_indices, np.inf)
        settled, retried = len(terms), False
        while expected_gains:
            class_index = max(expected_gains, key=lambda k: expected_gains[k])
            if expected_gains[class_index] <= 0:
                if retried:
                    break
                self.fit.settle(terms)
                expected_gains, retried = dict.fromkeys(self.class_indices, np.inf), True
                continue
            gradients = self.search.gradients(self.fit, class_index, self.rng)
            premise = self.search.polish(
                self.search.grow(gradients, self.fit.ridge), gradients, self.fit.ridge
            )
            term, gain = self.search.judged(premise, class_index, self.fit)
            twin = next(
                (t for t in terms if (t.premise, t.class_index) == (premise, class_index)), None
            )
            if twin:
                self.fit.step(twin)
            expected_gains[class_index] = gain = (
                0.0 if twin or len(term.rows) < self.min_rows else gain
            )
            rivals = [
                expected
                for k, expected in expected_gains.items()
                if k != class_index and expected < np.inf
            ]
            if gain <= 0 or gain < 0.6 * max(rivals, default=0):
                continue
            terms.append(term)
            expected_gains[class_index], retried = 0.7 * gain, False
            for each in (term, self.fit.starts[class_index], term):
                self.fit.step(each)
            if len(terms) >= 1.1 * settled:
                self.fit.settle(terms)
                settled = len(terms)
            yield term

    def count_certain(self, terms: list[Term]) -> int:
        """How many rules gain more than picking their conditions out of all could by chance."""
        nats = np.log(2 * self.search.shapes[:, 0].sum() + 1)
        return sum(self.fit.worth(term) > nats * len(term.premise) for term in terms)

    def _polish(self, terms: list[Term]) -> None:
        """Take each rule out in turn, and put back the best one near it."""
        for at, old in enumerate(terms):
            weight, before = old.weight, self.fit.worth(old) - self.search.cost(old.premise)
            self.fit.move(old, 0.0)
            gradients = self.search.gradients(self.fit, old.class_index, self.rng)
            premise = self.search.polish(old.premise, gradients, self.fit.ridge)
            if premise and all(
                (t.premise, t.class_index) != (premise, old.class_index) for t in terms
            ):
                new = Term(premise, old.class_index, self.search.rows(premise))
                self.fit.move(new, weight)
                self.fit.step(new)
                if (
                    len(new.rows) >= self.min_rows
                    and self.fit.worth(new) - self.search.cost(premise) > before
                ):
                    terms[at] = new
                    continue
                self.fit.move(new, 0.0)
            self.fit.move(old, weight)
        self.fit.settle(terms)

    def _prune(self, terms: list[Term], most: int) -> list[Term]:
        """Drop the weakest rules: those over the limit, and those not worth their conditions."""
        while terms:
            net = {term: self.fit.worth(term) - self.search.cost(term.premise) for term in terms}
            ranked = sorted(terms, key=lambda term: net[term])
            excess = max(len(terms) - most, sum(value <= 0 for value in net.values()))
            if not excess:
                break
            # Two rules of one class may each be weak only because of the other.
            weakest = {term.class_index: term for term in ranked[: (excess + 1) // 2][::-1]}
            for term in weakest.values():
                self.fit.move(term, 0.0)
                terms.remove(term)
            self.fit.settle(terms)
        return terms
