import re
import shlex
import sys
import types
import typing
from dataclasses import is_dataclass
from importlib import import_module
from pathlib import Path

import pandas
import parselmouth
import pytest
from parselmouth.praat import call

from rulesys.corpus.settings import Data
from rulesys.descriptors.builtins import BUILTINS
from rulesys.learners import LEARNERS
from rulesys.spec.settings import Evaluation, Selection, SharedSettings
from rulesys.spec.validation import keys_at

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def read(page):
    return page.read_text(encoding="utf-8")


def labels_in(path):
    grid = parselmouth.read(str(path))
    intervals = range(1, call(grid, "Get number of intervals", 1) + 1)
    return [call(grid, "Get label of interval", 1, at) for at in intervals]


def test_the_tutorial_ends_in_labelled_textgrids(cli):
    for language, code in FENCED.findall(read(DOCS / "tutorial.md")):
        if language == "python":
            exec(code, {})
        elif language == "yaml":
            Path(code.split()[1]).write_text(code)
        else:
            for line in code.splitlines():
                program, *arguments = shlex.split(line)
                ran = cli(*arguments)
                assert (program, ran.status) == ("rulesys", 0), f"{line}\n{ran.err}"
    truth = [label for label in labels_in("new/m01/m01-1.TextGrid") if label not in ("", "s", "sh")]
    found = [label for label in labels_in("labelled/m01/m01-1.TextGrid") if label]
    assert sum(a == b for a, b in zip(truth, found, strict=True)) >= 6
    assert {"silence", "voiced", "unvoiced"} <= set(labels_in("segmented/m01-1.TextGrid"))
    sheet = pandas.read_excel("coded-2.xlsx")
    assert sheet.heard.isna().any()
    assert sheet.predicted.isin(["s", "sh"]).all()


def test_the_examples_of_the_api_run(tmp_path, monkeypatch):
    session = types.ModuleType("session")
    monkeypatch.setitem(sys.modules, "session", session)
    monkeypatch.chdir(tmp_path)
    try:
        for _, code in FENCED.findall(read(DOCS / "api.md")):
            exec(code, vars(session))
    finally:
        BUILTINS.pop("flatness", None)
        LEARNERS.pop("nearest-mean", None)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", read(page)))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_architecture_names_every_layer_and_only_real_files():
    page = read(DOCS / "architecture.md")
    layers = {path.stem for path in (ROOT / "rulesys").glob("[a-z]*") if path.suffix != ".typed"}
    assert not {layer for layer in layers if f"`{layer}`" not in page}
    assert all((ROOT / path).exists() for path in re.findall(r"`(rulesys/[^`]*)`", page))


def keys_below(kind):
    if not is_dataclass(kind):
        return {key for part in typing.get_args(kind) for key in keys_below(part)}
    if kind.__module__.startswith("rulesys.language"):  # An expression is written as text.
        return set()
    hints, keys = typing.get_type_hints(kind), keys_at(kind, ())
    return {*keys, *(below for key in keys for below in keys_below(hints[key]))}


@pytest.mark.parametrize(
    "kind",
    [Data, Selection, Evaluation, SharedSettings, *LEARNERS.values()],
    ids=lambda k: k.__name__,
)
def test_every_key_of_a_spec_has_an_entry(kind):
    """An entry is a table's row that begins with the key, or a sentence that does."""
    page = read(DOCS / "spec.md")
    first_cells = re.findall(r"^\|([^|]*)\|", page, re.MULTILINE)
    first_words = re.findall(r"(?:\n\n|\.\s)(`[^`]+`)", page)
    entries = re.findall(r"`(?:\w+\.)*(\w+)`", " ".join(first_cells + first_words))
    assert keys_below(kind) - set(entries) == set()


def test_every_public_name_exists():
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    rows = re.findall(r"^\| `(rulesys[\w.]*)` \| (`.*`) \|$", page, re.MULTILINE)
    public = {module: re.findall(r"`(\w+)`", names) for module, names in rows}
    assert sorted(public["rulesys"]) == sorted(import_module("rulesys").__all__)
    for module, names in public.items():
        assert all(hasattr(import_module(module), name) for name in names), module
