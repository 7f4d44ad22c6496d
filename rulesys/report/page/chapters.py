"""The order of a page: a chapter for each subset, and then what the names mean."""

from collections.abc import Sequence
from pathlib import Path

from rulesys.corpus.settings import Data
from rulesys.corpus.synthetic import demo_folder
from rulesys.evaluation.results import Report, beats_guessing
from rulesys.report.comparison import preamble
from rulesys.report.page import classes, confusions, glossary, models, scores, selection
from rulesys.report.page.answers import confident_errors
from rulesys.report.page.blocks import Chapter, Paragraph, Part, Section
from rulesys.report.page.gallery import Gallery
from rulesys.report.page.refits import Refit, lead_of, refits_of

# About how many bytes the chapters may take before later ones go without their models' figures.
MOST_DRAWN = 4_000_000
_NO_ROOM = Section(
    "Cues and networks",
    None,
    [Paragraph("The page has no room for these figures. Run this subset alone to see them.")],
)


def parts_of(reports: Sequence[Report], gallery: Gallery | None) -> list[Part]:
    return [_part(report, gallery) for report in reports]


def _part(report: Report, gallery: Gallery | None) -> Part:
    outcome = gallery.outcome if gallery else None
    refits = {name: refits_of(outcome, name) if outcome else [] for name in report.subsets}
    chapters, drawn = [], 0
    for name, own in refits.items():
        chapters.append(_subset(report, name, own, gallery, drawn < MOST_DRAWN))
        drawn += len(repr(chapters[-1]))
    every = [refit for own in refits.values() for refit in own]
    chapters.append(_chapter("What the names mean", glossary.sections(report, outcome, every)))
    counts, *remarks = preamble(report)
    if outcome:
        remarks = [_without_parents(remark, outcome.experiment.dataset.data) for remark in remarks]
    data = f"{report.corpus}: {counts}" if report.corpus else counts
    return Part(report.name, data, remarks, chapters)


def _without_parents(remark: str, data: Data) -> str:
    """A page is passed on, so it names the corpus's folder or table and not where that lies."""
    source = demo_folder(data.synthetic) if data.synthetic else Path(data.table or data.root or "")
    return remark.replace(str(source), source.name) if source.is_absolute() else remark


def _subset(
    report: Report, name: str, refits: list[Refit], gallery: Gallery | None, roomy: bool
) -> Chapter:
    lead = lead_of(refits)
    errors = confident_errors(gallery, name, refits, lead) if gallery else []
    sections = [
        scores.ranking(report, name, refits),
        scores.grid(report, name),
        *selection.selected(report, name),
        confusions.matrices(report, name, gallery, lead),
        *errors,
        *scores.questions(report, name),
        selection.in_rules(report, name),
        *(_on_cues(report, name, lead) if lead and roomy else []),
        *([models.rules(refits, report.ranked(name), gallery)] if gallery else []),
        scores.by_rules(report, name),
        models.networks(refits) if roomy or not refits else _NO_ROOM,
    ]
    return _chapter("Results" if list(report.subsets) == ["all"] else f"Subset: {name}", sections)


def _on_cues(report: Report, name: str, lead: Refit) -> list[Section]:
    results = {result.learner: result for result in report.ranked(name)}
    sound = beats_guessing(results[lead.name], report.subsets[name], len(results))
    return [classes.distributions(lead, sound), classes.regions(lead)]


def _chapter(title: str, sections: Sequence[Section]) -> Chapter:
    return Chapter(title, [section for section in sections if section.blocks])
