"""How the classes lie on each main cue, and on two together."""

from collections.abc import Sequence

from rulesys.examples.rules import Rule
from rulesys.report.page.blocks import (
    Basis,
    Block,
    Paragraph,
    Picture,
    Pictures,
    Section,
)
from rulesys.report.page.figures import distributions as spreads
from rulesys.report.page.figures import regions as planes
from rulesys.report.page.glossary import described, spoken
from rulesys.report.page.pairs import main_pair
from rulesys.report.page.refits import Refit

# More classes than these take long to draw and cannot be told apart; the commonest are kept.
MOST_ROWS = 64
MOST_PANELS = 24
POINTS = 1200
SAMPLE = 50_000


def _commonest(lead: Refit, most: int) -> tuple[list[int], str]:
    """The classes to draw, in their order, and a remark if that is not all of them."""
    counts = lead.examples.class_counts()
    present = [k for k in (-counts).argsort(kind="stable").tolist() if counts[k]]
    remark = f" These are the {most} commonest of {len(present)} classes." * (len(present) > most)
    return sorted(present[:most]), remark


def distributions(lead: Refit, beats_guessing: bool) -> Section:
    examples, (classes, remark) = lead.examples.sample(SAMPLE), _commonest(lead, MOST_ROWS)
    pictures = [
        Picture(
            f"{name} by class",
            spreads.by_class(examples, name, classes, lead.rules),
            f"{name}: {described(lead.descriptors[name])}",
        )
        for name in lead.main_cues
    ]
    words = (
        f"The descriptors that count most with the learner “{lead.name}”, in order. Each "
        "row is a class's histogram, scaled to its own peak, with a dot at the median. The most "
        "extreme 1% of all values may lie off the axis."
    )
    if lead.rules:
        words += (
            " A red line is a cut in one of that class's rules, and its arrow points to the side "
            "on which the condition holds. Weaker rules are paler."
        )
    if any(examples.columns[name].symbols is not None for name in lead.main_cues):
        words += " For a descriptor of categories, a bar is a value's share of the class."
        words += " A red = or ≠ is a rule that asks for it, or rules it out." * bool(lead.rules)
    blocks: list[Block] = [Paragraph(words + remark), Pictures(pictures)]
    if not beats_guessing:
        doubt = f"“{lead.name}” does not clearly beat guessing, so what follows may be chance."
        blocks.insert(0, Paragraph(doubt, "warning"))
    return Section("Main cues", Basis.TRAINING, blocks)


def regions(lead: Refit) -> Section:
    if not (pair := main_pair(lead)):
        return Section("Two cues together", Basis.TRAINING, [])
    examples, (classes, remark) = lead.examples.sample(POINTS), _commonest(lead, MOST_PANELS)
    rules = {k: _strongest(lead.rules, examples.class_names[k], pair.names) for k in classes}
    cuts = [c for rule in rules.values() if rule for c in rule.conditions]
    plane = planes.Plane.of(examples, pair.names, pair.formant_chart, cuts)
    axes = " ".join(f"{name}: {described(lead.descriptors[name])}" for name in pair.names)
    sampled = f"{len(examples):,} of " * (len(examples) < len(lead.examples))
    caption = (
        f"{sampled}{len(lead.examples):,} examples, with each class named at its median. {axes}"
    )
    title = "Formant chart" if pair.formant_chart else "Two cues together"
    blocks: list[Block] = [
        Pictures([Picture(title.lower(), planes.overview(plane, classes), caption + remark)])
    ]
    if any(rules.values()):
        words = (
            "One class at a time, in blue, with its strongest rule on these axes. A red line "
            "is a cut of the rule. Where the shading runs to the edge with no line, the rule sets "
            "no limit. Conditions on other descriptors narrow it further, and are not drawn."
        )
        panels = [
            Picture(
                f"class {examples.class_names[k]}",
                planes.one_class(plane, k, rule),
                spoken(rule, examples.class_names) if rule else "No rule cuts these axes.",
            )
            for k, rule in rules.items()
        ]
        blocks += [Paragraph(words), Pictures(panels, small=True)]
    return Section(title, Basis.TRAINING, blocks)


def _strongest(rules: Sequence[Rule], conclusion: str, names: Sequence[str]) -> Rule | None:
    """A rule of the class's own says more of it than one that it shares."""

    def strength(rule: Rule) -> float:
        bounded = {c.descriptor for c in rule.conditions if c.relation[0] in "<>"} & set(names)
        return rule.weight * rule.correct / len(rule.classes) ** 2 * len(bounded)

    own = (rule for rule in rules if conclusion in rule.classes and strength(rule) > 0)
    return max(own, key=strength, default=None)
