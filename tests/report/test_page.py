import base64
import html
import io
import json
import os
import re

import numpy as np
import pytest
import soundfile
from PIL import Image
from saved_runs import AWKWARD, RULES, run, table_rows, table_spec, write_rows

import rulesys
from rulesys.examples.columns import Column
from rulesys.examples.rules import Condition, Rule
from rulesys.examples.table import TrainingSet
from rulesys.experiment.comparison import compare
from rulesys.experiment.preparation import prepare
from rulesys.experiment.run_folder import save_run
from rulesys.report import page as pages
from rulesys.report.page import page
from rulesys.report.page.chapters import parts_of
from rulesys.report.page.excerpts import excerpt
from rulesys.report.page.figures import regions
from rulesys.report.page.gallery import Gallery
from rulesys.report.page.pairs import Pair, main_pair
from rulesys.report.page.refits import refits_of
from rulesys.spec.loader import load_spec


@pytest.fixture(scope="module")
def written(awkward_run):
    return page([awkward_run.report], awkward_run)


def gallery_in(text):
    return json.loads(re.search(r'id="gallery"[^>]*>(.*?)</script>', text)[1])


def tables_in(text):
    """Each table's rows of text, by name."""
    found = re.findall(r'class="table" data-name="([^"]*)">(.*?)</table>', text, re.DOTALL)
    return {
        html.unescape(name): [
            [
                html.unescape(re.sub("<.*?>", "", c))
                for c in re.findall("<t[dh].*?>(.*?)</t[dh]>", r)
            ]
            for r in re.findall("<tr.*?>(.*?)</tr>", table)
        ]
        for name, table in found
    }


def decoded(address):
    return io.BytesIO(base64.b64decode(address.split(",")[1]))


def test_the_page_links_to_nothing_outside_itself(written):
    links = [
        "".join(link) for link in re.findall(r'(?:href|src)="([^"]*)"|url\(([^)]*)\)', written)
    ]
    assert links and all(link.startswith(("#", "data:")) for link in links)
    assert {link[1:] for link in links if link[0] == "#"} <= set(re.findall(' id="(.*?)"', written))
    assert '<b>"x"' not in written and "<i>" not in written and "<u>" not in written
    assert written.count("</script>") == 2


def test_it_names_its_corpus_but_not_where_that_lies(written, speech):
    assert f"{speech.name}: 96 segments" in written and str(speech.parent) not in written


def test_a_note_loses_the_path_that_it_gives():
    spec = {
        "data": {"synthetic": 2, "classes": ["s", "sh"]},
        "descriptors": {"cues": "length = duration"},
        "learners": {"nearest": {"type": "neighbours"}},
    }
    outcome = run(spec)
    cache, text = os.environ["RULESYS_CACHE"], page([outcome.report], outcome)
    assert cache in outcome.report.notes[0]
    assert "The speech is synthetic" in text and cache not in text


def test_sound_goes_in_only_with_clips(written, cli, speech, tmp_path):
    assert "data:audio" not in written and "people's voices" not in written
    spec = {
        "data": {"root": str(speech), "classes": ["s", "sh"]},
        "descriptors": {"cues": "centre = moments().centre"},
        "learners": {"rules": RULES},
    }
    (tmp_path / "s.yaml").write_text(json.dumps(spec))
    refused = cli("learn", "s.yaml", "--clips")
    assert refused.status == 2 and "--html" in refused.err
    assert "voices" in cli("learn", "s.yaml", "--html", "loud.html", "--clips", "--jobs", 1).err
    finished = rulesys.learn(spec, jobs=1)
    finished.save_html("quiet.html")
    finished.save_html("asked.html", clips=True)
    for name, sound in (("loud", True), ("quiet", False), ("asked", True)):
        text = (tmp_path / f"{name}.html").read_text("utf-8")
        assert ("data:audio" in text, "people's voices" in text) == (sound, sound)


def test_names_are_explained_and_training_figures_are_marked(written, awkward_run):
    tables = tables_in(written)
    assert dict(tables["descriptors"])["<i>$F_2$"] == "The second formant. Unit: Hz."
    assert "Hertz" in dict(tables["units"])["Hz"]
    assert "at most 2 descriptors" in dict(tables["learners"])["few"]
    for name in ("scores", "rules of rules", "shuffles"):
        assert all(f"<dfn>{heading}</dfn>" in written for heading in tables[name][0])
    (part,) = parts_of([awkward_run.report], Gallery(awkward_run, False))
    marked = {section.title: section.basis for section in part.chapters[0].sections}
    assert {marked[title] for title in ("Rules", "Main cues", "Networks")} == {"training"}
    assert {marked[title] for title in ("Scores", "Confusions")} == {"held out"}


def test_saved_runs_keep_their_corpus_cues_and_meanings(awkward_run, speech, tmp_path):
    save_run(awkward_run, tmp_path / "one")
    text = page(compare([tmp_path / "one"]))
    (few,) = (result for result in awkward_run.report.results if result.learner == "few")
    tables = tables_in(text)
    assert f"{speech.name}: " in text and "data-group=" not in text
    assert [row[1] for row in tables["cues of one/few"][1:]] == [cue.name for cue in few.cues] != []
    scores = [[str(n), f"{100 * score:.1f}"] for n, score in few.score_by_cues.items()]
    assert tables["score by cues"][1:] == scores
    assert "The second formant." in [row[-1] for row in tables["cues of one/rules"]]


def test_a_cell_lists_examples_that_fell_in_it_and_a_rule_those_that_meet_it(table_run):
    outcome = table_run.outcome
    groups = gallery_in(page([outcome.report], outcome))["groups"]
    held = {
        name: column.texts() for name, column in outcome.predictions().items() if column.symbols
    }
    place = {row: at for at, row in enumerate(outcome.scorers["all"].tested)}
    cells = [group for group in groups if "judged by “careful”" in group["note"]]
    assert any(group["title"].endswith("rejected") for group in cells)
    for group in cells:
        ((true, chosen),) = {
            (held["class"][place[row]], held["careful"][place[row]]) for row, *_ in group["members"]
        }
        endings = {true: ", rightly found", None: ", rejected"}
        assert group["title"] == true + endings.get(chosen, f" taken for {chosen}")
    rows = table_rows()
    simple = [(g, m) for g in groups if (m := re.fullmatch(r"(.*) if x (>|<=) (\S+)", g["title"]))]
    assert simple
    for group, (conclusion, side, cut) in ((g, m.groups()) for g, m in simple):
        assert group["members"]
        for row, verdict, _ in group["members"]:
            assert (rows[row]["x"] > float(cut)) == (side == ">")
            assert verdict.startswith("Example") == (rows[row]["kind"] in conclusion.split(", "))


def test_every_form_of_condition_is_shown_as_it_is_written(table_file, tmp_path):
    premises = ["missing(`top-left`) and 1 < x <= 3", 'hue in ["red", "[dim]"]', "not missing(x)"]
    rules = [f'if {premise} then "[i]" "a:b:c"' for premise in premises]
    (tmp_path / "mine.rules").write_text("\n".join(rules))
    learners = {"mine": {"type": "rules", "file": str(tmp_path / "mine.rules")}}
    outcome = run(table_spec(table_file, learners))
    text = page([outcome.report], outcome)
    _, *rows = tables_in(text)["rules of mine"]
    assert {(row[0], row[2]) for row in rows} == {("[i], a:b:c", each) for each in premises}
    assert set(re.findall("<abbr.*?>(.*?)</abbr>", text)) == {"`top-left`", "x", "hue"}
    assert text.count('data-class=" 2 3"') == 3


def test_rules_show_how_often_they_recur_and_what_fewer_would_score(written, awkward_run):
    (result,) = (each for each in awkward_run.report.results if each.learner == "rules")
    tables = tables_in(written)
    folds = [int(row[-1]) for row in tables["rules of rules"][1:] if row[-1]]
    assert sorted(folds) == sorted(result.recurrence.values()) != []
    assert tables["score by rules of rules"][1] == [
        "1 rule",
        f"{100 * result.score_by_rules[1]:.1f}",
    ]


def test_an_untested_class_is_blank(tmp_path):
    rows = table_rows()
    rows[0]["kind"] = rows[3]["kind"] = "rare"
    spec = table_spec(write_rows(tmp_path / "t.csv", rows), {"rules": RULES})
    spec["evaluation"] = {"split": {"test": 'dialect = "south"'}}
    matrix = tables_in(page([run(spec).report]))["confusions of rules"]
    assert {row[0]: set(row[1:]) == {""} for row in matrix[1:]} == {
        name: name == "rare" for name in (*AWKWARD, "rare")
    }


def test_many_classes_have_their_worst_confusions_listed(segment_run):
    report = segment_run.outcome.report
    classes, result = list(report.classes), max(report.results, key=lambda r: r.substitution)
    _, *rows = tables_in(page([report]))[f"worst confusions of {result.learner}"]
    errors = result.confusion[:, :-1] * (1 - np.eye(len(classes), dtype=int))
    counts = [errors[classes.index(true), classes.index(taken)] for true, taken, *_ in rows]
    assert [int(row[2]) for row in rows] == counts == sorted(errors.flat)[::-1][: len(rows)]


@pytest.mark.parametrize("seconds", [0.9, 70])
def test_an_excerpt_shows_the_whole_segment_and_sounds_like_the_recording(tmp_path, seconds):
    time = np.arange(int(8000 * (seconds + 2))) / 8000
    tone = 0.3 * np.sin(2 * np.pi * 1000 * time) * (time > 1) * (time < 1 + seconds)
    soundfile.write(tmp_path / "a.wav", tone, 8000)
    (tmp_path / "a.txt").write_text(f"0\t1\tquiet\n1\t{1 + seconds}\ttone\n")
    spec = {
        "data": {"root": str(tmp_path), "rate": "8 kHz", "labels": {"extension": "txt"}},
        "descriptors": {"cues": "level = energy()"},
    }
    shown = excerpt(prepare(load_spec(spec)).dataset, 1, with_clip=True)
    assert shown.segment == (1, 1 + seconds)
    assert shown.extent == pytest.approx((0.85, 1.15 + seconds))
    assert [label for *_, label in shown.labels] == ["quiet", "tone"]
    greys = np.array(Image.open(decoded(shown.picture)))
    darkest = greys[::-1].mean(axis=1).argmin() / len(greys) * shown.top
    assert darkest == pytest.approx(1000, abs=100) and greys[:, 0].min() > 200
    clip, rate = soundfile.read(decoded(shown.clip))
    assert len(clip) / rate == pytest.approx(min(6, seconds + 0.3), abs=0.001)
    first = int(np.round(shown.heard[0] * rate))
    assert clip[50:-50] == pytest.approx(tone[first : first + len(clip)][50:-50], abs=1e-4)


def test_examples_are_cut_to_the_size_limit_and_keep_their_places(
    awkward_run, written, monkeypatch
):
    monkeypatch.setattr(pages, "MOST_BYTES", len(written))
    text = page([awkward_run.report], awkward_run, clips=True)
    examples = gallery_in(text)["examples"]
    assert len(text.encode()) <= len(written)
    assert examples.keys() == gallery_in(written)["examples"].keys()
    assert 0 < sum("excerpt" in each for each in examples.values()) < len(examples)


@pytest.mark.parametrize("kind", ["segment", "frame"])
def test_every_kind_of_learner_has_a_spectrogram_behind_each_count(kind, request):
    outcome = request.getfixturevalue(f"{kind}_run").outcome
    gallery = gallery_in(page([outcome.report], outcome))
    cells = [group for group in gallery["groups"] if "judged by" in group["note"]]
    assert len(cells) == sum(np.count_nonzero(r.confusion) for r in outcome.report.results)
    for group in cells:
        shown = gallery["examples"][str(group["members"][0][0])]["excerpt"]
        assert shown["segment"][0] <= shown["time"] <= shown["segment"][1]


def test_vowels_are_drawn_on_f2_and_f1(segment_run):
    (refit,) = (each for each in refits_of(segment_run.outcome, "all") if each.name == "gauss")
    assert main_pair(refit) == Pair(("F2", "F1"), formant_chart=True)


def test_a_region_has_a_line_for_each_cut_and_none_for_an_open_side():
    columns = {"F2": Column(np.array([900.0, 2300])), "F1": Column(np.array([300.0, 800]))}
    cuts = (Condition("F2", ">", 2000), Condition("F1", "<=", 400))
    plane = regions.Plane.of(TrainingSet.of(columns, [0, 1], "ab"), ("F2", "F1"), True, cuts)
    (axes,) = regions.one_class.__wrapped__(plane, 0, Rule(cuts, "a")).axes
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    assert left > 2300 > 900 > right and bottom > 800 > 300 > top
    _, *lines = axes.collections
    assert [line.get_segments()[0].tolist() for line in lines] == [
        [[2000, top], [2000, 400]],
        [[2000, 400], [left, 400]],
    ]


def test_the_page_grows_no_faster_than_the_columns(tmp_path):
    sizes, rng = {}, np.random.default_rng(0)
    for count in (50, 150):
        rows = [
            {f"c{n}": round(rng.normal(at % 2), 2) for n in range(count)} | {"kind": "ab"[at % 2]}
            for at in range(40)
        ]
        spec = {
            "data": {"table": str(write_rows(tmp_path / f"{count}.csv", rows)), "target": "kind"},
            "learners": {"full": {"type": "bayes", "structure": "full", "nodes": "gaussian"}},
            "evaluation": {"split": {"folds": 2}},
        }
        outcome = run(spec)
        text = page([outcome.report], outcome)
        assert len(tables_in(text)["network of full"]) == count + 1
        sizes[count] = len(text)
    assert sizes[150] - sizes[50] < 400 * (150 - 50)
