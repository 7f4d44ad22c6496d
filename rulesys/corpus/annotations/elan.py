"""ELAN's .eaf files."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier, tidy
from rulesys.errors import RulesysError, listing
from rulesys.files import read_bytes

Spans = dict[str, tuple[float, float]]
_SAVE_AGAIN = "Open it in ELAN and save it again."


def read(path: Path, audio: AnnotatedAudio) -> list[Tier]:
    try:
        document = ElementTree.fromstring(read_bytes(path))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise RulesysError(f"cannot read this ELAN file ({error})", path, _SAVE_AGAIN) from None
    if document.tag != "ANNOTATION_DOCUMENT":
        raise RulesysError("this is not an ELAN file", path, _SAVE_AGAIN)
    try:
        spans = _spans(document, _time_origin(document, audio, path))
        return [_tier(tier, spans) for tier in document.iterfind("TIER")]
    except KeyError as error:
        reason = f"{error} is missing"
    except CycleError:
        reason = "a tier is its own parent"
    except ValueError:
        reason = "a time is missing or is no whole number"
    raise RulesysError(f"this ELAN file is damaged: {reason}", path, _SAVE_AGAIN)


def _tier(tier: Element, spans: Spans) -> Tier:
    intervals = (
        (*spans[each.attrib["ANNOTATION_ID"]], each.findtext("ANNOTATION_VALUE", ""))
        for each in tier.iterfind("ANNOTATION/*")
    )
    return Tier.of(tier.attrib["TIER_ID"], intervals)


def _time_origin(document: Element, audio: AnnotatedAudio, path: Path) -> float:
    """How many ms into the recording the annotations' time 0 is. Each linked file has its own."""

    def name(media: Element) -> PurePosixPath:
        return PurePosixPath(tidy(unquote(media.get("MEDIA_URL", ""))).replace("\\", "/"))

    linked = document.findall("HEADER/MEDIA_DESCRIPTOR")
    linked = [m for m in linked if name(m).stem.lower() == tidy(audio.stem).lower()] or linked
    linked = [m for m in linked if m.get("MIME_TYPE", "").startswith("audio")] or linked
    origins = {float(int(media.get("TIME_ORIGIN") or 0)) for media in linked}
    if len(origins) > 1:
        names = listing(name(media).name for media in linked)
        message = f"{names} have different offsets, and any of them could be the recording"
        raise RulesysError(message, path, "In ELAN, link the recording under its present name.")
    return max(origins, default=0.0)


def _spans(document: Element, origin: float) -> Spans:
    """Every annotation's start and end. Parents go first, since their children share their time."""
    slots = {
        slot.attrib["TIME_SLOT_ID"]: (int(time) + origin) / 1000
        if (time := slot.get("TIME_VALUE"))
        else np.nan
        for slot in document.iterfind("TIME_ORDER/TIME_SLOT")
    }
    tiers = {tier.attrib["TIER_ID"]: tier for tier in document.iterfind("TIER")}
    parents = {name: {tier.get("PARENT_REF")} & set(tiers) for name, tier in tiers.items()}
    spans: Spans = {}
    for name in TopologicalSorter(parents).static_order():
        spans |= _aligned(tiers[name or ""].findall("ANNOTATION/ALIGNABLE_ANNOTATION"), slots)
        spans |= _referring(tiers[name or ""].findall("ANNOTATION/REF_ANNOTATION"), spans)
    return spans


def _aligned(annotations: list[Element], slots: dict[str, float]) -> Spans:
    """As ELAN does, spread slots that have no time evenly between those that have."""
    names = [each.attrib[f"TIME_SLOT_REF{edge}"] for each in annotations for edge in "12"]
    bounds = np.array([slots[name] for name in names])
    steps, known = (np.arange(len(bounds)) + 1) // 2, ~np.isnan(bounds)
    if not known.all():
        bounds[~known] = np.interp(steps[~known], steps[known], bounds[known])
        slots.update(zip(names, bounds.tolist(), strict=True))
    keys = (each.attrib["ANNOTATION_ID"] for each in annotations)
    return dict(zip(keys, map(tuple, bounds.reshape(-1, 2).tolist()), strict=True))


def _referring(annotations: list[Element], spans: Spans) -> Spans:
    """Annotations without times share their parent's span equally."""
    children: dict[str, list[Element]] = {}
    for each in annotations:
        children.setdefault(each.attrib["ANNOTATION_REF"], []).append(each)
    found: Spans = {}
    for parent, siblings in children.items():
        bounds = np.linspace(*spans[parent], len(siblings) + 1).tolist()
        found |= zip(_in_order(siblings), pairwise(bounds), strict=True)
    return found


def _in_order(siblings: list[Element]) -> list[str]:
    """Each names the one before it. Where those names form no chain, the file's order holds."""
    after = {each.get("PREVIOUS_ANNOTATION"): each.attrib["ANNOTATION_ID"] for each in siblings}
    chain: list[str] = []
    while (key := after.pop(chain[-1] if chain else None, None)) is not None:
        chain.append(key)
    return chain if len(chain) == len(siblings) else [s.attrib["ANNOTATION_ID"] for s in siblings]
