"""A model in a terminal: its rules, its network, or its references."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from rulesys.errors import counted
from rulesys.examples.rules import Implication, Rule, RuleSystem
from rulesys.language import printer
from rulesys.learners.outline import Bar, Outline
from rulesys.learners.protocol import IMPOSSIBLE
from rulesys.model.exports import check_class, rule_set
from rulesys.model.trained import TrainedModel
from rulesys.model.wording import class_words
from rulesys.report.console import bar, heading, table, text, unbroken
from rulesys.report.cues import glossary
from rulesys.report.suppositions import decoder_note

MANY_RULES = 200
STRONGEST = 5


def model_view(
    trained: TrainedModel, only: str | None = None, everything: bool = False
) -> Iterator[RenderableType]:
    check_class(trained, only)
    yield from decoder_note(trained.fitted.decoder)
    entry = trained.entry
    if trained.fitted.rules:
        yield from _rules(trained, rule_set(trained, only), only, everything)
        read = {c.descriptor for rule in rule_set(trained, only).rules for c in rule.conditions}
        yield from glossary({n: words for n, words in trained.meanings.items() if n in read})
        return
    for model in trained.fitted.models:
        if outline := model.as_outline(trained.classes, only, everything):
            measure = f" by {entry.distance.name}" if entry.distance else ""
            yield text(f"{entry.name}: {outline.title}{measure}", "bold")
            yield from _outline(outline)
        else:
            yield text(f"{entry.name}: a model of type {entry.shared.type}, with no rules to show")
    yield from glossary(trained.meanings)


def _outline(outline: Outline) -> Iterator[RenderableType]:
    yield from (text(remark, "dim") for remark in outline.remarks)
    rows = (
        [text(bar(cell.share, 8), "cyan") if isinstance(cell, Bar) else cell for cell in row]
        for row in outline.rows
    )
    yield table(outline.headers, rows, outline.align)


def _rules(
    trained: TrainedModel, system: RuleSystem, only: str | None, everything: bool
) -> Iterator[RenderableType]:
    one_class = only is not None
    yield from _preface(trained, system)
    few = everything or len(system.conditional) <= MANY_RULES
    most = None if few else STRONGEST * (8 if one_class else 1)
    for name in trained.classes if only is None else [only]:
        yield from _class_rules(name, system, most, everything or one_class)
    yield from _shared_rules(trained.classes, system, most, everything or one_class)
    if system.implications:
        yield from _implications(system.implications, None if everything else MANY_RULES)
    if not everything and (most or len(system.implications) > MANY_RULES):
        advice = "These are the strongest. --class shows more of one class, and --all everything."
        yield text(f"\n{advice}", "dim")
    elif not (everything or one_class):
        advice = "--class or --all shows examples (+) and counter-examples (-) for every rule."
        yield text(f"\n{advice}", "dim")


def _preface(trained: TrainedModel, system: RuleSystem) -> Iterator[RenderableType]:
    rules, joined = system.conditional, len(trained.fitted.models)
    conditions = counted(sum(rule.length for rule in rules), "condition")
    yield text(f"{trained.entry.name}: {counted(len(rules), 'rule')}, {conditions}", "bold")
    how = (
        "weights of a class's rules that fire are added"
        if system.weighted
        else "rules that fire have a vote each"
    )
    yield text(f"The {how}, and the highest class wins.", "dim")
    if joined > 1:
        yield text(f"{joined} systems are joined; a rule of both counts twice.", "dim")
    yield text("On the right: the training examples it gets right, of those it covers.", "dim")


def _class_rules(
    name: str, system: RuleSystem, most: int | None, places: bool
) -> Iterator[RenderableType]:
    rules = [rule for rule in system.rules if name in rule.classes]
    own = [rule for rule in rules if rule.conditions and not rule.others]
    yield from _class_heading(name, rules, len(own), system.weighted)
    if most and len(own) > most:
        uses = Counter(term for rule in own for term in printer.terms(rule.conditions))
        shares = (f"{term} ({count / len(own):.0%})" for term, count in uses.most_common(4))
        yield text(f"Most used: {', '.join(shares)}")
    for at, rule in enumerate(own[:most]):
        yield _Rule(rule, system.weighted, places or at == 0)


def _class_heading(
    name: str, rules: list[Rule], own: int, weighted: bool
) -> Iterator[RenderableType]:
    start = sum(rule.weight for rule in rules if not rule.conditions)
    if start <= IMPOSSIBLE / 2:
        yield heading(name, "never chosen, as it had no training examples")
        return
    shared = sum(bool(rule.conditions) for rule in rules) - own
    counts = counted(own, "rule") + (f", and {shared} shared" if shared else "")
    yield heading(name, counts + (f"; head start {start:g}" if start else ""))
    if not own and not shared:
        yield text(
            "No rule counts for it. It is chosen where the other classes' rules add too little."
            if weighted or start
            else "No rule votes for it, so it is never chosen."
        )


def _shared_rules(
    classes: Sequence[str], system: RuleSystem, most: int | None, places: bool
) -> Iterator[RenderableType]:
    if shared := [rule for rule in system.conditional if rule.others]:
        yield heading("Shared by several classes", counted(len(shared), "rule"))
        yield from (_Rule(rule, system.weighted, places, classes) for rule in shared[:most])


def _implications(found: tuple[Implication, ...], most: int | None) -> Iterator[RenderableType]:
    yield heading("Implications", f"{len(found):,}, with the examples that each covers")
    ranked = sorted(found, key=lambda each: -each.covered)[:most]
    rows = [(f"{each.covered:,}", printer.implication(each)) for each in ranked]
    yield table(["", ""], rows, "rl")


class _Rule:
    """A rule with its weight before it and its support after it, at any width."""

    def __init__(
        self, rule: Rule, weighted: bool, places: bool, classes: Sequence[str] = ()
    ) -> None:
        self.rule, self.weighted, self.places, self.classes = rule, weighted, places, classes

    def __rich_console__(self, console: Any, options: Any) -> Iterator[RenderableType]:
        rule, width = self.rule, min(options.max_width, 120)
        support = f"{rule.correct:,}/{rule.covered:,} {rule.correct / max(1, rule.covered):4.0%}"
        first, *rest = unbroken(printer.terms(rule.conditions), "and ", width - len(support) - 9)
        weight = f"{rule.weight:+6.2f} " if self.weighted else "    if "
        gap = " " * max(1, width - 7 - text(first).cell_len - len(support))
        yield Text.assemble(text(weight, "cyan"), text(first), gap, text(support, "dim"))
        yield from (text(" " * 7 + line) for line in rest)
        if rule.others:
            named = text(f"for {class_words(rule.classes, self.classes)}", "bold")
            yield Padding(named, (0, 0, 0, 9), expand=False)
        for sign, origins in (
            (("+", rule.examples), ("-", rule.counter_examples)) if self.places else ()
        ):
            if origins:
                yield Padding(
                    text(f"{sign} {', '.join(map(str, origins))}", "dim"),
                    (0, 0, 0, 9),
                    expand=False,
                )
