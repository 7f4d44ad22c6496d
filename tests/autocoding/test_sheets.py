import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas
import pytest
from partly_coded import saved, table_spec, tokens
from saved_runs import read_rows, write_rows

import rulesys

ADDED = ["predicted", "p(0)", "p(r)", "review"]


@pytest.fixture
def rows(cli):
    rows, _ = tokens()
    write_rows(Path("tokens.csv"), rows)
    saved(table_spec())
    return rows


def test_every_row_and_column_is_kept_and_the_rest_are_coded(cli):
    rows, truth = tokens()
    rows = [
        row | {"id": f"{at:04}", "note": "ɹ, or\n“not”" * (at == 3)} for at, row in enumerate(rows)
    ]
    rows[0]["variant"] = "unclear"
    write_rows(Path("tokens.csv"), rows)
    ran = cli("code", saved(table_spec()), "--out=o.csv", "--set=data.classes=0 r")
    written = read_rows(Path("o.csv"))
    assert list(written[0]) == [*rows[0], *ADDED]
    assert [{name: row[name] for name in rows[0]} for row in written] == rows
    assert [written[0][name] for name in ADDED] == [""] * 4
    assert sorted(int(row["review"]) for row in written[1:]) == list(range(1, 200))
    assert np.mean([row["predicted"] for row in written] == truth) > 0.88
    assert "network coded 100 tokens" in ran.out


def test_marks_are_uncoded_unless_they_are_classes(cli):
    rows, _ = tokens()
    marked = [row | {"variant": row["variant"] or "NA"} for row in rows]
    assert rulesys.code(table_spec(write_rows(Path("na.csv"), marked))).trust.uncoded == 100
    named = {"data.classes": ["0", "r", "NA"]}
    coded = rulesys.code(table_spec("na.csv"), overrides=named)
    assert (coded.trust.uncoded, "only your codes are checked" in repr(coded)) == (0, True)


def test_decimal_commas_stay_and_can_be_read_again(cli, rows):
    Path("tokens.csv").write_text(
        Path("tokens.csv").read_text().replace(",", ";").replace(".", ",")
    )
    cli("code", "spec.yaml", "--out=o.csv")
    before, after = (Path(name).read_text().splitlines() for name in ("tokens.csv", "o.csv"))
    assert all(new.startswith(old + ";") for old, new in zip(before, after, strict=True))
    assert "." not in "".join(after)
    assert cli("code", "spec.yaml", "--corrected=o.csv", "--out=again.csv").status == 0
    assert Path("again.csv").read_text() == Path("o.csv").read_text()


def test_text_stays_text_in_a_spreadsheet(cli, rows):
    extra = {"=note": "=1+1", "id": "007", "long": "12345678901234567"}
    write_rows(Path("tokens.csv"), [row | extra for row in rows])
    for name in ("o.csv", "o.xlsx"):
        cli("code", "spec.yaml", "--out", name)
    assert read_rows(Path("o.csv"))[0]["'=note"] == "'=1+1"
    header, first, *_ = openpyxl.load_workbook("o.xlsx").active.iter_rows()
    assert [(cell.value, cell.data_type) for cell in (header[4], *first[2:7])] == [
        ("=note", "s"),
        (float(rows[0]["x"]), "n"),
        ("0", "s"),
        *((text, "s") for text in extra.values()),
    ]
    assert first[-1].data_type == "n"


def test_a_workbook_is_corrected_and_run_again(cli, rows):
    book, day = openpyxl.Workbook(), datetime.datetime(2020, 5, 1)
    for line in (["Rhoticity"], [], [*rows[0], "day"], *([*row.values(), day] for row in rows)):
        book.active.append(line)
    book.active["A4"].font = openpyxl.styles.Font(bold=True)
    book.create_sheet("about")["A1"] = "by ear"
    book.save("tokens.xlsx")
    saved(table_spec("tokens.xlsx"))
    cli("code", "spec.yaml", "--out=first.xlsx")
    book = openpyxl.load_workbook("first.xlsx")
    book.active["D6"], book.active["J3"], book.active["J6"] = "r", "remark", "breathy"
    book.save("first.xlsx")
    edited = Path("first.xlsx").read_bytes()

    refused = cli("code", "spec.yaml", "--out=first.xlsx", "--force")
    assert (refused.status, "--corrected" in refused.err) == (2, True)
    for read in ("first.xlsx", "tokens.xlsx"):
        assert cli("code", "spec.yaml", "--corrected=first.xlsx", "--out", read, "--force").status
    assert Path("first.xlsx").read_bytes() == edited

    ran = cli("code", "spec.yaml", "--corrected=first.xlsx", "--out=second.xlsx")
    assert "coded 99 tokens" in ran.out
    book = openpyxl.load_workbook("second.xlsx")
    page = book.active
    assert [cell.value for cell in page[3]] == [*rows[0], "day", "remark", *ADDED]
    assert [cell.value for cell in page[6][3:6]] == ["r", day, "breathy"]
    assert (page["A1"].value, page["A4"].font.bold) == ("Rhoticity", True)
    assert (book["about"]["A1"].value, page.auto_filter.ref) == ("by ear", "A3:J203")


def test_a_workbook_that_was_sorted_meanwhile_gets_no_predictions(cli, rows):
    pandas.DataFrame(rows).to_excel("tokens.xlsx", index=False)
    coded = rulesys.code("spec.yaml", "tokens.xlsx")
    pandas.DataFrame(rows[::-1]).to_excel("tokens.xlsx", index=False)
    with pytest.raises(rulesys.RulesysError, match="has changed"):
        coded.save("o.xlsx")


def test_only_an_untouched_sheet_is_replaced_unasked(cli, rows):
    assert [cli("code", "spec.yaml", "--out=o.csv").status for _ in range(2)] == [0, 0]
    Path("other.csv").write_text("mine")
    assert cli("code", "spec.yaml", "--out=other.csv").status == 2
    assert cli("code", "spec.yaml", "--out=other.csv", "--force").status == 0


def test_added_columns_are_never_learned_from(cli, rows):
    plain = saved({"data": {"table": "tokens.csv"}, "learners": table_spec()["learners"]}, "p.yaml")
    cli("code", plain, "--out=o.csv")
    cli("code", plain, "--data=o.csv", "--out=again.csv")
    assert Path("again.csv").read_text() == Path("o.csv").read_text()
    assert list(rulesys.describe(plain, "o.csv").columns)[-3:] == ["class", "sex", "x"]
    reading = "--set=descriptors.cues=sure = review"
    assert (
        "learned from the codes" in cli("code", plain, "--data=o.csv", reading, "--out=x.csv").err
    )


def test_a_correction_in_the_wrong_column_is_pointed_out(cli, rows):
    cli("code", "spec.yaml", "--out=o.csv")
    written = read_rows(Path("o.csv"))
    written[2]["predicted"] = "0r"[written[2]["predicted"] == "0"]
    write_rows(Path("o.csv"), written)
    notes = rulesys.code("spec.yaml", corrected="o.csv").report.notes
    assert any("edited in 1 row, first at o.csv:4" in note for note in notes)


def test_a_data_frame_is_coded(cli, rows):
    coded = rulesys.code("spec.yaml", pandas.read_csv("tokens.csv"))
    assert list(coded.to_frame()) == [*rows[0], *ADDED]
    assert coded["x"].tolist() == [float(row["x"]) for row in rows]
    coded.save("o.xlsx")
    assert pandas.read_excel("o.xlsx")["review"].tolist() == coded["review"].tolist()


@pytest.mark.parametrize(
    ("change", "flag", "words"),
    [
        ({"review": "ok"}, "--jobs=1", "one of its own"),
        ({"variant": ""}, "--jobs=1", "no token has a code"),
        ({"note": "a\x07b"}, "--out=o.xlsx", "tokens.csv:2: a workbook cannot hold"),
        ({}, "--out=o.ods", "End it in"),
        ({}, "--textgrids=grids", "no recordings"),
        ({}, "--set=evaluation.within=sx", 'Did you mean "sex"'),
        ({}, "--set=learners.network={type: neighbours}", "no learner gives probabilities"),
    ],
)
def test_what_cannot_be_coded_is_refused(cli, rows, change, flag, words):
    write_rows(Path("tokens.csv"), [row | change for row in rows])
    ran = cli("code", "spec.yaml", "--out=o.csv", flag)
    assert (ran.status, words in ran.err, list(Path().glob("o.*"))) == (2, True, [])
