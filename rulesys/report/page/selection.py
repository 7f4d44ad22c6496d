"""Which cues a learner chose, how firmly, and how many are needed. A saved report has all this."""

from collections.abc import Sequence

from rulesys.errors import listing
from rulesys.evaluation.results import Report, Result
from rulesys.report.console import percent
from rulesys.report.cues import direction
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
from rulesys.report.page.figures.scores import by_cue_count
from rulesys.report.page.glossary import sentence
from rulesys.report.page.scores import measure_of


def selected(report: Report, name: str) -> list[Section]:
    """Learners that selected the same cues share one table."""
    alike: dict[tuple[str, ...], list[Result]] = {}
    for result in (result for result in report.ranked(name) if result.cues):
        alike.setdefault(tuple(cue.name for cue in result.cues), []).append(result)
    subset, groups = report.subsets[name], list(alike.values())
    tables = [_cues(results[0], subset.folds) for results in groups]
    curves = [_curve(results[0], measure_of(subset.balanced)) for results in groups]
    return [
        Section("Which cues?", Basis.TRAINING, _by_learner(groups, tables)),
        Section("How many cues are needed?", Basis.HELD_OUT, _by_learner(groups, curves)),
    ]


def _by_learner(groups: Sequence[Sequence[Result]], blocks: Sequence[list[Block]]) -> list[Block]:
    return [
        Details(f"Selected for {listing(f'“{r.learner}”' for r in results)}", own, open=at == 0)
        for at, (results, own) in enumerate(zip(groups, blocks, strict=True))
    ]


def _cues(result: Result, folds: int) -> list[Block]:
    headers = [
        Header("rank", "Each cue adds most to those above it."),
        Header("cue", words=True),
        Header("meaning", words=True),
        Header("direction", "The classes that clearly differ from the rest in it.", words=True),
        Header("folds", f"How many of the {folds} folds chose it, or a near twin of it."),
    ]
    rows = [
        [str(rank), cue.name, sentence(cue.meaning), direction(cue), str(cue.folds)]
        for rank, cue in enumerate(result.cues, 1)
    ]
    columns = len(headers) - (folds == 1)
    return [Table(f"cues of {result.learner}", headers[:columns], [r[:columns] for r in rows])]


def _curve(result: Result, measure: str) -> list[Block]:
    headers = [
        Header("cues", "How many of each fold's first cues were used."),
        Header(measure, "The held-out score with those, in per cent."),
    ]
    rows = [[str(count), percent(score)] for count, score in result.score_by_cues.items()]
    words = (
        "These scores are those of a linear discriminant, a simple classifier that weighs the cues "
        "and adds them. They can differ from the learner's own."
    )
    drawn = by_cue_count(result.score_by_cues, measure)
    return [
        Paragraph(words),
        Pictures([Picture("score by cues", drawn, f"Held-out {measure} with the first few cues.")]),
        Table("score by cues", headers, rows),
    ]


def in_rules(report: Report, name: str) -> Section:
    """For rules that were learned from all the descriptors, with no `select`."""
    headers = [
        Header("descriptor", words=True),
        Header("folds", f"In how many of the {report.subsets[name].folds} folds a rule used it."),
        Header("share", "Its per cent of the rules' weight, as a mean over the folds."),
        Header("meaning", words=True),
    ]
    blocks: list[Block] = []
    for result in (r for r in report.ranked(name) if r.chosen and r.rules and not r.score_by_cues):
        rows = [
            [cue, str(folds), percent(share), sentence(result.meanings.get(cue, ""))]
            for cue, (folds, share) in result.chosen.items()
        ]
        columns = len(headers) - (not result.meanings)
        table = Table(f"cues of {result.learner}", headers[:columns], [r[:columns] for r in rows])
        blocks.append(Details(f"Chosen by “{result.learner}”", [table]))
    return Section("Cues in the rules", Basis.TRAINING, blocks)
