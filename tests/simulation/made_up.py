"""Corpora and tables as people keep them, with or without a real contrast."""

import csv
import itertools

import numpy as np
import soundfile

from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import Tier
from rulesys.corpus.synthetic import RATE, VOWELS, vowel

NAMES = "ada bo cyd dee eli fay gus hal ivy jo kit lou max ned oz pia".split()  # noqa: SIM905
SPEAKERS = ("p{n:02}", "VP{n}", "{name}", "{sex}{n:02}", "{m}", "spk_{n:03}", "Actor_{n:02}")
CLASSES = (("control", "patient"), ("young", "old"), ("HC", "PD"), ("north", "south", "west"))
# Paths that name the speaker. {c} is the class, {s} the speaker, {t} the take and {i} a counter.
NAMED = (
    "{c}/{s}_{t}",
    "{c}/{s}/{t}",
    "{c}/{s}/rec{i:03}",
    "{s}/{c}_{t}",
    "{s}_{c}_{t}",
    "{c}_{s}_{t}",
    "{c}/{t}-{s}",
    "{c}/study2_{s}_take{t}",
    "{split}/{c}/{s}_{t}",
    "{s}/{c}/{t}",
)
UNNAMED = (
    "{c}/{i:03}",
    "{c}/rec{i}",
    "{c}_{i:04}",
    "{split}/{c}/{i}",
    "{c}/take{t}_{i}",
    "{c}/batch{t}/{i}",
    "{c}/{word}_{i}",
    "{c}/{sex}_{i}",
)
# The same with annotations, which give the class.
ANNOTATED = ("{s}/{t}", "{s}_{t}", "{split}/{s}_{t}", "list{t}/{s}", "{s}/day{t}/a", "ex_{t}_{s}")


def corpus(folder, seed, real, named):
    """Gives the number of speakers. Without `real`, a class is an arbitrary group of them."""
    rng = np.random.default_rng([seed, real, named])
    annotated = rng.random() < 0.3
    layouts = (
        (ANNOTATED if annotated else NAMED)
        if named
        else ("{i}", "rec_{i}")
        if annotated
        else UNNAMED
    )
    layout, style = str(rng.choice(layouts)), str(rng.choice(SPEAKERS))
    classes = CLASSES[rng.integers(len(CLASSES))]
    speakers, takes = int(rng.integers(6, 15)), int(rng.integers(3, 6))
    one_sex, crossed = rng.random() < 0.3, real and rng.random() < 0.6
    shuffled = rng.permutation(200) if rng.random() < 0.5 else ()
    counter = itertools.chain(shuffled, itertools.count(len(shuffled)))
    for n, group in enumerate(rng.permutation(speakers) % len(classes)):
        sex = "m" if one_sex else "mf"[rng.integers(2)]
        scale = {"m": 1.0, "f": 1.16}[sex] * np.exp(rng.normal(0, 0.04))
        pitch = {"m": 120, "f": 205}[sex] * np.exp(rng.normal(0, 0.12))
        who = style.format(n=n + 1, name=NAMES[n], sex=sex, m=101 + 7 * n)
        own = range(len(classes)) if crossed else [group]
        for take in range(takes):
            word = ("aa", "ae", "ao")[take % 3] if "word" in layout else "aa"
            pieces = {}
            for k in own:
                formants = np.array(VOWELS[word]) * np.exp(rng.normal(0, 0.02, 3))
                formants[1] *= 1 + 0.45 * k * real
                sound = 0.1 * vowel(formants, pitch * np.exp(rng.normal(0, 0.03)), 0.2, scale)
                pieces[classes[k]] = sound + rng.normal(0, 1e-3, len(sound))
            for part in [pieces] if annotated else [{c: sound} for c, sound in pieces.items()]:
                fields = {"c": next(iter(part)), "s": who, "t": take + 1, "i": next(counter)}
                split = ("train", "test")[take == 0]
                path = folder / layout.format(**fields, split=split, word=word, sex=sex)
                path.parent.mkdir(parents=True, exist_ok=True)
                soundfile.write(f"{path}.wav", np.concatenate(list(part.values())), RATE)
                if annotated:
                    tier = Tier.of("phones", [(k / 5, (k + 1) / 5, c) for k, c in enumerate(part)])
                    path.with_name(f"{path.name}.TextGrid").write_text(textgrid.written([tier], 0))
    return speakers


SOURCES = (
    "speaker",
    "participant_id",
    "Proband",
    "who",
    "code",
    "informant",
    "Child",
    "ID",
    "file",
)
KINDS = (
    "people",
    "tokens",
    "tokens of people",
    "respelt",
    "leaning",
    "unmarked",
    "skewed",
    "plain",
)


def table(path, seed, real):
    rng = np.random.default_rng([seed, real])
    kind, count = KINDS[seed % len(KINDS)], int(rng.integers(2, 4))
    name, style = str(rng.choice(SOURCES)), str(rng.choice([*SPEAKERS[:2], "{n}", "{m}"]))
    people, rows, token = int(rng.integers(8, 25)), [], 0
    if kind == "tokens":
        people = int(rng.integers(1, 4))
    groups = (
        np.arange(people) * count // people
        if rng.random() < 0.5
        else rng.permutation(people) % count
    )
    for n, group in enumerate(groups):
        by_person = kind in ("people", "unmarked", "leaning", "tokens of people")
        voice = rng.normal(0, 1, 3) * by_person
        for _ in range(
            20 if kind == "tokens" else 3 if "tokens" in kind else int(rng.integers(8, 16))
        ):
            k = (
                group
                if by_person and (kind != "leaning" or rng.random() < 0.85)
                else rng.integers(count)
            )
            k = int(rng.random() < 0.12) if kind == "skewed" else k
            centre = voice + rng.normal(0, 0.35 if by_person else 1, 3) + [4 * k * real, 0, 0]
            token += 1
            for step in range(5 if "tokens" in kind else 1):
                row = {} if kind == "unmarked" else {name: style.format(n=n + 1, m=101 + 7 * n)}
                row |= {"item": token, "step": step} if "tokens" in kind else {}
                row |= (
                    {"ipa": "iɑu"[k], "word": f"w{k}{'ab'[token % 2]}"} if kind == "respelt" else {}
                )
                values = 500 + 60 * (centre + rng.normal(0, 0.03, 3))
                rows.append(row | {f"F{at + 1}": round(v, 1) for at, v in enumerate(values)})
                rows[-1]["group"] = CLASSES[3][k]
    if kind not in ("unmarked", "leaning") and rng.random() < 0.3:
        rng.shuffle(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
