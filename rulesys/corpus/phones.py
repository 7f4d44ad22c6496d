"""What can be told from a phone's label: its alphabet, base symbol, and whether it is a vowel."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache


def _set(words: str) -> set[str]:
    return set(words.split())


_ARPABET_VOWELS = _set("aa ae ah ao aw ax axr ax-h ay eh er ey ih ix iy ow oy uh uw ux")
_ARPABET_CONSONANTS = _set(
    "b ch d dh dx el em en eng f g hh hv jh k l m n ng nx p q r s sh t th v w y z zh"
)
_TIMIT_ONLY = _set("h# epi bcl dcl gcl pcl tcl kcl")
_ARPABET = _ARPABET_VOWELS | _ARPABET_CONSONANTS | _TIMIT_ONLY
_BUCKEYE_NASALISED = {f"{vowel}n" for vowel in _ARPABET_VOWELS}
_VOWEL_LETTERS = "aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɩɪɯɵɶɷʉʊʌʏᵻᵿᴀᴇᴜɿʅ" + "AEIOUYVQ@{}&236789"
# X-SAMPA makes further vowels with a backslash, and r-coloured ones with a backtick.
_VOWEL = re.compile(rf"(?:[{re.escape(_VOWEL_LETTERS)}][\\`]?){{1,3}}[jwɹr]?")
PAUSES = {""} | _set("sil sp spn pau h# # _ silb sile <p:> <sil> <eps> epi")
# Transcribers put what is not speech in brackets. Square ones may also hold a phone, as in [i].
_MARK = re.compile(
    r"<.+>|\{[A-Z_]{2,}\}|\{[a-z_]{2,}\}|\[(?i:[a-z_-]{4,}|sil|spn|unk)\]|\+.+\+|[+*]"
)
_WORD_IN_CAPITALS = re.compile(r"[A-Z]{4,}(?:_[BIES])?")


@lru_cache(maxsize=4096)
def without_digits(label: str) -> str:
    """AA1 as AA. A label that is only digits, as some SAMPA vowels are, stays whole."""
    return re.sub(r"(?<=[^0-9])[0-9]+(?=(_[BIES])?$)", "", label)


@lru_cache(maxsize=4096)
def stress(label: str) -> str | None:
    digit = re.search(r"(?<=[^0-9])([0-5])(_[BIES])?$", label)
    return digit[1] if digit else {"ˈ": "1", "ˌ": "2"}.get(label[:1])


def base(label: str) -> str:
    """A label without diacritics, length, tone and stress marks, or a word-position suffix."""
    letters = unicodedata.normalize("NFD", re.sub(r"(?<=.)_\w{1,2}$", "", label))
    # SPPAS writes A/ and O/ for vowels whose height or backness is left open.
    letters = re.sub(r"^([^/]+)/$", r"\1", letters)
    kept = (c for c in letters if unicodedata.category(c) not in ("Mn", "Lm", "Sk", "No"))
    return without_digits("".join(c for c in kept if c not in ":~'\"%")) or label


def spoken(labels: Collection[str]) -> set[str]:
    """A corpus's labels without its pauses and its marks for noise, laughter and the like."""
    said = {
        label
        for label in labels
        if re.sub(r"(?<=.)_[BIES]$", "", label).lower() not in PAUSES and not _MARK.fullmatch(label)
    }
    # Among phones, a word in capitals (VOCNOISE) is a mark. Among words (DRESS, TRAP) it is not.
    words = {label for label in said if _WORD_IN_CAPITALS.fullmatch(label)}
    short = sum(len(base(label)) <= 2 for label in said)
    return said - words if short > len(said) / 2 else said


def alphabet(labels: Collection[str]) -> str:
    """Which of timit, arpabet, sampa and ipa a corpus's labels are most like."""
    said = spoken(labels)
    bases = {base(label).lower() for label in said}
    known = bases & (_ARPABET | _BUCKEYE_NASALISED)
    if bases & _ARPABET_VOWELS - {"aa"} and len(known) >= 0.7 * len(bases):
        return "timit" if bases & _TIMIT_ONLY else "arpabet"
    return "sampa" if all(label.isascii() for label in said) else "ipa"


def vowels(labels: Collection[str]) -> set[str]:
    """The vowels among a corpus's labels. The others tell, for one, what `y` means."""
    arpabet = alphabet(labels) in ("timit", "arpabet")

    def is_vowel(label: str) -> bool:
        symbol = base(label)
        if symbol.lower() in _ARPABET and (arpabet or len(symbol) > 1):
            return symbol.lower() in _ARPABET_VOWELS
        if arpabet and symbol in _BUCKEYE_NASALISED:
            return True
        return bool(_VOWEL.fullmatch(symbol)) and "\u032f" not in label[:2]

    return {label for label in spoken(labels) if is_vowel(label)}
