"""Saving and loading a report."""

import json
from pathlib import Path

from rulesys.evaluation.boundaries import Boundaries
from rulesys.evaluation.results import Ablation, FieldBaseline, Permutation, Report, Result, Subset
from rulesys.records.reading import opened
from rulesys.records.report import ReportRecord, ResultRecord, SubsetRecord
from rulesys.records.upgrades import REPORT_UPGRADES

PRINTED_FORMAT = 1
"""Of what `--json` prints. Scripts rely on it, and keys have only ever been added."""


def report_json(report: Report, whole: bool = False) -> str:
    """As it is stored or, unless `whole`, as it is printed: without the counts by group."""
    record = ReportRecord.of(report)
    if whole:
        return json.dumps(record.model_dump(mode="json"))
    bulky = {"results": {"__all__": {"correct"}}, "subsets": {"__all__": {"totals"}}}
    return json.dumps(record.model_dump(mode="json", exclude=bulky) | {"format": PRINTED_FORMAT})


def load_report(path: Path) -> Report:
    file = path / "report.json" if path.is_dir() else path
    with opened(file, "report", "results", REPORT_UPGRADES) as document:
        record = ReportRecord.model_validate(document)
        subsets = {name: _subset(each) for name, each in record.subsets.items()}
        results = [_result(each) for each in record.results]
        return record.into(Report, results=results, subsets=subsets)


def _result(record: ResultRecord) -> Result:
    ablation = {name: each.into(Ablation) for name, each in record.ablation.items()}
    permutation = record.permutation.into(Permutation) if record.permutation else None
    boundaries = record.boundaries.into(Boundaries) if record.boundaries else None
    return record.into(Result, ablation=ablation, permutation=permutation, boundaries=boundaries)


def _subset(record: SubsetRecord) -> Subset:
    baselines = {name: each.into(FieldBaseline) for name, each in record.baselines.items()}
    return record.into(Subset, baselines=baselines)
