import shutil
from pathlib import Path

import parselmouth
import pytest
from parselmouth.praat import call
from partly_coded import FRICATIVES, audio_spec, label_table, saved, tiers_in
from saved_runs import read_rows, write_rows

from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import Tier


def recoded(speech, tiers_of):
    """A copy of the corpus with other tiers, and the true class of each fricative in order."""
    truth = []
    for path in sorted(shutil.copytree(speech, Path("corpus")).rglob("*.TextGrid")):
        (phones,) = tiers_in(path)
        truth += [label for *_, label in phones.intervals if label in FRICATIVES]
        tiers = tiers_of(phones.intervals, path.stem.endswith("1"))
        path.write_text(textgrid.written(tiers, phones.intervals[-1].end))
    return truth


def marked(intervals, coded):
    hidden = (i if coded or i.label not in FRICATIVES else i._replace(label="?") for i in intervals)
    return [Tier.of("phones", hidden)]


def with_tier_of_codes(intervals, coded):
    phones = (i._replace(label="S") if i.label in FRICATIVES else i for i in intervals)
    codes = [i for i in intervals if coded and i.label in FRICATIVES]
    return [Tier.of("phones", phones), Tier.of("Codes", codes)]


def test_a_label_table_keeps_its_order_and_its_rows_without_audio(cli, speech):
    labels = label_table(speech, Path("tokens.csv"))
    rows = read_rows(Path("tokens.csv"))
    write_rows(Path("tokens.csv"), [rows[0] | {"file": "lost"}, *rows])
    spec = saved(audio_spec(speech, labels=labels))
    ran = cli("code", spec, "--out=o.csv", "--textgrids=grids")
    lost, *written = read_rows(Path("o.csv"))
    assert (lost["predicted"], "1 label rows without audio" in ran.out) == ("", True)
    assert [row["predicted"] for row in written] == [row["truth"] for row in rows]
    assert [tier.name for tier in tiers_in("grids/m01/m01-2.TextGrid")] == [
        "phones",
        "label",
        "review",
    ]
    assert "--corrected" in cli("code", spec, "--data=o.csv", "--out=again.csv").err
    assert cli("code", spec, "--corrected=o.csv", "--out=again.csv").status == 0
    assert Path("again.csv").read_text() == Path("o.csv").read_text()


@pytest.mark.parametrize(
    ("tiers_of", "data", "column"),
    [(marked, {"classes": "s sh"}, "label"), (with_tier_of_codes, {"target": "Codes"}, "Codes")],
)
def test_a_tier_is_coded_and_its_sheet_corrected(cli, speech, tiers_of, data, column):
    truth, spec = recoded(speech, tiers_of), saved(audio_spec("corpus", **data))
    assert "coded 12 tokens" in cli("code", spec, "--out=o.csv").out
    rows = read_rows(Path("o.csv"))
    assert [row["predicted"] for row in rows] == truth
    assert [name for name in rows[0] if name.lower().startswith(column[:4].lower())] == [column]
    rows[2][column] = truth[2]
    write_rows(Path("o.csv"), rows[::-1])
    assert "coded 11 tokens" in cli("code", spec, "--corrected=o.csv", "--out=p.csv").out
    again = read_rows(Path("p.csv"))[::-1]
    assert [(row[column], row["predicted"]) for row in again] == [
        (row[column], true) for row, true in zip(rows, truth, strict=True)
    ]
    write_rows(Path("o.csv"), [rows[0] | {"start": "9"}, *rows[1:]])
    assert "o.csv:2: the annot" in cli("code", spec, "--corrected=o.csv", "--out=q.csv").err


def test_codes_that_come_from_the_paths_are_refused(cli, speech):
    labels = label_table(speech, Path("tokens.csv")) | {"label": "sex"}
    spec = saved(audio_spec(speech, labels=labels, fields="^(?P<sex>.)"))
    assert 'Give it a column "sex"' in cli("code", spec, "--out=o.csv").err


def test_the_review_tier_lies_beside_the_users_own(cli, speech):
    recoded(speech, marked)
    command = ("code", saved(audio_spec("corpus", classes="s sh")), "--out=o.csv", "--force")
    assert [cli(*command, "--textgrids=grids").status for _ in range(2)] == [0, 0]
    path = Path("grids/f02/f02-2.TextGrid")
    assert tiers_in(path)[:1] == tiers_in("corpus/f02/f02-2.TextGrid")
    grid = parselmouth.read(str(path))
    for row in read_rows(Path("o.csv"))[2:4]:
        at = call(grid, "Get interval at time", 2, float(row["start"]) + 0.01)
        sure = float(row[f"p({row['predicted']})"])
        expected = f"{row['predicted']} {sure:.2f} #{row['review']}"
        assert call(grid, "Get label of interval", 2, at) == expected
    path.write_text(edited := path.read_text().replace('"?"', '"s"'))
    assert [cli(*command, "--textgrids", folder).status for folder in ("grids", "corpus")] == [2, 2]
    assert path.read_text() == edited


def predicted(folder):
    return [row for path in sorted(Path(folder).rglob("*.csv")) for row in read_rows(path)]


def test_predict_labels_uncoded_intervals_and_counts_those_it_skips(cli, speech):
    truth = recoded(speech, marked)
    cli("learn", saved(audio_spec("corpus", classes="s sh")), "--out=run")
    ran = cli("predict", "run/network.json", "corpus", "--out=o", "--format=csv")
    assert [row["predicted"] for row in predicted("o")] == truth
    assert "96 segments" in ran.err


def test_predict_labels_the_rows_of_a_table_outside_the_corpus(cli, speech):
    cli("learn", saved(audio_spec(speech, labels=label_table(speech, Path("t.csv")))), "--out=run")
    command = ("predict", "run/network.json", speech, "--format=csv")
    assert "t.csv" in cli(*command, "--out=o").err
    truth = [row["truth"] for row in read_rows(Path("t.csv"))][::-1]
    assert [row["predicted"] for row in predicted("o")] == truth
    Path("t.csv").rename("moved.csv")
    lost = cli(*command, "--out=p")
    assert (lost.status, "--labels" in lost.err) == (2, True)
    cli(*command, "--out=p", "--labels=moved.csv")
    assert predicted("p") == predicted("o")
