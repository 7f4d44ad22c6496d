"""A page's models: their rules with the examples of each, and their networks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, zip_longest

import numpy as np

from rulesys.errors import counted, listing
from rulesys.evaluation.results import Result
from rulesys.examples.arrays import Array
from rulesys.examples.rules import Rule, merge_ranges
from rulesys.language import printer
from rulesys.learners.outline import Graph
from rulesys.model.exports import rule_set
from rulesys.model.wording import class_words
from rulesys.report.console import percent
from rulesys.report.page.blocks import (
    Basis,
    Block,
    Cell,
    Details,
    Header,
    Paragraph,
    Picture,
    Pictures,
    Section,
    Table,
    Term,
)
from rulesys.report.page.figures.network import network
from rulesys.report.page.gallery import Gallery, Group, Listed
from rulesys.report.page.glossary import described, spoken
from rulesys.report.page.refits import Refit

# A counted vote may have 200,000 rules. A page shares out this many among its rule systems.
MOST_RULES = 3000
EXAMPLES_A_SIDE = 2
# A full network has an arc for each pair of descriptors, so only the strongest are drawn.
MOST_NODES = 40
PARENTS_NAMED = 3

_RULES = [
    Header("class", "The class, or classes, that the rule speaks for.", words=True),
    Header("weight", "What the rule adds to the score of each. The highest score wins."),
    Header("if", "Its conditions, which must all hold. A head start always counts.", words=True),
    Header("right", "The training examples that meet the conditions and are of such a class."),
    Header("covered", "All the training examples that meet the conditions."),
    Header("precision", "Right in per cent of covered. Expect less on new data."),
]
_FOLDS = Header("folds", "How many folds found this rule, or a near twin of it.")
_NETWORK = [
    Header("descriptor", words=True),
    Header(
        "evidence",
        "Its mean pull towards the right class in training, in nats. One nat multiplies the odds "
        "by 2.7.",
    ),
    Header("depends on", "The descriptors that it is judged with, besides the class.", words=True),
]


def rules(refits: Sequence[Refit], results: Sequence[Result], gallery: Gallery) -> Section:
    systems = [refit for refit in refits if refit.trained.fitted.rules]
    most = MOST_RULES // max(1, len(systems) * len(gallery.outcome.models))
    found = {result.learner: result.recurrence for result in results}
    blocks: list[Block] = [
        Details(refit.name, [_rule_table(refit, found[refit.name], gallery, most)], open=at == 0)
        for at, refit in enumerate(systems)
    ]
    advice = "Choose a rule to open its examples and counter-examples, with what its names mean."
    return Section("Rules", Basis.TRAINING, [Paragraph(advice), *blocks] if blocks else [])


def _strongest(every: Sequence[Rule], most: int) -> list[Rule]:
    """Rules come by class, strongest first. Each class keeps as many as the others, if it can."""
    seen: Counter[tuple[str, ...]] = Counter()
    ranks = []
    for rule in every:
        seen[rule.classes] += bool(rule.conditions)
        ranks.append(seen[rule.classes] if rule.conditions else 0)
    return [every[at] for at in np.sort(np.argsort(ranks, kind="stable")[:most])]


def _rule_table(refit: Refit, recurrence: Mapping[str, int], gallery: Gallery, most: int) -> Table:
    every = rule_set(refit.trained).rules
    shown, examples = _strongest(every, most), refit.examples
    column, classes = cache(examples.column), refit.trained.classes

    def row(rule: Rule) -> list[str | Cell]:
        start = [class_words(rule.classes, classes), f"{rule.weight:.2f}"]
        if not rule.conditions:
            return [*start, "(head start)", "", "", ""]
        meets = np.all([c.holds(column(c.descriptor)) for c in rule.conditions], axis=0)
        group = gallery.add(_group(rule, np.flatnonzero(meets), refit, gallery))
        precision = percent(rule.correct / rule.covered) if rule.covered else ""
        premise = Cell(list(_premise(rule, refit)), group)
        return [*start, premise, f"{rule.correct:,}", f"{rule.covered:,}", precision]

    note = f"{counted(len(refit.rules), 'rule')}, learned from all the examples."
    if len(shown) < len(every):
        kept = sum(bool(rule.conditions) for rule in shown)
        note += (
            f" These are the strongest {kept:,}; the command rulesys rules --all prints them all."
        )
    headers, rows = _RULES, [row(rule) for rule in shown]
    if recurrence:
        headers = [*headers, _FOLDS]
        for cells, rule in zip(rows, shown, strict=True):
            cells.append(str(recurrence.get(printer.rule(rule), "")))
    name, members = f"rules of {refit.name}", [rule.classes for rule in shown]
    return Table(name, headers, rows, note, classes=classes, row_classes=members)


def _premise(rule: Rule, refit: Refit) -> Iterator[str | Term]:
    """The conditions as the language writes them, with a meaning for each name."""
    for at, conditions in enumerate(merge_ranges(rule.conditions)):
        name, (term,) = printer.name(conditions[0].descriptor), printer.terms(conditions)
        if conditions[0].value is None:
            start = term.index("(") + 1
        else:
            start = len(term) - len(printer.premise(conditions[-1:]))
        yield " and " * bool(at) + term[:start]
        yield Term(name, described(refit.descriptors[conditions[0].descriptor]))
        yield term[start + len(name) :]


def _group(rule: Rule, covered: Array, refit: Refit, gallery: Gallery) -> Group:
    examples, names = refit.examples, dict.fromkeys(c.descriptor for c in rule.conditions)
    own = np.isin(examples.classes[covered], [*map(examples.class_names.index, rule.classes)])

    def side(right: bool, role: str) -> Iterator[Listed]:
        among = covered[own == right]
        for at in among[gallery.pick(examples.index[among], EXAMPLES_A_SIDE, right)]:
            row, truth = int(examples.index[at]), examples.class_names[examples.classes[at]]
            yield Listed(row, f"{role}: {truth}", refit.values(row, names))

    pairs = zip_longest(side(True, "Example"), side(False, "Counter-example"))
    note = (
        f"Right on {rule.correct:,} of {counted(rule.covered, 'training example')}. "
        "A counter-example meets the conditions, but is of another class."
    )
    title = spoken(rule, examples.class_names)
    return Group(title, note, [member for member in chain(*pairs) if member])


def networks(refits: Sequence[Refit]) -> Section:
    graphs = {refit.name: refit.trained.fitted.models[0].as_graph() for refit in refits}
    drawn = [(name, graph) for name, graph in graphs.items() if graph and graph.parents]
    blocks = [
        Details(name, _network(name, graph), at == 0) for at, (name, graph) in enumerate(drawn)
    ]
    return Section("Networks", Basis.TRAINING, blocks)


def _network(learner: str, graph: Graph) -> list[Block]:
    evidence = {name: graph.evidence.get(name, 0.0) for name in graph.parents}
    ranked = sorted(evidence, key=lambda name: -evidence[name])
    kept = set(ranked[:MOST_NODES])
    order = [name for name, _ in graph.in_tree_order() if name in kept]
    caption = (
        "Every descriptor depends on the class. An arc joins two of which the lower also depends "
        "on the upper. A bar is a descriptor's evidence in training."
    )
    if len(kept) < len(ranked):
        caption += f" These are the strongest {len(kept)} of {len(ranked):,}."
    rows = [[name, f"{evidence[name]:.2f}", _some(graph.parents[name])] for name in ranked]
    name = f"network of {learner}"
    return [
        Pictures([Picture(name, network(order, graph.parents, evidence), caption)]),
        Details(f"The descriptors of {learner}, by evidence", [Table(name, _NETWORK, rows)]),
    ]


def _some(parents: Sequence[str]) -> str:
    more = len(parents) - PARENTS_NAMED
    return listing(parents[:PARENTS_NAMED]) + (f" and {more:,} more" if more > 0 else "")
