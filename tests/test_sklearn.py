import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

from rulesys.sklearn import BayesNetClassifier, CharadeClassifier, MDLDiscretizer

CLASSIFIERS = [CharadeClassifier, BayesNetClassifier]


@pytest.fixture
def tokens():
    """Long and nasal is "a", long and oral is "b", short is "c"."""
    rng = np.random.default_rng(0)
    long, nasal = rng.random((2, 240)) < 0.5
    frame = pd.DataFrame(
        {
            "length (ms)": np.where(long, 150, 50) + rng.uniform(-20, 20, 240),
            "manner": pd.Categorical(np.where(nasal, "nasal", "oral")),
            "stressed": rng.random(240) < 0.5,
            "take": pd.array(rng.integers(1, 4, 240), "Int64"),
        }
    )
    frame.loc[::7, "take"] = pd.NA
    return frame, np.where(long, np.where(nasal, "a", "b"), "c")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [*CLASSIFIERS, MDLDiscretizer])
def test_estimators_pass_the_checks_of_scikit_learn(kind):
    check_estimator(kind())
    check_dataframe_column_names_consistency(kind.__name__, kind())


@pytest.mark.parametrize(
    "estimator", [CharadeClassifier(), CharadeClassifier(vote="count"), BayesNetClassifier()]
)
def test_categories_and_missing_values(estimator, tokens):
    new = pd.DataFrame(
        {
            "length (ms)": [150, 150, 50, 50],
            "manner": ["nasal", "oral", "never seen", None],
            "stressed": [True, False, None, True],
            "take": [1.0, np.nan, 2.0, 3.0],
        }
    )
    assert estimator.fit(*tokens).predict(new).tolist() == ["a", "b", "c", "c"]
    assert estimator.is_categorical_.tolist() == [False, True, True, False]


def test_models_speak_of_the_columns_by_name(tokens):
    rules = CharadeClassifier().fit(*tokens).rules_
    assert "`length (ms)`" in rules
    assert "manner" in rules
    assert {"length (ms)", "manner"} <= set(BayesNetClassifier().fit(*tokens).parents_)


def test_a_whole_number_is_one_category_however_pandas_holds_it():
    tones = pd.DataFrame({"tone": pd.Categorical([1, 2, 3] * 10)})
    fitted = BayesNetClassifier().fit(tones, ["x", "y", "x"] * 10)
    assert fitted.predict(pd.DataFrame({"tone": [2.0, 3.0, np.nan]})).tolist() == ["y", "x", "x"]


def test_where_no_rule_fires_the_shares_are_those_of_training():
    fitted = CharadeClassifier(vote="count").fit([["p"]] * 2 + [["q"]] * 6, [0] * 2 + [1] * 6)
    assert fitted.predict_proba([[None], ["p"]]) == pytest.approx(
        np.array([[0.25, 0.75], [1, 0]]), abs=1e-6
    )


def test_discretizer_cuts_between_the_classes():
    frame = pd.DataFrame({"x": [*range(10), *range(20, 30)], "noise": [0, 1] * 10})
    cutter = MDLDiscretizer().set_output(transform="pandas").fit(frame, [0] * 10 + [1] * 10)
    assert cutter.cuts_ == {"x": (10.0,), "noise": ()}
    coded = cutter.transform(pd.DataFrame({"x": [10, 11, np.nan], "noise": [0, 1, 1]}))
    pd.testing.assert_frame_equal(coded, pd.DataFrame({"x": [0, 1, np.nan], "noise": [0.0] * 3}))


def test_grid_search_over_a_pipeline_finds_that_a_parity_needs_arcs():
    rng = np.random.default_rng(0)
    bits = rng.random((200, 2)) < 0.5
    frame = pd.DataFrame(np.where(bits, "on", "off"), columns=["p", "q"])
    network = BayesNetClassifier(nodes="discrete", bins=2)
    pipeline = make_pipeline(MDLDiscretizer().set_output(transform="pandas"), network)
    grid = {"bayesnetclassifier__structure": ["naive", "tan-cmi"]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(frame, bits[:, 0] ^ bits[:, 1])
    assert search.best_params_ == {"bayesnetclassifier__structure": "tan-cmi"}
    assert search.best_score_ == 1


def test_grid_search_takes_numpy_numbers(tokens):
    grid = {"max_length": np.arange(1, 3), "random_state": np.arange(1)}
    search = GridSearchCV(CharadeClassifier(vote="count"), grid, cv=2, error_score="raise")
    assert search.fit(*tokens).best_params_["max_length"] == 2


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (CharadeClassifier(vote="weigted"), 'Did you mean "weighted"'),
        (CharadeClassifier(max_rules=0), "max_rules"),
        (BayesNetClassifier(structure="tree"), "structure"),
    ],
)
def test_a_bad_parameter_is_a_value_error(estimator, message, tokens):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*tokens)


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_weights_move_the_probabilities(kind):
    X, y = [["p"]] * 400 + [["q"]] * 400, np.repeat([0, 1, 0, 1], [300, 100, 100, 300])
    for fitted in (
        kind(class_weight={1: 3}).fit(X, y),
        kind().fit(X, y, sample_weight=np.where(y, 0.9, 0.3)),
        kind().fit(X, y, sample_weight=np.where(y, 3, 1)),
    ):
        assert fitted.predict_proba([["p"], ["q"]])[:, 1] == pytest.approx([0.5, 0.9], abs=0.03)


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_importances_go_to_the_cues(kind, tokens):
    importances = kind().fit(*tokens).feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert importances[:2].min() > 0.1 > importances[2:].max()


def test_the_rules_as_a_frame_give_the_scores(tokens):
    fitted = CharadeClassifier().fit(*tokens)
    frame = fitted.rule_frame_
    assert list(frame) == ["class", "conditions", "weight", "correct", "covered"]
    starts = frame[frame.conditions == "true"].set_index("class").weight.reindex(list("abc"))
    odds = np.exp(starts.fillna(0).to_numpy())
    blank = pd.DataFrame({name: [None] for name in tokens[0]}).assign(take=1)
    assert fitted.predict_proba(blank)[0] == pytest.approx(odds / odds.sum(), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "value"), [("manner", 1), ("length (ms)", "150"), ("stressed", 1)]
)
def test_a_column_may_not_change_its_type(tokens, name, value):
    with pytest.raises(ValueError, match=r"in fit, and now holds"):
        BayesNetClassifier().fit(*tokens).predict(tokens[0].assign(**{name: value}))


@pytest.mark.parametrize("cell", [float, str])
def test_a_stray_word_among_numbers_is_refused(cell):
    frame = pd.DataFrame({"F1": [*map(cell, range(300, 319)), "unclear"]})
    with pytest.raises(ValueError, match='"unclear" is not a number'):
        CharadeClassifier().fit(frame, [0, 1] * 10)


def test_a_numpy_seed_equals_a_python_one():
    one, same, other = (
        CharadeClassifier(blur=0.5, max_rules=5, random_state=seed)
        .fit(*load_iris(return_X_y=True))
        .rules_
        for seed in (3, np.int64(3), 4)
    )
    assert one == same != other


def test_infinity_is_refused():
    with pytest.raises(ValueError, match="infinity"):
        CharadeClassifier().fit([[0.0], [np.inf]], [0, 1])


def write_iris(folder, learner):
    frame = load_iris(as_frame=True).frame
    frame["half"] = np.arange(150) % 2
    frame.to_csv(folder / "iris.csv", index=False)
    sets = "\n".join(f"    x{at} = `{name}`" for at, name in enumerate(frame.columns[:4]))
    (folder / "iris.yaml").write_text(
        "data: {table: iris.csv, target: target}\n"
        f"descriptors:\n  sizes: |\n{sets}\n"
        f"learners:\n  peer: {learner}\n"
        "evaluation: {split: {by: half, folds: 2}}\n"
    )
    return frame


def test_a_baseline_in_a_spec_scores_as_in_scikit_learn_and_is_not_saved(cli, tmp_path):
    frame = write_iris(
        tmp_path, "{type: sklearn, name: KNeighborsClassifier, options: {n_neighbors: 3}}"
    )
    ran = cli("learn", "iris.yaml", "--json")
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(3))
    folds = cross_val_score(peer, frame.iloc[:, :4], frame.target, cv=PredefinedSplit(frame.half))
    assert json.loads(ran.out)["results"][0]["accuracy"] == pytest.approx(folds.mean())
    assert not (tmp_path / "runs/iris/peer.json").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("name: RandomForest", 'Did you mean "RandomForestClassifier"'),
        ("name: sklearn.svm.SVC", 'scikit-learn has no "sklearn.svm.SVC"'),
        ("name: SVC, options: {trees: 3}", "trees"),
        ("name: SVC, options: {C: -1}", "'C' parameter"),
    ],
)
def test_a_bad_baseline_is_refused(settings, message, cli, tmp_path):
    write_iris(tmp_path, f"{{type: sklearn, {settings}}}")
    ran = cli("learn", "iris.yaml")
    assert ran.status == 2
    assert message in ran.err
