"""Which fields descriptors may read: the times of other intervals, and the allowed labels."""

import numpy as np

from rulesys.corpus.segments import TIMES, Corpus, is_timing
from rulesys.corpus.settings import Data
from rulesys.errors import RulesysError, suggest
from rulesys.spec.settings import Selection

_ANSWER = "It would give the class away. Only filters may read it."
_LABEL = "It comes from the labels. To let descriptors read it, list it under data.context."
_FRAME = "Frames of new audio have no segment. Use offsets: x over -40 ms..40 ms."


def barred_fields(corpus: Corpus, data: Data, selection: Selection) -> dict[str, str]:
    """Each field that is out of descriptors' reach, with the reason."""
    if data.table:
        barred: dict[str, str] = {}
    elif selection.unit == "frame":
        barred = dict.fromkeys([*TIMES, *corpus.annotated], _FRAME)
    else:
        closed = (name for name in corpus.annotated if not is_timing(name))
        barred = {name: _LABEL for name in closed if name not in data.context}
    return barred | dict.fromkeys(_answers(corpus, data), _ANSWER)


def _answers(corpus: Corpus, data: Data) -> set[str]:
    """The target under each of its names, the times of its tier, and any label that holds it."""
    target, labels = data.target or "label", data.labels
    names = {target, *(["speaker"] if data.speaker == target else [])}
    if data.table:
        return names
    if labels and labels.table:
        names |= {name for name in corpus.fields if name.lower() == labels.label.lower() != "label"}
    if target == "stress" and not (labels and labels.digits == "drop"):
        names.add("label")
    if (
        starts := corpus.fields.get(f"{target}.start")
        if target not in ("previous", "next")
        else None
    ):
        tiers = (
            name.removesuffix(".start") for name in corpus.annotated if name.endswith(".start")
        )
        names |= {
            tier
            for tier in tiers
            if tier.lower().rstrip("s") == target.lower().rstrip("s")
            and np.array_equal(corpus.fields[f"{tier}.start"].values, starts.values, equal_nan=True)
        }
        names |= {name for name in corpus.annotated if name.rpartition(".")[0] in names}
    return names


def check_context(corpus: Corpus, data: Data, selection: Selection) -> None:
    if data.context and data.table:
        remedy = "Remove it: descriptors can read any column but the target."
        raise RulesysError("data.context is for recordings", remedy=remedy)
    barred = barred_fields(corpus, data, selection)
    for name in data.context:
        if name not in corpus.fields:
            message = f'there is no field "{name}" (data.context)'
            raise RulesysError(message, remedy=suggest(name, corpus.fields))
        if name in barred:
            raise RulesysError(f'"{name}" cannot be in data.context', remedy=barred[name])
