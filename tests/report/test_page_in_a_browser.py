"""The page as a reader meets it, in headless Chromium."""

import csv
import io
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader
from saved_runs import AWKWARD, RULES, run, table_rows, table_spec, write_rows

from rulesys.language import printer
from rulesys.model.exports import rule_set
from rulesys.model.wording import class_words
from rulesys.report.page import page

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
OPEN_ALL = "document.querySelectorAll('details').forEach(each => each.open = true)"
OVERPRINTED = """() => [...document.querySelectorAll("svg")].flatMap(svg => {
  const texts = [...svg.querySelectorAll("text")];
  const boxes = texts.map(text => [text.textContent, text.getBoundingClientRect()]);
  const depth = (a, b) =>
    Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top);
  return boxes.flatMap(([one, a], at) =>
    boxes.slice(0, at).filter(([, b]) => depth(a, b) > 2).map(([other]) => [one, other]));
})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        opened = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        yield opened
        opened.close()


@pytest.fixture(scope="module")
def files(awkward_run, tmp_path_factory):
    """The page of recordings with clips, and that of a grid on a table with long names."""
    folder = tmp_path_factory.mktemp("pages")
    rows = table_rows(speakers=6, each=20)
    for at, row in enumerate(rows):
        row["kind"], row["x"] = f"long-named class {at % 10}", np.sinh(3 * row["x"] - 6) / 1e6
    grid = {"grid": {"n": list(range(2, 14))}, "type": "bayes", "structure": "naive"}
    learners = {
        "a-network-with-{n}-bins": {**grid, "bins": "{n}"},
        "rules": RULES,
        "tree": {"type": "sklearn", "name": "DecisionTreeClassifier"},
    }
    wide = run(table_spec(write_rows(folder / "wide.csv", rows), learners))
    for name, outcome in (("speech", awkward_run), ("wide", wide)):
        (folder / f"{name}.html").write_text(page([outcome.report], outcome, clips=True), "utf-8")
    return folder


@pytest.fixture
def visit(browser, files):
    """Opens a page. It must raise no error, and ask for nothing beyond its own file."""
    context, faults = browser.new_context(permissions=["clipboard-read", "clipboard-write"]), []
    context.set_default_timeout(20_000)

    def opened(name="speech", width=1200):
        tab = context.new_page()
        tab.set_viewport_size({"width": width, "height": 800})
        tab.on("pageerror", faults.append)
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        tab.goto((files / f"{name}.html").as_uri())
        return tab

    yield opened
    context.close()
    assert faults == []


def saved(tab, button):
    with tab.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def best_of(outcome):
    return list(outcome.report.classes), outcome.report.ranked("all")[0]


def test_labels_stay_text_and_rules_are_filtered_also_after_back(visit, files, awkward_run):
    tab, (classes, _) = visit(), best_of(awkward_run)
    assert {*classes, "<i>$F_2$"} <= set(tab.locator("svg text").all_text_contents())
    assert {"Confusions", "Rules", "Networks"} <= set(tab.locator("h3").all_text_contents())
    assert tab.locator("svg image").count() > 0
    menu, shown = tab.locator("select").first, tab.locator("tr[data-class]:visible td:first-child")
    assert menu.locator("option").all_text_contents() == ["all", *classes]
    menu.select_option(label=AWKWARD[1])
    rules = rule_set(awkward_run.models["all"]["rules"], AWKWARD[1]).rules
    own = [class_words(rule.classes, classes) for rule in rules]
    assert shown.all_text_contents() == own and AWKWARD[1] in own
    (files / "other.html").write_text("<p>Elsewhere</p>")
    tab.goto((files / "other.html").as_uri())
    tab.go_back()
    expect(menu).to_have_value("2")
    expect(shown).to_have_text(own)


def test_print_has_every_rule_even_those_shut_or_filtered_away(visit, awkward_run):
    tab = visit()
    tab.locator("select").first.select_option(index=1)
    pages = PdfReader(io.BytesIO(tab.pdf(format="A4"))).pages
    printed = re.sub(r"\s", "", "".join(each.extract_text() for each in pages))
    models = awkward_run.models["all"]
    rules = [rule for name in ("rules", "few") for rule in models[name].fitted.conditional_rules]
    assert len(rules) > 30
    for rule in rules:
        named = class_words(rule.classes, models["rules"].classes)
        row = f"{named}{rule.weight:.2f}{printer.premise(rule.conditions)}"
        assert row.replace(" ", "") in printed
    assert tab.locator("details:not([open])").count() > 0


def test_print_fits_a_wide_matrix_on_the_paper(visit):
    pages = PdfReader(io.BytesIO(visit("wide").pdf(format="A4", page_ranges="1-4"))).pages
    assert "class9testedrecallprecision" in re.sub(
        r"\s", "", "".join(each.extract_text() for each in pages)
    )


@pytest.mark.parametrize("way", ["selected", "button"])
def test_a_pasted_matrix_has_each_count_under_its_heading(visit, awkward_run, way):
    tab, (classes, best) = visit(), best_of(awkward_run)
    holder = tab.locator(".table:has(.matrix)").first
    if way == "button":
        holder.get_by_text("Copy").click()
        expect(holder.get_by_text("Copied")).to_be_visible()
    else:
        holder.locator("table").evaluate("table => getSelection().selectAllChildren(table)")
        tab.keyboard.press("Control+C")
    tab.evaluate("document.body.append(document.createElement('textarea'))")
    tab.locator("textarea").press("Control+V")
    pasted = tab.locator("textarea").input_value().strip("\n").splitlines()
    headings, *rows = csv.reader(pasted, delimiter="\t")
    assert [name.lstrip("'") for name in headings[1 : len(classes) + 1]] == classes
    assert {len(row) for row in rows} == {len(headings)}
    counts = [[int(cell) for cell in row[1 : len(classes) + 1]] for row in rows]
    assert counts == best.confusion[:, :-1].tolist()


def test_tables_and_figures_are_saved(visit, awkward_run):
    tab, (classes, best) = visit(), best_of(awkward_run)
    assert tab.get_by_text("Save CSV").count() == tab.locator("table").count()
    assert tab.get_by_text("Save PNG").count() == tab.locator("svg").count()
    text = saved(tab, tab.locator(".table:has(.matrix)").first.get_by_text("Save CSV")).decode()
    assert text.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text[1:])))
    assert [row["true class"] for row in rows] == [*classes[:3], "'=ə,</script>"]
    assert [int(row["'=ə,</script>"]) for row in rows] == best.confusion[:, 3].tolist()
    for figure, label in (("F1 by class", AWKWARD[0]), (None, "frequency (kHz)")):
        holder = tab.locator(f"figure[data-name='{figure}']" if figure else ".cards figure").first
        drawing = ElementTree.fromstring(saved(tab, holder.get_by_text("Save SVG")))
        assert label in [each.text for each in drawing.iter("{http://www.w3.org/2000/svg}text")]
        image = Image.open(io.BytesIO(saved(tab, holder.get_by_text("Save PNG"))))
        assert image.width > 1000 and np.mean(np.array(image.convert("L")) < 200) > 0.03


def test_a_cell_opens_by_keyboard_and_its_clip_plays(visit, awkward_run):
    tab, (classes, _) = visit(), best_of(awkward_run)
    expect(tab.get_by_text("holds recordings of people's voices")).to_be_visible()
    cell, dialog = tab.locator(".matrix [role=button]").first, tab.locator("dialog")
    tab.locator("section:has(.matrix) summary").first.focus()
    tab.keyboard.press("Tab")
    expect(cell).to_be_focused()
    tab.keyboard.press("Enter")
    expect(dialog.locator("h2")).to_have_text(f"{classes[0]}, rightly found")
    expect(dialog.locator("figcaption").first).to_contain_text(re.compile(r"\.wav at \d\.\d+ s"))
    expect(dialog.locator(".key").last).to_contain_text("Blue marks the labelled segment")
    player = dialog.locator("audio").first
    player.press("Space")
    expect(player).to_have_js_property("ended", True)
    assert player.evaluate("audio => audio.played.end(0)") > 0.3
    dialog.get_by_text("Play the segment").first.click()
    tab.wait_for_function("sounding?.buffer.getChannelData(0).some(sample => sample > 0.01)")
    tab.keyboard.press("Escape")
    expect(cell).to_be_focused()


def test_a_rule_opens_its_examples_with_what_its_names_mean(visit):
    tab = visit()
    rule = tab.locator(".rules [role=button]", has_text="F1").first
    rule.click()
    expect(tab.locator("dialog h2")).to_contain_text(rule.text_content())
    expect(tab.locator("dialog")).to_contain_text('<u>"open"</u> when high. Unit: Hz.')
    expect(tab.locator("dialog figure").first).to_contain_text("Example")
    assert tab.locator("dialog svg image").count() == tab.locator("dialog figure").count()


@pytest.mark.parametrize("name", ["speech", "wide"])
def test_nothing_scrolls_sideways_on_a_phone(visit, name):
    tab = visit(name, width=390)
    tab.evaluate(OPEN_ALL)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    tab.locator(".rules [role=button]").first.click()
    assert tab.locator("dialog").evaluate("each => each.scrollWidth <= each.clientWidth")
    assert tab.locator("dialog").bounding_box()["width"] <= 390


@pytest.mark.parametrize("name", ["speech", "wide"])
def test_no_labels_overprint_and_no_learner_is_dropped(visit, name):
    tab = visit(name)
    tab.evaluate(OPEN_ALL)
    assert tab.evaluate(OVERPRINTED) == []
    learners = tab.locator("[data-name=learners] td:first-child").all_text_contents()
    drawn = tab.locator("[data-name=size] text").all_text_contents()
    assert len(learners) == {"speech": 3, "wide": 14}[name]
    assert set(learners) <= {label.split(" (")[0] for label in drawn}
