"""What a page's names mean: its classes, learners, descriptors, units and terms."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rulesys.errors import listing
from rulesys.evaluation.results import Report
from rulesys.examples.rules import Rule
from rulesys.experiment.learning import Outcome
from rulesys.language import printer
from rulesys.language.graph import Descriptor
from rulesys.model.plans import Plan
from rulesys.model.wording import class_words
from rulesys.report.page.blocks import Block, Header, Section, Table
from rulesys.report.page.refits import Refit

MOST_LABELS = 40
UNITS = {
    "Hz": "Hertz: cycles a second.",
    "st": "Semitones. Twelve make an octave, a doubling of frequency; one is about 6%.",
    "mel": "A scale of frequency on which equal steps of pitch sound alike.",
    "Bark": "A scale of frequency that counts the ear's critical bands.",
    "ERB": "A scale of frequency that counts the bandwidths of the ear's filters.",
    "dB": "Decibels: a level. Ten more is ten times the power.",
    "ms": "Milliseconds.",
    "%": "Per cent.",
}
_TYPES = {
    "charade": "Learns rules of the form “if these conditions hold, then this class”.",
    "rules": "Applies rules that were written in a file.",
    "bayes": "A Bayesian network: it learns how each class's values are spread, and chooses the "
    "class under which an example is likeliest.",
    "neighbours": "Gives an example the class of the training example that is most like it.",
    "sklearn": "A classifier of scikit-learn, run for comparison.",
}
_SETTINGS = {
    (
        "vote",
        "weighted",
    ): "Each rule that holds adds its weight to its class; the highest wins.",
    ("vote", "count"): "Every rule that holds has one vote.",
    ("weights", "refit"): "Their weights are learned again in each fold.",
    ("structure", "naive"): "Each descriptor is judged alone.",
    ("structure", "full"): "All the descriptors are judged together.",
    ("structure", "tan-cmi"): "Each descriptor is judged with one other, with which it varies.",
    ("structure", "tan-omi"): "Each descriptor is judged with one other, chosen to tell the "
    "classes apart.",
    ("nodes", "gaussian"): "Numbers follow bell curves, and are not cut into ranges.",
    ("parameters", "ml"): "Its probabilities are counted from the examples.",
    ("parameters", "cl"): "Its probabilities are tuned to tell the classes apart.",
    ("distance", "euclidean"): "It compares the descriptors.",
    ("distance", "csp"): "It compares the peaks of the spectra.",
    ("distance", "lar"): "It compares smoothed spectra, by their log area ratios.",
    ("distance", "lpcc"): "It compares smoothed spectra, by their cepstra.",
    ("distance", "llr"): "It compares smoothed spectra, by their log likelihood ratio.",
    ("smooth", "viterbi"): "Its labels are smoothed from frame to frame.",
}
_EXAMPLES = {
    "segment": "One labelled interval of a recording.",
    "frame": "One moment of a recording. Frames follow each other at a fixed step.",
    "row": "One row of the table, counted from 1 below its headings.",
}
_TERMS = {
    "class": "One of the categories to be told apart.",
    "descriptor": "Something measured or known of each example. A cue is a descriptor that helps.",
    "fold": "A division of the examples: a learner is trained on one part and tested on the rest.",
    "relative": "Where a value is relative to the speaker, 0 is what is typical of that "
    "speaker, so that voices can be compared.",
    "held out": "From examples that the learner was not trained on. These figures say what to "
    "expect of new data.",
    "training": "From the examples that the model was learned from. These figures describe the "
    "model, and flatter it.",
}
_UNCOMMENTED = "A comment after a definition in the spec becomes its meaning here."
_MEANING = Header("meaning", words=True)


def sentence(meaning: str) -> str:
    """A meaning keeps its first letter, which may be part of a name such as f0."""
    words = meaning[0].upper() + meaning[1:] if re.match(r"(the|an?|how) ", meaning) else meaning
    return words + "." * bool(words and words[-1] not in ".?!")


def described(descriptor: Descriptor) -> str:
    """What a descriptor measures and in which unit. Without a meaning, how it was defined."""
    node = descriptor.node
    if descriptor.meaning:
        words = sentence(descriptor.meaning)
    elif node.op == "field":
        words = f"The value of “{node.options['name']}” in the data."
    else:
        line = node.place.text if node.place else None
        words = (
            f"Defined by “{' '.join(line.split())}”." if line else "No meaning was written for it."
        )
    return words + f" Unit: {node.type.unit}." * bool(node.type.unit)


def spoken(rule: Rule, classes: Sequence[str]) -> str:
    return f"{class_words(rule.classes, classes)} if {printer.premise(rule.conditions)}"


def sections(report: Report, outcome: Outcome | None, refits: Sequence[Refit]) -> list[Section]:
    plans = {plan.entry.name: plan for plan in outcome.experiment.plans} if outcome else {}
    types = {result.learner: result.type for result in report.results}
    learners = [[name, " ".join(_learner(kind, plans.get(name)))] for name, kind in types.items()]
    read = {(name, d.node.key): d for refit in refits for name, d in _read(refit)}
    descriptors = [[name, described(descriptor)] for (name, _), descriptor in read.items()]
    if outcome is None:
        descriptors = [list(pair) for pair in dict.fromkeys(_stored_meanings(report))]
    uncommented = any(not d.meaning and d.node.op != "field" for d in read.values())
    terms = {report.unit: _EXAMPLES[report.unit], **_TERMS}
    units = _units(descriptor.node.type.unit for descriptor in read.values())
    return [
        _classes(report),
        _section("Learners", "learner", learners),
        _section("Descriptors", "descriptor", descriptors, _UNCOMMENTED * uncommented),
        _section("Units", "unit", units),
        _section("Terms", "term", list(terms.items())),
    ]


def _section(title: str, name: str, rows: Sequence[Sequence[str]], note: str = "") -> Section:
    table: Block = Table(title.lower(), [Header(name, words=True), _MEANING], rows, note)
    return Section(title, None, [table] if rows else [])


def _classes(report: Report) -> Section:
    headers = [
        Header("class", words=True),
        Header("examples", "How many the data have."),
        Header("labels", "What they are called in the data.", words=True),
    ]
    rows = [
        [name, f"{count:,}", listing(report.labels.get(name, ()), MOST_LABELS)]
        for name, count in report.classes.items()
    ]
    return Section("Classes", None, [Table("classes", headers, rows)])


def _stored_meanings(report: Report) -> Iterator[tuple[str, str]]:
    for result in report.results:
        yield from ((cue.name, sentence(cue.meaning)) for cue in result.cues if cue.meaning)
        if result.rules and not result.score_by_cues:
            yield from ((name, sentence(words)) for name, words in result.meanings.items())


def _read(refit: Refit) -> Iterable[tuple[str, Descriptor]]:
    """A learner that compares an expression reads no named descriptor."""
    return () if refit.plan.entry.operand else refit.descriptors.items()


def _learner(kind: str, plan: Plan | None) -> Iterator[str]:
    yield _TYPES.get(kind, f"A learner of the type “{kind}”, which is not one of rulesys's own.")
    if plan is None:
        return
    entry = plan.entry
    given = {**vars(entry.learner()), "smooth": entry.shared.smooth}
    yield from (words for (key, value), words in _SETTINGS.items() if given.get(key) == value)
    if kind == "sklearn":
        yield f"It is {given['name']}."
    if entry.shared.select:
        yield f"It reads at most {entry.shared.select:,} descriptors, selected in each fold."
    if entry.shared.reject:
        yield f"It gives no class when the best has a probability below {entry.shared.reject:g}."
    if plan.sets:
        yield f"Its sets of descriptors: {', '.join(plan.sets)}."


def _units(units: Iterable[str]) -> list[list[str]]:
    spellings = sorted(set(units) - {""})
    bases = {base for unit in spellings for base in re.split(r"[*/]", unit)}
    joined = [
        [unit, unit.replace("/", " per ").replace("*", " times ").strip() + "."]
        for unit in spellings
        if unit not in UNITS
    ]
    return [[base, words] for base, words in UNITS.items() if base in bases] + joined
