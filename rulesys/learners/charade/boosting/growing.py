"""The weighted vote: a few rules, added one at a time, then pruned, polished and refitted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.learners.charade.boosting.literals import Premise
from rulesys.learners.charade.boosting.pruning import Size, prune
from rulesys.learners.charade.boosting.search import CLASS_PRICE, Gradients, Search
from rulesys.learners.charade.boosting.weights import Fit, Term

# Two rules of one form are twins if they differ on at most this share of their rows. More gives
# fewer rules, and coarser steps.
TWIN_SHARE = 0.1
# All the weights are refitted whenever the rules have grown by this factor, and a rule is taken if
# it gains this share of what another class promises. Nearer 1, both are slower and more exact.
SETTLING = 1.2
GOOD_ENOUGH = 0.5
# The ridge for rules that make no error. Less makes them surer than the examples can show.
EXACT_RIDGE = 0.05
# A rule is broad if it fires on more than this share of the rows. Less is slower, and more exact.
BROAD = 0.25


@dataclass
class RuleGrower:
    """`allowed` are the classes that rules may conclude on. `terms` are the rules so far."""

    search: Search
    fit: Fit
    allowed: Array
    min_rows: int
    rng: np.random.Generator
    terms: list[Term] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._growing = self._grow()

    def add(self, size: Size) -> None:
        """Add rules until they reach this size, or no rule earns its price."""
        conditions = self.count_conditions()
        while len(self.terms) < size.rules and conditions < size.conditions:
            if not (term := next(self._growing, None)):
                break
            conditions += term.length

    def improve(self, size: Size, effort: int) -> None:
        """Each round of `effort` adds spare rules, and keeps the best of the old and the new."""
        for _ in range(effort):
            self._polish()
            self._growing = self._grow()
            self.add(size.with_spare())
            self._prune(size)
        if effort:
            self._polish()
        self.fit.settle(self.terms, 5)
        self._prune(size)
        self.fit.settle(self.terms, 10)

    def count_conditions(self) -> int:
        return sum(term.length for term in self.terms)

    def certain(self) -> list[Term]:
        """The rules that gain more than picking their conditions out of all could by chance."""
        nats = np.log(2 * sum(self.search.coded.sizes) + 1)
        return [
            term
            for term in self.terms
            if self.fit.worth(term) > nats * len(term.premise) + self._listing_cost(term)
        ]

    def keep_exact_logic(self) -> None:
        """If the certain rules alone get every row right, keep only as many as that takes."""
        if not self.fit.is_flawless() or not self._refit_if_flawless(self.certain()):
            return
        for term in sorted(self.terms, key=self.fit.worth):
            self._refit_if_flawless([t for t in self.terms if t.premise != term.premise])

    def _refit_if_flawless(self, kept: Sequence[Term]) -> bool:
        fit = Fit(self.fit.targets, self.fit.importance, min(self.fit.ridge, EXACT_RIDGE))
        terms = [replace(term, weight=0.0, twins=1) for term in kept]
        fit.settle(terms, 30)
        if flawless := fit.is_flawless():
            self.fit, self.terms = fit, terms
        return flawless

    def add_while_certain(self, size: Size) -> int:
        """Add rules until most are doubtful, and count those that are not."""
        for share in (8, 4, 2, 1):
            self.add(replace(size, rules=-(-size.rules // share)))
            certain = len(self.certain())
            if certain < len(self.terms) / 2:
                break
        return certain

    def _grow(self) -> Iterator[Term]:
        rarest_first = sorted(self.allowed.tolist(), key=lambda k: self.fit.starts[k].observed)
        # A class's last gain is the guess at its next, so few classes are searched for each rule.
        expected_gains, terms = dict.fromkeys(rarest_first, np.inf), self.terms
        settled, retried = len(terms), False
        while expected_gains:
            seed = max(expected_gains, key=lambda k: expected_gains[k])
            if expected_gains[seed] <= 0:
                if retried:
                    break
                self.fit.settle(terms)
                expected_gains, retried = dict.fromkeys(rarest_first, np.inf), True
                continue
            term, gain = self._best_term(seed)
            expected_gains[seed] = gain
            rivals = (g for k, g in expected_gains.items() if k != seed and g < np.inf)
            if gain <= 0 or gain < GOOD_ENOUGH * max(rivals, default=0):
                continue
            if twin := self._twin(term):
                before = twin.weight
                twin.twins += 1
                self._step(twin)
                expected_gains[seed] = 0.7 * gain * (twin.weight > 1.01 * before)
                continue
            terms.append(term)
            expected_gains[seed], retried = 0.7 * gain, False
            self._step(term)
            if len(terms) >= SETTLING * settled:
                self.fit.settle(terms)
                settled = len(terms)
            yield term

    def _step(self, term: Term) -> None:
        self.fit.step([term, *(self.fit.starts[k] for k in term.classes)], 2)

    def _best_term(self, seed: int) -> tuple[Term, float]:
        """From one class: its best premise, the best classes for that, and their best premise."""
        gradients = self.search.gradients(self.fit, np.array([seed]), self.rng)
        premise = self.search.grow(gradients)
        premise = (
            self.search.polish(premise, gradients)
            if len(premise) > 1 < self.search.beam
            else premise
        )
        term = self._term(premise, gradients)
        if premise and term.classes.tolist() != [seed]:
            gradients = self.search.gradients(self.fit, term.classes, self.rng)
            if (polished := self.search.polish(premise, gradients)) != premise:
                term = self._term(polished, gradients)
        if not premise or len(term.rows) < self.min_rows:
            return term, 0.0
        return term, self._merit(self.fit.gain(term), term, gradients.noise)

    def _term(self, premise: Premise, gradients: Gradients) -> Term:
        rows = self.search.coded.rows(premise)
        classes = self.fit.best_classes(rows, self.allowed, CLASS_PRICE * gradients.noise)
        return self.fit.term(premise, classes, rows)

    def _listing_cost(self, term: Term) -> float:
        """What its lists could be worth by chance, which grows with the weight of a lucky row."""
        cost = self.search.listing_cost(term.premise)
        return cost and cost * float(self.fit.importance.max()) * self.search.copies

    def _merit(self, gain: float, term: Term, noise: float) -> float:
        gain -= CLASS_PRICE * noise * (len(term.classes) - 1)
        return self.search.merit(gain, term.premise, noise)

    def _twin(self, term: Term, but: Term | None = None) -> Term | None:
        """A rule on the same descriptors that says nearly the same."""
        count = len(self.fit.total)
        apart = TWIN_SHARE * min(len(term.rows), count - len(term.rows))
        for other in [each for each in self.terms if each.tested == term.tested]:
            same = term.named == other.named
            # A rule for all the other classes, on all the other rows, has the same effect.
            if other is not but and (same or len(term.named ^ other.named) == len(self.fit.starts)):
                differing = (term.fired ^ other.fired).bit_count()
                if (differing if same else count - differing) <= apart:
                    return other
        return None

    def _polish(self) -> None:
        """Take each rule out in turn, and put back the best one near it."""
        for at, term in enumerate(self.terms):
            self.terms[at] = self._polished(term)
        self.fit.settle(self.terms)

    def _polished(self, old: Term) -> Term:
        fit = self.fit
        # Without a broad rule, the head starts are so wrong that they would mislead the search.
        broad = len(old.rows) > BROAD * len(fit.total)
        starts = [fit.starts[k] for k in old.classes] if broad else []
        weights = {term: term.weight for term in (old, *starts)}

        def restore() -> None:
            for term, weight in weights.items():
                fit.move(term, weight)

        fit.move(old, 0.0)
        if starts:
            fit.step(starts, 2 + int(weights[old] / 2))
        gradients = self.search.gradients(fit, old.classes, self.rng)
        new = self._term(self.search.polish(old.premise, gradients), gradients)
        changed = new.premise != old.premise or not np.array_equal(new.classes, old.classes)
        if changed and new.premise and len(new.rows) >= self.min_rows and not self._twin(new, old):
            without, new.twins = fit.loss(self.terms), old.twins
            restore()
            before = fit.loss(self.terms)
            fit.move(new, old.weight)
            fit.move(old, 0.0)
            fit.step([new, *starts], 2)
            gain = without - fit.loss([*self.terms, new])
            if self._merit(gain, new, gradients.noise) > self._merit(
                without - before, old, gradients.noise
            ):
                return new
            fit.move(new, 0.0)
        restore()
        return old

    def _prune(self, size: Size) -> None:
        def merit(worth: float, term: Term) -> float:
            return self.search.merit(worth - self._listing_cost(term), term.premise, 0)

        prune(self.fit, self.terms, size, merit)
