"""Questions that a phonetician might bring, as `data` sections."""

from pathlib import Path
from typing import Any

from benchmarks import corpora
from benchmarks.runner import Setting

_LAYOUTS: dict[str, dict[str, Any]] = {
    "timit-sample": {"labels": {"extension": "phn"}},
    "librispeech": {"labels": {"extension": "TextGrid", "tier": "phones"}},
    "emodb": {"fields": r"(?P<speaker>\d\d)\w\d\d(?P<label>\w)\w\.flac$"},
    "voxangeles": {"labels": {"extension": "TextGrid", "tier": ["phones", "phone"]}},
    "hillenbrand": {
        "fields": r"(?P<speaker>(?P<group>[mwbg])\d\d)(?P<vowel>\w\w)\.wav$",
        "labels": {"table": "timedata.dat", "file": "File", "unit": "ms", "label": "vowel"}
        | {"start": "Start", "end": "End"},
    },
}
_STRESSED = "AA AE AH AO AW AY EH ER EY IH IY OW UW"
Contrast = tuple[str, Any]

DEVELOPED_ON: dict[str, Contrast] = {
    "timit-vowels": (
        "timit-sample",
        {v: v for v in ["iy", "ih", "eh", "ey", "ae", "aa", "ay", "ah", "ao", "ow"]}
        | {"uw": "uw ux", "er": "er axr"},
    ),
    "timit-stop-place": ("timit-sample", {"labial": "p b", "coronal": "t d", "dorsal": "k g"}),
    "timit-stop-voicing": ("timit-sample", {"voiceless": "p t k", "voiced": "b d g"}),
    "timit-nasals": ("timit-sample", "m n ng"),
    "timit-fricatives": ("timit-sample", "s z sh f v dh"),
    "timit-glides": ("timit-sample", "l r w y"),
    "libri-stress": (
        "librispeech",
        {"stressed": {"match": "[A-Z]{2}1"}, "unstressed": {"match": "[A-Z]{2}0"}},
    ),
    "libri-stops": ("librispeech", "P T K B D G"),
    "libri-vowels": ("librispeech", [f"{vowel}1" for vowel in _STRESSED.split()]),
    "emodb-emotion": (
        "emodb",
        {"anger": "W", "boredom": "L", "disgust": "E", "fear": "A"}
        | {"happiness": "F", "sadness": "T", "neutral": "N"},
    ),
}
KEPT_ASIDE: dict[str, Contrast] = {
    "timit-reduced": ("timit-sample", "ax ix axr"),
    "timit-closures": ("timit-sample", {"voiceless": "pcl tcl kcl", "voiced": "bcl dcl gcl"}),
    "libri-fricatives": ("librispeech", "S Z SH F V DH TH"),
    "libri-sonorants": ("librispeech", "M N NG L R W Y"),
    "aeb-vowels": ("voxangeles/aeb", {vowel: {"base": vowel} for vowel in "iau"}),
    "ces-vowels": ("voxangeles/ces", {vowel: {"base": vowel} for vowel in "ɪaɛo"}),
    "voxangeles-manner": (
        "voxangeles",
        {
            "stop": {"base": "p b t d k ɡ q"},
            "fricative": {"base": "f v s z ʃ ʒ x"},
            "nasal": {"base": "m n"},
            "liquid": {"base": "l r"},
        },
    ),
    "hillenbrand-vowels": ("hillenbrand", "vowels"),
}


def data_spec(setting: Setting, contrast: Contrast, **more: object) -> Path:
    corpus, classes = contrast
    root = corpora.timit(setting) if corpus == "timit-sample" else setting.data / corpus
    data = {"root": root, "classes": classes, "allow_absent": True}
    return setting.written({"data": data | _LAYOUTS[corpus.partition("/")[0]] | more})
