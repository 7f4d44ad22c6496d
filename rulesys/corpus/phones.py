"""What can be told from a phone's label: its alphabet, base symbol, and whether it is a vowel."""

import re
import unicodedata
from collections.abc import Collection


def _set(words: str) -> set[str]:
    return set(words.split())


_ARPABET_VOWELS = _set("aa ae ah ao aw ax axr ax-h ay eh er ey ih ix iy ow oy uh uw ux")
_ARPABET_CONSONANTS = _set(
    "b ch d dh dx el em en eng f g hh hv jh k l m n ng nx p q r s sh t th v w y z zh"
)
_TIMIT_ONLY = _set("h# epi bcl dcl gcl pcl tcl kcl")
_ARPABET = _ARPABET_VOWELS | _ARPABET_CONSONANTS | _TIMIT_ONLY
_VOWEL_LETTERS = "aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɩɪɯɵɶɷʉʊʌʏᵻᵿᴀᴇᴜɿʅ" + "AEIOUYVQ@{}&236789"
_VOWEL = re.compile(f"[{re.escape(_VOWEL_LETTERS)}]{{1,3}}[jwɹr]?")
PAUSES = {""} | _set("sil sp spn pau h# # _ silb sile <p:> <sil> <eps> epi")


def without_digits(label: str) -> str:
    """AA1 as AA. A label that is only digits, as some SAMPA vowels are, stays whole."""
    return re.sub(r"(?<=[^0-9])[0-9]+(?=(_[BIES])?$)", "", label)


def stress(label: str) -> str | None:
    digit = re.search(r"(?<=[^0-9])([0-5])(_[BIES])?$", label)
    return digit[1] if digit else {"ˈ": "1", "ˌ": "2"}.get(label[:1])


def base(label: str) -> str:
    """A label without diacritics, length, tone and stress marks, or a word-position suffix."""
    letters = unicodedata.normalize("NFD", re.sub(r"(?<=.)_\w{1,2}$", "", label))
    kept = (c for c in letters if unicodedata.category(c) not in ("Mn", "Lm", "Sk", "No"))
    return without_digits("".join(c for c in kept if c not in ":~'\"%")) or label


def alphabet(labels: Collection[str]) -> str:
    """Which of timit, arpabet, sampa and ipa a corpus's labels are most like."""
    spoken = {label for label in labels if label.lower() not in PAUSES}
    bases = {base(label).lower() for label in spoken}
    if bases & _ARPABET_VOWELS - {"aa"} and len(bases & _ARPABET) >= 0.7 * len(bases):
        return "timit" if bases & _TIMIT_ONLY else "arpabet"
    return "sampa" if all(label.isascii() for label in spoken) else "ipa"


def vowels(labels: Collection[str]) -> set[str]:
    """The vowels among a corpus's labels. The others tell, for one, what `y` means."""
    arpabet = alphabet(labels) in ("timit", "arpabet")

    def is_vowel(label: str) -> bool:
        symbol = base(label)
        if symbol.lower() in _ARPABET and (arpabet or len(symbol) > 1):
            return symbol.lower() in _ARPABET_VOWELS
        return bool(_VOWEL.fullmatch(symbol)) and "\u032f" not in label[:2]

    return {label for label in labels if is_vowel(label)}
