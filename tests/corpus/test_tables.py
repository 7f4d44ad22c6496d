import zipfile

import numpy as np
import openpyxl
import parselmouth
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

from rulesys.corpus.tables import read_sheet
from rulesys.corpus.tables.cells import typed
from rulesys.corpus.tables.output import write_table
from rulesys.corpus.tables.sheets import FaultyRow
from rulesys.errors import RulesysError
from rulesys.examples.columns import Column

TABLE = {"vowel": ["é", "i", "NA"], "F1": [400.5, 1280.25, None], "id": ["01", "02", "1"]}
CSV = "vowel,F1,id\né,400.5,01\ni,1280.25,02\nNA,,1\n"
ARFF = """% note
@RELATION r
@ATTRIBUTE vowel {é, i, NA}
@ATTRIBUTE 'F1' integer [1,2000]
@ATTRIBUTE id string
@DATA
é,400.5,01
i,1280.25,02
NA,?,1
"""
SPELLINGS = [
    CSV,
    CSV.replace("\n", "\r\n"),
    CSV.replace("\n", "\r"),
    CSV.replace(",", "\t"),
    CSV.replace(",", ", "),
    CSV.replace("\n", ",\n"),
    CSV.replace("\n", "\n\n") + ",,\n",
    CSV.replace("é", "e\u0301"),
    CSV.replace("1280.25", '"1,280.25"'),
    "My vowels\n\n" + CSV,
    "My vowels,,\n,,\n" + CSV,
    "sep=;\n" + CSV.replace(",", ";"),
    CSV.replace(",", ";").replace(".", ","),
    CSV.replace(",", ";").replace(".", ",").replace("1280", "1\u202f280"),
    "vowel      F1  id\né       400.5  01\ni     1280.25  02\nNA  --undefined--  1\n",
    'The "hid", "hood set of vowels\n"vowel" "F1" "id"\né 400.5 01\ni 1280.25 02\nNA "" 1\n',
    *(CSV.replace(",,", f",{marker},") for marker in ("?", "NA", "NaN", "#N/A")),
]


def contents(path, **options):
    return {
        name: column.texts().tolist()
        if column.symbols is not None
        else [None if np.isnan(value) else value for value in column.values]
        for name, column in typed(read_sheet(path), **options).items()
    }


def saved(folder, text, name="t.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize("text", SPELLINGS)
def test_every_spelling_gives_the_clean_table(tmp_path, text):
    assert contents(saved(tmp_path, text)) == TABLE


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert contents(saved(tmp_path, CSV, encoding=encoding)) == TABLE


def test_arff_keeps_fractions_in_an_integer_column(tmp_path):
    assert contents(saved(tmp_path, ARFF, "t.arff")) == TABLE


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (",", " "),
        (",", "\t"),
        ("1\n", "1,\n"),
        ("1\n", "1,{1}\n"),
        ("\n", " % it's a note\n"),
        ("id string", "id unknown"),
        ("?", ""),
        ("é,400.5", "\"é\" , '400.5'"),
        ("é,400.5,01", "{1 400.5, 2 01}"),
    ],
)
@pytest.mark.parametrize("name", ["t.arff", "t.csv"])
def test_arff_as_weka_and_others_write_it(tmp_path, old, new, name):
    assert contents(saved(tmp_path, ARFF.replace(old, new), name)) == TABLE


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (",02", ",02,{0.5}", ":8: .*row weights"),
        (",02", "", ":8: this row has 2 values"),
        ("i,1280", "o,1280", ':8: "o" is no value of attribute "vowel"'),
        ("400.5", "low", ':7: "low" is not a number'),
        (",02", ",'02", ":8: the quote"),
        ("id string", "id relational", ':5: .* the type "relational"'),
    ],
)
def test_faults_in_arff_give_their_line(tmp_path, old, new, cause):
    with pytest.raises(RulesysError, match=cause):
        contents(saved(tmp_path, ARFF.replace(old, new), "t.arff"))


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
def test_a_table_that_praat_saved(tmp_path, command):
    table = parselmouth.read(str(saved(tmp_path, "v\tF1\n\\ef\t550\ni\t?\n", "in.Table")))
    call(table, command, str(tmp_path / "t.Table"))
    assert contents(tmp_path / "t.Table") == {"v": ["ɛ", "i"], "F1": [550, None]}


@pytest.mark.parametrize("types", ["discrete\tcontinuous\tstring", "1 2\tc\ts"])
def test_oranges_types_and_roles(tmp_path, types):
    text = f"tone\tF0\tnote\n{types}\nclass\t\tignore\n1\t210\tx\n2\t180\ty\n"
    path = saved(tmp_path, text, "t.tab")
    assert contents(path) == {"tone": ["1", "2"], "F0": [210, 180]}
    assert read_sheet(path).target == "tone"


def test_rows_of_letters_are_not_oranges_header(tmp_path):
    path = saved(tmp_path, "one,two\nd,t\nm,i\n")
    assert contents(path) == {"one": ["d", "m"], "two": ["t", "i"]}


@pytest.mark.parametrize("labels", [['"a', "i", '"u'], ['"a', "i", 'u"'], ['"', "i", '"']])
def test_a_quote_between_tabs_may_be_a_stress_mark(tmp_path, labels):
    text = "v\tF1\n" + "".join(f"{label}\t{at}\n" for at, label in enumerate(labels))
    assert contents(saved(tmp_path, text, "t.tsv")) == {"v": labels, "F1": [0, 1, 2]}


@pytest.mark.parametrize("cell", ["a\tb", "a\nb"])
def test_a_quoted_cell_between_tabs_stays_whole(tmp_path, cell):
    path = saved(tmp_path, f'F1\tnote\n1\t"{cell}"\n2\tc\n3\td\n', "t.tsv")
    assert contents(path) == {"F1": [1, 2, 3], "note": [cell, "c", "d"]}


def one_column(folder, separator, cells):
    rows = (f"{'ab'[at % 2]}{separator}{cell}\n" for at, cell in enumerate(cells.split()))
    return saved(folder, f"v{separator}x\n{''.join(rows)}")


@pytest.mark.parametrize(
    ("separator", "cells", "values"),
    [
        (";", "2.310 880 1.020 1.475", [2310, 880, 1020, 1475]),
        (";", "2.310 0.880", [2.31, 0.88]),
        (";", "2.310 880,5", [2310, 880.5]),
        ("\t", "2.310 1.020", [2.31, 1.02]),
        (",", "120.125 130", [120.125, 130]),
    ],
)
def test_dots_as_thousands_or_as_fractions(tmp_path, separator, cells, values):
    assert contents(one_column(tmp_path, separator, cells))["x"] == values


@pytest.mark.parametrize(("separator", "cells"), [(";", "2.310 1.020"), ("\t", "2.310 880")])
def test_a_doubtful_dot_needs_a_setting(tmp_path, separator, cells):
    path = one_column(tmp_path, separator, cells)
    with pytest.raises(RulesysError, match=r'(?s):2: "2\.310" can be read in two.*data\.decimal'):
        contents(path)
    assert [contents(path, decimal=sign)["x"][0] for sign in ",."] == [2310, 2.31]


def test_repeated_numbers_beside_a_word_are_categories(tmp_path):
    cells = "2 3 4 5more " * 3
    assert contents(one_column(tmp_path, ",", cells))["x"] == cells.split()


def workbook(folder, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    rows = [["Vowels"], ["who", "v", "Formants"], [None, None, "F1", "F2"]]
    rows += [["al", "i", 1, 2], [None, "a", 3, 4], [], ["bo", "i", 5, 6], [None, "a", 7, 8]]
    path = workbook(tmp_path, rows, ["A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A6", "A7:A8"])
    assert contents(path) == {
        "who": ["al", "al", "bo", "bo"],
        "v": ["i", "a", "i", "a"],
        "F1": [1, 3, 5, 7],
        "F2": [2, 4, 6, 8],
    }


def test_a_workbook_with_only_a_header_has_no_rows(tmp_path):
    with pytest.raises(RulesysError, match="no rows"):
        read_sheet(workbook(tmp_path, [["v", "x"]]))


def test_a_formula_needs_a_saved_value_even_an_empty_one(tmp_path):
    path = workbook(tmp_path, [["v", "x"], ["a", 1], ["b", '=""']])
    with pytest.raises(RulesysError, match=r"t\.xlsx:3: .* no saved values.* B3"):
        read_sheet(path)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<c r="B3"', b'<c r="B3" t="str"'))
    assert contents(tmp_path / "saved.xlsx") == {"v": ["a", "b"], "x": [1, None]}


def test_parquet(tmp_path):
    pyarrow.parquet.write_table(pyarrow.table(TABLE), tmp_path / "t.parquet")
    assert contents(tmp_path / "t.parquet") == TABLE


def test_a_workbook_with_a_title_and_then_a_second_sheet(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for row in (["My vowels"], [], list(TABLE), *zip(*TABLE.values(), strict=True)):
        book.active.append(row)
    book.save(path)
    assert contents(path) == TABLE
    book.copy_worksheet(book.active).title = "copy"
    book.save(path)
    with pytest.raises(RulesysError, match=r"data\.sheet to one of: Sheet, copy"):
        read_sheet(path)
    assert read_sheet(path, "copy").cells["id"] == ("01", "02", "1")


def test_the_spec_can_add_a_missing_marker(tmp_path):
    path = saved(tmp_path, "v,F1\na,0\nb,0.0\nc,300\n")
    assert contents(path, missing=["0"])["F1"] == [None, None, 300]


def test_a_doubtful_comma_needs_a_setting(tmp_path):
    path = saved(tmp_path, "v\tF2\na\t1,234\nb\t2,100\n")
    with pytest.raises(RulesysError, match=r"(?s)t\.csv:2.*two ways.*data\.decimal"):
        contents(path)
    assert contents(path, decimal=",")["F2"] == [1.234, 2.1]
    assert contents(path, decimal=".")["F2"] == [1234, 2100]


ROWS = "v,F1,F2\n" + "".join(f"{'ab'[n % 2]},{300 + n},{900 + n}\n" for n in range(8))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROWS + "a,1\nb,2,3\n", ":10: this row has 2 cells"),
        (ROWS + "a,1,2,3\nb,2,3\n", ":10: this row has 4 cells"),
        (ROWS + "Exported by Praat\n", ":10: this row has 1 cell"),
        (ROWS + "Total,2428,7228\n", ':10: "Total" looks like a footer'),
        (ROWS + "a,about 300,2\n", ':10: "about 300" is not a number'),
        (ROWS + '"a,1,2\nb,2,3\n', ":10: cannot read this row"),
        (ROWS.replace("F2", "F1"), ':1: two columns are named "F1"'),
        (ROWS.partition("\n")[2], ":1: this line holds values"),
        ("v,F1\n", "no rows"),
        (ROWS.replace("F2", "F2,F3,F4"), ":2: this row has 3 cells, and the header on line 1"),
    ],
)
def test_faults_give_their_line(tmp_path, text, cause):
    with pytest.raises(RulesysError, match=cause):
        contents(saved(tmp_path, text))


@pytest.mark.parametrize("last", ["Total,2428,7228", "a,1"])
def test_a_faulty_row_still_gives_the_header(tmp_path, last):
    with pytest.raises(FaultyRow) as refusal:
        read_sheet(saved(tmp_path, ROWS + last))
    assert refusal.value.header == ["v", "F1", "F2"]


@pytest.mark.parametrize("format", ["csv", "tsv", "parquet"])
def test_awkward_labels_read_back(tmp_path, format):
    labels = ["=1+1", "@", "-", "'=", '<"a">', "a\nb", "ʃ", "a,b"]
    columns = {"=label": Column.of_texts(labels), "x": Column(-np.arange(8.0))}
    write_table(tmp_path / f"t.{format}", columns, format)
    assert contents(tmp_path / f"t.{format}") == {"=label": labels, "x": list(range(0, -8, -1))}


def test_csv_holds_no_formula(tmp_path):
    write_table(tmp_path / "t.csv", {"label": Column.of_texts(["=1+1", "@"])})
    assert (tmp_path / "t.csv").read_text() == "label\n'=1+1\n'@\n"


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [("soybean.arff", 683, 36), ("vote.arff", 435, 17), ("phoneme.tsv", 5404, 6)],
)
def test_real_tables_have_their_published_size(data, name, rows, columns):
    sheet = read_sheet(data / "tables" / name)
    assert (len(sheet.lines), len(typed(sheet))) == (rows, columns)


PIECES = [*"\"'\n ,;\t{}%?.\0²", "1e999", "-", "@data", "@attribute ", "1,234", "9" * 400]


@given(
    sample=st.sampled_from([*((text, "t.csv") for text in SPELLINGS), *[(ARFF, "t.arff")] * 9]),
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(PIECES))),
)
def test_any_table_gives_columns_or_an_error(tmp_path, sample, edits):
    text, name = sample
    for share, length, piece in edits:
        at = int(share * len(text))
        text = text[:at] + piece + text[at + length :]
    try:
        columns = contents(saved(tmp_path, text, name))
    except RulesysError as error:
        assert error.remedy
    else:
        assert len({len(values) for values in columns.values()}) == 1


@pytest.mark.parametrize("name", ["t.csv", "t.arff", "t.xlsx", "t.parquet", "t.xls"])
def test_other_bytes_are_refused(tmp_path, name):
    (tmp_path / name).write_bytes(b"\x89PNG\0\x81\x8d\xff")
    with pytest.raises(RulesysError):
        contents(tmp_path / name)
