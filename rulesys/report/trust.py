"""What `rulesys code` did, and how far to trust it, in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from rulesys.autocoding.trust import Group, MoreCoding, Trust
from rulesys.errors import counted, listing
from rulesys.evaluation.results import Report
from rulesys.report.comparison import footnotes, preamble, ranking
from rulesys.report.console import heading, percent, table, text

MOST_ROWS = 40


def trust_view(report: Report, trust: Trust) -> Iterator[RenderableType]:
    (counts, *notes), subset = preamble(report), report.subsets["all"]
    yield text(report.name, "bold")
    yield text(f"Coded by you: {counts}")
    yield from (text(note, "dim") for note in notes)
    yield heading("Learners", f"on your codes; {subset.split}")
    yield table(*ranking(report.ranked("all"), subset))
    yield from (text(note, "dim") for note in footnotes(report, "all"))
    yield text(subset.verdict)
    yield from _summary(trust, subset.balanced, len(report.results) > 1)
    if trust.uncoded and not _beats_guessing(trust, report):
        advice = "Code more tokens, or try other descriptors, before you use this coding."
        yield text(f"It is not clearly better than always giving one class. {advice}", "bold")
    yield from _checking(trust)
    yield from _calibration(trust)
    yield from _more_coding(trust.more_coding, subset.balanced)
    yield from _shares("", {"all": trust.overall})
    if subset.balanced:
        yield text("evaluation.measure: balanced inflates the shares of rare classes.", "dim")
    for field, groups in trust.within.items():
        yield from _shares(field, groups)
        yield from _warnings(field, groups)
    if not trust.within:
        advice = "Name the groups that you will compare in evaluation.within, such as [sex]."
        yield text(f"Bias between groups was not checked. {advice}", "dim")


def _summary(trust: Trust, balanced: bool, rivals: bool) -> Iterator[RenderableType]:
    score = f"{trust.accuracy:.1%} right ({_range(trust.interval)})"
    if balanced:
        score += f", {trust.balanced_accuracy:.1%} balanced ({_range(trust.balanced_interval)})"
    coded = f"{trust.learner} coded {counted(trust.uncoded, 'token')}. " * bool(trust.uncoded)
    yield text(f"\n{coded}On your codes, held out: {score}; AUC {trust.auc:.3f}.", "bold")
    chosen = listing(f"{name} in {count}" for name, count in trust.chosen_in_folds.items())
    if rivals:
        why = "So that choosing does not flatter this, each fold chose without its own tokens"
        yield text(f"{why}: {chosen}.", "dim")
    yield text("The figures carry over if the tokens that you coded are a random sample.", "dim")
    if trust.disputed:
        yield text(
            f"The model disputes {trust.disputed:,} of your codes. Those that it is sure of come "
            "early in the review."
        )


def _beats_guessing(trust: Trust, report: Report) -> bool:
    if report.subsets["all"].balanced:
        return trust.balanced_interval[0] > 1 / len(report.classes)
    return trust.interval[0] > report.results[0].majority


def _checking(trust: Trust) -> Iterator[RenderableType]:
    if not trust.uncoded:
        return
    yield heading("If you check the least sure", "and correct every error that you meet")
    yield table(
        ["checked", "tokens", "to review no.", "errors found", "accuracy", "95% CI"],
        (
            (
                f"{each.share:.0%}",
                f"{each.tokens:,}",
                each.review or "",
                _percent(each.errors_found),
                percent(each.accuracy),
                _range(each.interval),
            )
            for each in trust.checking
        ),
    )


def _calibration(trust: Trust) -> Iterator[RenderableType]:
    gap = f"claimed and right differ by {percent(trust.calibration_error)} points on average"
    yield heading("Calibration", gap)
    yield table(
        ["probability", "coded", "claimed", "right", "uncoded"],
        (
            (
                f"{100 * band.low:.0f}–{100 * band.high:.0f}",
                f"{band.coded:,}",
                _percent(band.probability),
                _percent(band.accuracy),
                f"{band.uncoded:,}",
            )
            for band in trust.calibration
        ),
    )


def _more_coding(more: MoreCoding, balanced: bool) -> Iterator[RenderableType]:
    yield heading("Would more coding help?")
    yield table(
        ["learned from", "balanced" if balanced else "accuracy"],
        ((f"{step.tokens:,}", percent(step.score)) for step in more.curve),
    )
    change = f"the last doubling changed the score by {100 * more.gain:+.1f} points"
    if more.helps:
        yield text(f"Probably: {change}. The next usually gains less.")
    else:
        yield text(f"No clear sign of it: {change}{', as chance could' * (more.gain > 0)}.")


def _shares(field: str, groups: dict[str, Group]) -> Iterator[RenderableType]:
    detail = "in your coded tokens, and in the uncoded"
    yield heading(f"Shares of the classes{f' by {field}' * bool(field)}", detail)
    pairs = [(value, name) for value, group in groups.items() for name in group.classes]
    # Where there are too many to show, those that the model gets most wrong are kept.
    kept = set(sorted(pairs, key=lambda pair: -abs(_gap(groups[pair[0]], pair[1])))[:MOST_ROWS])
    rows, last = [], None
    for value, name in (pair for pair in pairs if pair in kept):
        group, share = groups[value], groups[value].classes[name]
        about = [value or '""', f"{group.coded:,}", _percent(group.accuracy)]
        gap = "" if share.true is None else f"{100 * _gap(group, name):+.1f}"
        bounds = "…".join(f"{100 * bound:+.1f}" for bound in share.interval or ())
        cells = [name, _percent(share.true), _percent(share.predicted), gap, bounds]
        first = (about if value != last else [""] * len(about)) * bool(field)
        rows.append([*first, *cells, _percent(share.uncoded)])
        last = value
    headers = ["class", "true", "predicted", "gap", "95% CI", "uncoded"]
    yield table([field, "coded", "right"] * bool(field) + headers, rows, "lrrl" if field else "l")
    if len(kept) < len(pairs):
        yield text(f"The {len(kept)} widest gaps of {len(pairs):,}; --json has them all.", "dim")


def _warnings(field: str, groups: dict[str, Group]) -> Iterator[RenderableType]:
    biased = [
        f"{name} for {value} ({100 * _gap(group, name):+.1f})"
        for value, group in groups.items()
        for name, share in group.classes.items()
        if share.biased
    ]
    if biased:
        yield text(
            f"The coding is biased by {field}, and could fake or hide a difference. The gap is "
            f"unlike that of the other groups in: {listing(biased, 6)}.",
            "bold",
        )
    elif sum(group.coded > 0 for group in groups.values()) > 1:
        yield text(
            f"No bias by {field} is shown, which is no proof that there is none: distrust a "
            "difference between groups that is no larger than these intervals."
        )
    if untested := [value for value, group in groups.items() if not group.coded]:
        message = f"You coded no token whose {field} is {listing(untested, 6)}"
        yield text(f"{message}, so the coding of those is untested.", "bold")


def _gap(group: Group, name: str) -> float:
    return (group.classes[name].predicted or 0) - (group.classes[name].true or 0)


def _percent(share: float | None) -> str:
    return "" if share is None else percent(share)


def _range(bounds: tuple[float, float]) -> str:
    return "–".join(map(percent, bounds))
