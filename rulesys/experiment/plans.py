"""What each learner is to be given: its descriptors, checked and placed in time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from rulesys.corpus.segments import TIMES, Corpus
from rulesys.corpus.settings import Data
from rulesys.corpus.tabular import is_identifier
from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.distances import OPERANDS, NamedDistance, check_operand
from rulesys.descriptors.finishing import Finishing
from rulesys.errors import Place, RulesysError, for_each, listing
from rulesys.examples.rules import Condition, Implication
from rulesys.experiment.dataset import field_types
from rulesys.language import printer
from rulesys.language.checker import Checker
from rulesys.language.conditions import read_rules
from rulesys.language.graph import Descriptor, Node
from rulesys.language.parser import Source, parse
from rulesys.language.sets import DescriptorSet, check_set
from rulesys.language.signatures import Scope
from rulesys.learners.charade.written import Written
from rulesys.learners.neighbours import OPERAND, Neighbours
from rulesys.learners.protocol import Learner
from rulesys.spec.loader import COLUMNS
from rulesys.spec.settings import Entry, Selection

View = dict[str, Descriptor]
# The paper's window, for expressions written outside any set: `of`, `train_at` and `test`.
PAPER_WINDOW = 25.6


@dataclass(frozen=True, eq=False)
class Plan:
    """A model is fitted on each `training` view; their scores on `testing` add."""

    entry: Entry
    learner: Learner
    sets: tuple[str, ...]
    training: tuple[View, ...]
    testing: View
    axioms: tuple[tuple[Implication, Place], ...]
    distance: NamedDistance | None
    finishing: Finishing
    votes_over_frames: bool

    def nodes(self) -> list[Node]:
        return [d.node for view in (*self.training, self.testing) for d in view.values()]


def default_sets(corpus: Corpus, data: Data, notes: list[str]) -> dict[str, Source]:
    """For a table: every column but the target, the speaker and any id."""
    if not data.table:
        return {}
    names = [
        name
        for name in corpus.fields
        if name not in (data.target, data.speaker, "speaker", *corpus.joined)
    ]
    ids = [name for name in names if is_identifier(name, corpus.fields[name])]
    notes += [f"Left out as ids: column {listing(ids)}."] if ids else []
    lines = [f"{printer.name(name)} = {printer.name(name)}" for name in names if name not in ids]
    return {COLUMNS: Source("\n".join(lines), str(data.table))}


@dataclass(frozen=True)
class Planner:
    corpus: Corpus
    data: Data
    selection: Selection
    sources: dict[str, Source]
    classes: tuple[str, ...]

    @cached_property
    def scope(self) -> Scope:
        data, labels = self.data, self.data.labels
        answers = {
            data.target,
            *self.corpus.annotated,
            labels.label if labels and labels.table else None,
        }
        barred = {
            name: "It could give the class away. Only filters may read it."
            for name in answers
            if name
        }
        if data.table:
            return Scope(BUILTINS, field_types(self.corpus.fields), None, barred)
        if self.selection.unit == "frame":
            reason = "Frames of new audio have no segment. Use offsets: x over -40 ms..40 ms."
            barred |= dict.fromkeys(TIMES, reason)
        return Scope(BUILTINS, field_types(self.corpus.fields), data.rate, barred)

    @cached_property
    def sets(self) -> dict[str, DescriptorSet]:
        checked = for_each(lambda source: check_set(source, self.scope), self.sources.values())
        return dict(zip(self.sources, checked, strict=True))

    def plans(self, entries: Iterable[Entry]) -> list[Plan]:
        _ = self.sets
        return for_each(self.plan, entries)

    def merged(self, names: Iterable[str]) -> tuple[View, list[tuple[Implication, Place]]]:
        """Several sets as one. Where two define a name differently, each is called set.name."""
        sets = {name: self.sets[name] for name in names}
        meanings: dict[str, set[object]] = {}
        for each in sets.values():
            for name, descriptor in each.descriptors.items():
                meanings.setdefault(name, set()).add((descriptor.node.key, descriptor.by))
        view: View = {}
        axioms = []
        for owner, each in sets.items():
            full = {
                name: name if len(meanings[name]) == 1 else f"{owner}.{name}"
                for name in each.descriptors
            }
            view |= {full[name]: descriptor for name, descriptor in each.descriptors.items()}
            axioms += [(_renamed(axiom, full), place) for axiom, place in each.axioms]
        return view, axioms

    def finishing(self, nodes: Iterable[Node]) -> Finishing:
        span = "pitch()" if self.selection.unit == "frame" else "median(pitch() over 20%..80%)"
        cue = (
            Checker(self.scope, every=20).check(parse(Source(f"semitones({span})"), "expression"))
            if self.scope.rate
            else None
        )
        return Finishing.of(nodes, cue)

    def plan(self, entry: Entry) -> Plan:
        learner, harness = entry.learner(), entry.harness
        outside = Checker(self.scope, window=PAPER_WINDOW)
        sets = tuple(self.sets if harness.use is None else harness.use)
        view, axioms = self.merged(sets)
        distance = (
            NamedDistance(learner.distance, learner.weights)
            if isinstance(learner, Neighbours)
            else None
        )
        if isinstance(learner, Neighbours) and not learner.reads_descriptors:
            sets, view, axioms = (), {OPERAND: _operand(entry, learner.distance, outside)}, []
        elif isinstance(learner, Written) and entry.code:
            framing = self.sets[sets[0]].checker if sets else outside
            checker = replace(framing, names={name: d.node for name, d in view.items()})
            learner = replace(learner, rules=read_rules(entry.code, checker, view, self.classes))
            read = {condition.descriptor for rule in learner.rules for condition in rule.conditions}
            # Relative values are estimated jointly, so the unread ones still count.
            view = {
                name: d for name, d in view.items() if name in read or "relative" in d.node.uses
            }
            axioms = []
        elif not view:
            raise RulesysError(
                f'learner "{entry.name}" has no descriptors',
                remedy="Add a descriptors section, such as mfcc: {file: mfcc}.",
            )
        if harness.smooth != "none" and (self.selection.unit != "frame" or self.data.table):
            raise RulesysError(
                f'learner "{entry.name}" cannot be smoothed',
                remedy="`smooth` needs examples.unit: frame.",
            )
        training = tuple(_placed(view, "at ", moment, outside) for moment in harness.train_at)
        training = training or (view,)
        testing = _placed(view, "", harness.test, outside) if harness.test else training[0]
        over = bool(harness.test and harness.test.text.lstrip().startswith("over"))
        finishing = self.finishing(descriptor.node for descriptor in view.values())
        return Plan(
            entry, learner, sets, training, testing, tuple(axioms), distance, finishing, over
        )


def _renamed(axiom: Implication, names: dict[str, str]) -> Implication:
    def side(conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
        return tuple(
            replace(condition, descriptor=names[condition.descriptor]) for condition in conditions
        )

    return Implication(side(axiom.conditions), side(axiom.consequences))


def _operand(entry: Entry, distance: str, checker: Checker) -> Descriptor:
    source = entry.code or Source(OPERANDS[distance][1], f"learners.{entry.name}.of")
    node = checker.check(parse(source, "expression"))
    if node.op == "over recording" or "relative" in node.uses:
        raise RulesysError(
            "this cannot be compared", source.place, "Give frames, or a span of them."
        )
    try:
        check_operand(distance, node.type)
    except RulesysError as error:
        raise RulesysError(error.message, source.place, error.remedy) from None
    return Descriptor(node)


def _placed(view: View, word: str, where: Source, checker: Checker) -> View:
    """Every descriptor read at another moment, or over a span."""
    if not word and where.text.split()[:1] not in (["at"], ["over"]):
        raise RulesysError(
            "`test` must begin with at or over", where.place, "Write test: over event"
        )
    prefix = f"each {word}"
    syntax = parse(
        replace(where, text=prefix + where.text, column=where.column - len(prefix)), "expression"
    )
    placed = {
        name: replace(d, node=replace(checker, names={"each": d.node}).check(syntax))
        for name, d in view.items()
    }
    if any(d.node.op not in ("at", "over") for d in placed.values()):
        raise RulesysError(
            "this is no moment or span", where.place, "Write point, event, 20%, or over 20%..80%."
        )
    return placed
