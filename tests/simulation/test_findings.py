"""Unedited `init` then `learn`, on made-up data. RULESYS_SEEDS=FIRST:STOP runs other seeds."""

import json
import os

from simulation import made_up

SEEDS = range(*map(int, os.environ.get("RULESYS_SEEDS", "0:40").split(":")))


def outcome(cli, path, *only):
    """The word asks, claims or nothing, and the number of speakers found."""
    ran = cli("init", path, "--out", f"{path.name}.yaml")
    if not ran.status:
        ran = cli("learn", f"{path.name}.yaml", "--json", *only)
    if ran.status:
        assert ran.status == 2
        return "asks", None
    report = json.loads(ran.out)
    found = not report["subsets"]["all"]["verdict"].startswith("No learner")
    return "claims" if found else "nothing", report["speakers"]


def share(outcomes, word):
    print(word, [seed for seed, (said, _) in zip(SEEDS, outcomes, strict=False) if said == word])
    return sum(said == word for said, _ in outcomes) / len(outcomes)


def test_no_contrast_is_claimed_where_there_is_none(cli, tmp_path):
    corpora, tables = [], []
    for seed in SEEDS:
        made_up.corpus(tmp_path / f"c{seed}", seed, real=False, named=seed % 2)
        made_up.table(tmp_path / f"t{seed}.csv", seed, real=False)
        corpora.append(outcome(cli, tmp_path / f"c{seed}"))
        tables.append(outcome(cli, tmp_path / f"t{seed}.csv"))
    assert (share(corpora, "claims") + share(tables, "claims")) / 2 <= 0.05
    assert share(corpora[1 - SEEDS[0] % 2 :: 2], "nothing") > 0.8, "asking always would pass too"
    assert share(tables, "nothing") > 0.8


def test_a_real_contrast_with_named_speakers_is_found_without_a_question(cli, tmp_path):
    corpora, tables, right = [], [], []
    for seed in SEEDS:
        speakers = made_up.corpus(tmp_path / f"c{seed}", seed, real=True, named=True)
        made_up.table(tmp_path / f"t{seed}.csv", seed, real=True)
        corpora.append(outcome(cli, tmp_path / f"c{seed}", "--only", "network"))
        tables.append(outcome(cli, tmp_path / f"t{seed}.csv", "--only", "network"))
        right.append(corpora[-1][1] == speakers)
    print("wrong speakers", [seed for seed, same in zip(SEEDS, right, strict=True) if not same])
    assert share(corpora, "asks") <= 0.05
    assert share(tables, "asks") == 0
    assert sum(right) >= 0.9 * len(right)
    assert share(corpora + tables, "claims") > 0.75
