import pytest

from earmark.asim.factors import check_factors, classes_of, one_hot
from earmark.asim.variants import VARIANTS, runs, sweep
from earmark.config import changed
from earmark.corpus.utterance import Utterance
from earmark.errors import InputError
from earmark.stages.settings import Settings, read_settings


def configured(models, **variants):
    return {run.folder: run for run in runs(changed(Settings(), {"train": {"models": models}, "variants": variants}))}


def test_lists_are_swept_and_seeds_are_runs_of_one_model():
    found = configured(["deep"], deep={"base": "iasimc", "beta": [1e-6, 0.1], "ffn_layers": [3], "seeds": 2})
    assert list(found) == [f"deep-beta{b}-ffn-layers3{seed}" for b in ("1e-06", "0.1") for seed in ("", "-seed2")]
    last = found["deep-beta0.1-ffn-layers3-seed2"]
    assert (last.model, last.asim.seed, last.asim.beta, last.asim.alpha) == ("deep-beta0.1-ffn-layers3", 1, 0.1, 1e-3)


def test_more_seeds_leave_the_first_run_and_other_variants_as_they_were():
    before, after = configured(["asim3n", "iasim"]), configured(["asim3n", "iasim"], asim3n={"seeds": 3})
    assert len(after) == 4
    assert before.items() <= after.items()


@pytest.mark.parametrize("recipe", ["demo", "speechocean762"])
def test_all_conf_trains_every_small_variant_that_needs_no_second_corpus(root, recipe):
    trained = {run.model for run in runs(read_settings(root / "egs" / recipe / "conf/all.conf"))}
    assert trained == {"scorer", *VARIANTS} - {"asim3n-native", "asim3n-full"}


def test_the_full_size_variant_is_that_of_thesis_conf(root):
    thesis = read_settings(root / "egs/speechocean762/conf/thesis.conf")
    assert sweep("asim3n-full", Settings())["asim3n-full"] == sweep("asim3n", thesis)["asim3n"]


@pytest.mark.parametrize(
    ("models", "variants", "message"),
    [
        (["asim9"], {}, "'asim9' is not a model.*asim3n"),
        ([], {"deep": {"depth": 8}}, r"variants\.deep\.depth is not a setting.*lstm_layers"),
        ([], {"x": {"base": "asim9"}}, r"variants\.x\.base: 'asim9' is not a model"),
        ([], {"x": {"base": "y"}, "y": {"base": "x"}}, "leads back to itself"),
        ([], {"x": {"base": "asim-e3", "alpha": 0.1}}, r"variants\.x: alpha, beta and centred need a bias network"),
        ([], {"x": {"base": "base-m", "gamma": 0.1}}, "gamma needs an encoder that all assessors share"),
        (["asim3n-native"], {}, r"asim3n-native is pre-trained.*\[native\]"),
        (["dasim", "dasim"], {}, "names a model twice"),
    ],
)
def test_mistakes_are_refused(models, variants, message):
    with pytest.raises(InputError, match=message):
        configured(models, **variants)


def test_factors_are_joint_and_an_unseen_class_is_all_zeros():
    people = [
        Utterance("u", "", "s", [], metadata={"age": age, "gender": sex}) for age, sex in ("9f", "9m", "8f", "8m")
    ]
    classes = classes_of(people[:3], ["age", "gender"])
    assert one_hot(people, ["age", "gender"], classes).tolist() == [[0, 1, 0], [0, 0, 1], [1, 0, 0], [0, 0, 0]]
    with pytest.raises(InputError, match=r"'l1' is not a speaker factor\. The valid names are age, gender"):
        check_factors({"mine": ["age", "l1"]}, people)
