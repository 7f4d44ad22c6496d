"""What each learner is to be given: its descriptors, checked and placed in time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from rulesys.corpus.segments import Corpus
from rulesys.corpus.settings import Data
from rulesys.dataset.filters import field_types
from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.distances import PAPER_WINDOW, check_operand
from rulesys.descriptors.normalisation import MOST_JOINT, SpeakerNormalisation
from rulesys.errors import Place, RulesysError, for_each
from rulesys.examples.rules import Condition, Implication, Rule
from rulesys.language.checker import Checker
from rulesys.language.conditions import read_rules
from rulesys.language.graph import Descriptor, Node
from rulesys.language.parser import Source, parse
from rulesys.language.sets import DescriptorSet, check_set
from rulesys.language.signatures import Builtin, Scope
from rulesys.learners.protocol import OPERAND
from rulesys.model.context import barred_fields
from rulesys.spec.settings import Entry, Selection

View = dict[str, Descriptor]
Axioms = list[tuple[Implication, Place]]
# Log pitch, which helps to place a speaker, for each unit of example.
_PITCH = {
    "frame": Source("semitones(pitch())"),
    "segment": Source("semitones(median(pitch() over 20%..80%))"),
}


@dataclass(frozen=True, eq=False)
class Plan:
    """A model is fitted on each `training` view; their scores on `testing` add.

    `written` are the rules of the entry's rule file. Frames lie `step` ms apart.
    """

    entry: Entry
    sets: tuple[str, ...]
    training: tuple[View, ...]
    testing: View
    axioms: Axioms
    written: tuple[Rule, ...]
    normalisation: SpeakerNormalisation
    votes_over_frames: bool
    step: float

    def nodes(self) -> list[Node]:
        return [d.node for view in (*self.training, self.testing) for d in view.values()]

    def narrowed(self, names: Iterable[str]) -> "Plan":
        """With only these descriptors, in this order."""
        kept = [name for name in dict.fromkeys(names) if name in self.testing]
        testing, *training = ({n: view[n] for n in kept} for view in (self.testing, *self.training))
        axioms = [
            (axiom, place)
            for axiom, place in self.axioms
            if all(c.descriptor in testing for c in axiom.conditions + axiom.consequences)
        ]
        nodes = (descriptor.node for descriptor in testing.values())
        return replace(
            self,
            training=tuple(training),
            testing=testing,
            axioms=axioms,
            normalisation=SpeakerNormalisation.of(nodes, self.normalisation.cue),
        )


@dataclass(frozen=True)
class Planner:
    corpus: Corpus
    data: Data
    selection: Selection
    sources: dict[str, Source]
    classes: tuple[str, ...]
    builtins: Mapping[str, Builtin] = field(default_factory=lambda: BUILTINS)

    @cached_property
    def scope(self) -> Scope:
        rate = None if self.data.table else self.data.rate
        barred = barred_fields(self.corpus, self.data, self.selection)
        return Scope(self.builtins, field_types(self.corpus.fields), rate, barred)

    @cached_property
    def sets(self) -> dict[str, DescriptorSet]:
        checked = for_each(lambda source: check_set(source, self.scope), self.sources.values())
        return dict(zip(self.sources, checked, strict=True))

    def plans(self, entries: Iterable[Entry]) -> list[Plan]:
        _ = self.sets
        return for_each(self.plan, entries)

    def merged(self, names: Iterable[str]) -> tuple[View, Axioms]:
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

    def plan(self, entry: Entry) -> Plan:
        outside = Checker(self.scope, window=PAPER_WINDOW)
        sets = tuple(self.sets if entry.shared.use is None else entry.shared.use)
        view, axioms = self.merged(sets)
        written: tuple[Rule, ...] = ()
        if entry.operand and entry.distance:
            operand = _operand(entry.operand, entry.distance.name, outside)
            sets, view, axioms = (), {OPERAND: operand}, []
        elif entry.rule_file:
            checkers = [self.sets[name].checker for name in sets] or [outside]
            (written, view), axioms = self._written(entry.rule_file, checkers, view), []
        elif not view:
            raise RulesysError(
                f'learner "{entry.name}" has no descriptors',
                remedy="Add a descriptors section, such as mfcc: {file: mfcc}.",
            )
        if entry.shared.select and (entry.operand or entry.rule_file):
            message = f'learner "{entry.name}" has no descriptors to select from'
            raise RulesysError(message, remedy="Remove `select`.")
        if entry.shared.smooth != "none" and (self.selection.unit != "frame" or self.data.table):
            raise RulesysError(
                f'learner "{entry.name}" cannot be smoothed',
                remedy="`smooth` needs examples.unit: frame.",
            )
        training, testing, over = _placed(view, entry, outside)
        normalisation = SpeakerNormalisation.of((d.node for d in view.values()), self._pitch)
        step = self.selection.every
        return Plan(entry, sets, training, testing, axioms, written, normalisation, over, step)

    @cached_property
    def _pitch(self) -> Node | None:
        if not self.scope.rate:
            return None
        return Checker(self.scope, every=20).check(parse(_PITCH[self.selection.unit], "expression"))

    def _written(
        self, file: Source, checkers: list[Checker], view: View
    ) -> tuple[tuple[Rule, ...], View]:
        """A file's rules, and the descriptors that they need. They may read what `let` names."""
        names = {name: node for each in checkers[::-1] for name, node in each.names.items()}
        names = {name: node for name, node in names.items() if name not in self.scope.fields}
        checker = replace(checkers[0], names=names | {name: d.node for name, d in view.items()})
        given, rules = set(view), read_rules(file, checker, view, self.classes)
        read = {c.descriptor for rule in rules for c in rule.conditions} | (view.keys() - given)
        # A few relative values are estimated jointly, so the unread ones still count.
        relative = {name for name, d in view.items() if "relative" in d.node.uses}
        kept = read | relative if len(relative) <= MOST_JOINT else read
        return rules, {name: d for name, d in view.items() if name in kept}


def _renamed(axiom: Implication, names: dict[str, str]) -> Implication:
    def side(conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
        return tuple(
            replace(condition, descriptor=names[condition.descriptor]) for condition in conditions
        )

    return Implication(side(axiom.conditions), side(axiom.consequences))


def _operand(source: Source, distance: str, checker: Checker) -> Descriptor:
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


def _placed(view: View, entry: Entry, checker: Checker) -> tuple[tuple[View, ...], View, bool]:
    """The views to train on, the view to test on, and whether that one is of spans."""

    def read(source: Source, start: str, forms: str) -> tuple[View, bool]:
        try:
            where = parse(source, start)
        except RulesysError as error:
            raise RulesysError(
                "this is no moment or span", error.place, f"Write {forms}."
            ) from None
        moved = {name: replace(d, node=checker.placed(d.node, where)) for name, d in view.items()}
        return moved, where.kind == "over_span"

    moments = entry.shared.train_at
    training = tuple(read(each, "instant", "point, event or 20%")[0] for each in moments) or (view,)
    if entry.shared.test is None:
        return training, training[0], False
    return training, *read(entry.shared.test, "placement", "at 50%, over event or over 20%..80%")
