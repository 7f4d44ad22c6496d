"""Files of earlier formats, rewritten as the next. Keys that are not named pass through, so the
record's own check refuses them. What an earlier release did is written out here, never imported.
"""

from collections.abc import Callable

from rulesys.records.base import Document

Upgrades = dict[int, Callable[[Document], Document]]
"""For each earlier format, what turns it into the one after."""

# Format 1 left these to the release that read it.
_VERSION_1 = "0.1.0"
_DEFAULTS_1: dict[str, dict[str, str]] = {
    "autocorrelation": {"of": "signal()"},
    "band": {"of": "spectrum()"},
    "cepstrum": {"of": "lpc()"},
    "crossings": {"of": "signal()"},
    "dwt": {"wavelet": "db4", "levels": "4", "of": "signal()"},
    "energy": {"of": "signal()"},
    "event": {"distance": "csp", "around": "time"},
    "formants": {"count": "3", "ceiling": "0 Hz", "of": "spectrum(signal(emphasis: 0.95))"},
    "level": {"within": "pitch() / 2", "of": "spectrum(signal(taper: hann))"},
    "log_area_ratios": {"of": "lpc()"},
    "lpc": {"order": "16", "of": "signal(emphasis: 0.97)"},
    "mel_band": {"width": "63 mel"},
    "mfcc": {"count": "12", "filters": "26", "range": "0 Hz..96 kHz", "of": "spectrum()"},
    "moments": {"range": "0 Hz..96 kHz", "of": "spectrum()"},
    "peaks": {"of": "lpc()"},
    "periodicity": {"of": "voicing()"},
    "pitch": {"of": "voicing()"},
    "power": {"of": "signal()"},
    "relative": {"to": "speaker", "method": "offset"},
    "second_lobe": {"of": "autocorrelation()"},
    "semitones": {"reference": "100 Hz"},
    "signal": {"taper": "hamming", "emphasis": "0", "centred": "true"},
    "spectrum": {"of": "signal()"},
    "voicing": {"range": "65 Hz..500 Hz", "of": "signal(taper: hann)"},
}
_WITHOUT_DEFAULTS_1 = (
    "abs bark decibels deviation erb exp is_vowel length log matches max mean median mel min "
    "missing overlaps percentile round slope sqrt sum time_of_max "
)
_WINDOWS_1 = {"voicing": 40, "pitch": 40, "periodicity": 40, "level": 40}
_OPERANDS_1 = dict.fromkeys(("lar", "lpcc", "llr"), "lpc(order: 16)") | {
    "csp": "peaks(lpc(order: 16))"
}


def _model_from_1(model: Document) -> Document:
    entry = model["entry"]
    entry["shared"], code = entry.pop("harness"), entry.pop("code")
    entry["shared"]["select"] = None
    model |= {"meanings": {}, "selected": None}
    for offsets in model["offsets"].values():
        offsets["usual_tokens"] = None
    learner, settings = entry["shared"]["type"], entry["settings"]
    entry |= {"distance": None, "operand": None, "rule_file": code if learner == "rules" else None}
    if learner == "neighbours":
        entry["distance"] = {"name": settings["distance"], "weights": settings["weights"]}
        usual = _OPERANDS_1.get(settings["distance"])
        entry["operand"] = code or (usual and {"text": usual, "file": "of", "line": 1, "column": 1})
    if learner in ("charade", "rules"):
        for rule in (rule for system in model["models"] for rule in system["rules"]):
            rule["others"] = []
    if learner == "bayes":
        for network in model["models"]:
            network |= {key: settings[key] for key in ("structure", "parameters")}
            network["scales"] = [1, 1]
            network["hidden"] = None
    model["decoder"] = None
    del model["data"]["root"], model["data"]["synthetic"]
    model["data"] |= {"allow_absent": False, "group": None, "join": [], "context": []}
    if model["data"]["labels"]:
        model["data"]["labels"]["shift"] = None
    builtins = {
        name: {"revision": 1, "defaults": _DEFAULTS_1.get(name, {}), "window": _WINDOWS_1.get(name)}
        for name in (*_DEFAULTS_1, *_WITHOUT_DEFAULTS_1.split())
    }
    return model | {"version": _VERSION_1, "builtins": builtins, "aim": None, "pitch_gap": None}


def _report_from_1(report: Document) -> Document:
    for result in report["results"]:
        result |= {"descriptors": None, "cues": [], "score_by_cues": {}, "meanings": {}}
        result |= {"score_by_rules": {}, "recurrence": {}}
        if result["permutation"]:
            result["permutation"]["balanced"] = True
        result["boundaries"] = None
    for subset in report["subsets"].values():
        for baseline in subset["baselines"].values():
            baseline["balanced_accuracy"] = None
    return report | {"version": _VERSION_1, "corpus": ""}


MODEL_UPGRADES: Upgrades = {1: _model_from_1}
REPORT_UPGRADES: Upgrades = {1: _report_from_1}
