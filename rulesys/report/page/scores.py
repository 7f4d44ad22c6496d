"""A page's held-out scores: the ranking, the grid, and the research questions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulesys.errors import counted
from rulesys.evaluation.results import Report, Result, Subset
from rulesys.report import comparison
from rulesys.report.console import percent
from rulesys.report.economy import size_table
from rulesys.report.page.blocks import (
    Basis,
    Block,
    Details,
    Header,
    Paragraph,
    Picture,
    Pictures,
    Section,
    Table,
)
from rulesys.report.page.figures import scores as figures
from rulesys.report.page.refits import Refit

_RANKING = {
    "learner": "A way of learning to classify; see Learners. (majority) always guesses the "
    "commonest class.",
    "accuracy": "The per cent of held-out examples that got the right class.",
    "balanced": "The same with every class counting alike, however rare it is.",
    "95% CI": "The confidence interval of the figure to its left: the range that fits these data.",
    "p": "How easily chance would give the gap to the best learner. Above .05, the data do not "
    "separate the two.",
    "wrong": "The per cent that got a wrong class.",
    "reject": "The per cent that got no class, from a tie or from doubt.",
    "found": "The per cent of true boundaries between classes that it drew within 20 ms.",
    "false": "The per cent of the boundaries that it drew which match no true one.",
    "rules": "The most rules that it learned in any fold.",
    "sec": "Seconds to learn and test one fold.",
}
_LEARNER = Header("learner", words=True)


def measure_of(balanced: bool) -> str:
    return "balanced accuracy" if balanced else "accuracy"


def ranking(report: Report, name: str, refits: Sequence[Refit]) -> Section:
    subset, ranked = report.subsets[name], report.ranked(name)
    names, rows = comparison.ranking(ranked, subset)
    headers = [Header(each, _RANKING.get(each, ""), each == "learner") for each in names]
    measure = measure_of(subset.balanced)
    intervals = figures.intervals(ranked, subset.balanced, measure)
    pictures = [Picture("scores", intervals, f"Each learner's held-out {measure}.")]
    sizes = {r.learner: r.conditions for r in ranked if r.conditions}
    sizes |= {r.name: n for r in refits if (n := r.trained.fitted.models[0].count_parameters())}
    if len(sizes) > 1:
        caption = (
            f"Held-out {measure} against size, which is in brackets: the conditions in a model's "
            "rules, or the numbers that it stores. Further left is quicker to read."
        )
        drawn = figures.against_size(ranked, sizes, subset.balanced, measure)
        pictures.append(Picture("size", drawn, caption))
    tested = f"{counted(subset.tested, report.unit)} tested: {subset.split}."
    blocks: list[Block] = [
        Paragraph(subset.verdict, "verdict"),
        Paragraph(tested),
        Table("scores", headers, rows, " ".join(comparison.footnotes(report, name))),
        Pictures(pictures),
    ]
    return Section("Scores", Basis.HELD_OUT, blocks)


def grid(report: Report, name: str) -> Section:
    subset = report.subsets[name]
    own = [result for result in report.results if result.subset == name]
    note = (
        f"Each cell is one learner's {measure_of(subset.balanced)}, in per cent. The first setting "
        "that the spec varies runs down, and the others across."
    )
    tables = [
        Table("grid", [Header(down, words=True), *map(Header, across)], [r[1:] for r in rows], note)
        for (_, down, *across), rows in comparison.grids(
            replace(report, results=own, subsets={name: subset})
        )
    ]
    return Section("Scores over the grid", Basis.HELD_OUT, tables)


def by_rules(report: Report, name: str) -> Section:
    subset, blocks = report.subsets[name], list[Block]()
    measure = measure_of(subset.balanced)
    headers = [
        Header("cut down to", "How many of each fold's rules were kept, and weighed again.", True),
        Header(measure, "The held-out score with those, in per cent."),
    ]
    for result in (result for result in report.ranked(name) if result.score_by_rules):
        rows = list(zip(*size_table(result, subset), strict=True))
        table = Table(f"score by rules of {result.learner}", headers, rows)
        blocks.append(Details(result.learner, [table], open=not blocks))
    return Section("How many rules are needed?", Basis.HELD_OUT, blocks)


def questions(report: Report, name: str) -> list[Section]:
    subset, ranked = report.subsets[name], report.ranked(name)
    breakdowns = [_breakdown(field, ranked, subset) for field in ranked[0].within]
    return [
        Section("Breakdowns", Basis.HELD_OUT, breakdowns),
        Section("Descriptor sets", Basis.HELD_OUT, list(_ablations(ranked, subset))),
        Section("Is the contrast there?", Basis.HELD_OUT, list(_shuffles(ranked))),
    ]


def _breakdown(field: str, ranked: Sequence[Result], subset: Subset) -> Details:
    results, baseline = [r for r in ranked if field in r.within], subset.baselines.get(field)
    headers = [Header(field, words=True), *(Header(result.learner) for result in results)]
    values = sorted(ranked[0].within[field], key=ranked[0].within[field].__getitem__)
    shares = [result.within[field] for result in results]
    rows = [[v, *(percent(own[v]) if v in own else "" for own in shares)] for v in values]
    title = f"Accuracy by {field}"
    if baseline:
        title += f"; {field} alone gives {baseline.accuracy:.1%}"
        headers += [
            Header(f"{field} alone", f"The accuracy of guessing the class from {field} only."),
            Header("tested", "The held-out examples with this value."),
        ]
        for value, row in zip(values, rows, strict=True):
            count, alone = baseline.values[value]
            row += [percent(alone), f"{count:,}"]
    note = f"Each learner's per cent right for each {field}; the best learner's weakest come first."
    return Details(title, [Table(f"by {field}", headers, rows, note)])


def _ablations(ranked: Sequence[Result], subset: Subset) -> Iterator[Table]:
    score = f"Its {measure_of(subset.balanced)}, in per cent,"
    headers = [
        _LEARNER,
        Header("set", "A group of descriptors in the spec.", words=True),
        Header("alone", f"{score} from this set only."),
        Header("left out", f"{score} from all the other sets."),
        Header("with all", f"{score} from every set."),
    ]
    rows = [
        [r.learner, name, *map(percent, (each.alone, each.without, r.score(subset.balanced)))]
        for r in ranked
        for name, each in r.ablation.items()
    ]
    if rows:
        yield Table("descriptor sets", headers, rows)


def _shuffles(ranked: Sequence[Result]) -> Iterator[Table]:
    if tests := [(result.learner, result.permutation) for result in ranked if result.permutation]:
        first = tests[0][1]
        headers = [
            _LEARNER,
            Header("observed", f"Its {measure_of(first.balanced)}; a rejection counts as a guess."),
            Header("shuffled", f"The same with the classes shuffled, over {first.shuffles} tries."),
            Header("p", "How easily shuffled classes do as well as the true ones."),
        ]
        rows = [[name, percent(t.observed), percent(t.chance), f"{t.p:.3f}"] for name, t in tests]
        yield Table("shuffles", headers, rows)
