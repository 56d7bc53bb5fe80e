import pytest

from earmark.asim.variants import runs
from earmark.errors import InputError
from earmark.stages.settings import Settings, read_settings


def test_a_nested_change_keeps_that_sections_other_defaults(tmp_path):
    (tmp_path / "a.conf").write_text("[posteriors.fbank]\nfolds = 2\n")
    fbank = read_settings(tmp_path / "a.conf").posteriors.fbank
    assert (fbank.folds, fbank.hidden) == (2, Settings().posteriors.fbank.hidden)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[asim]\nepoch = 3", r"asim\.epoch is not a setting.*epochs"),
        ("[asim]\nepochs = 0", r"asim\.epochs: Expected `int` >= 1"),
        ('[asim]\noutput = "E4"', r"asim\.output"),
        ("--epochs=3 --fast", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(text, message, tmp_path):
    (tmp_path / "a.conf").write_text(text)
    with pytest.raises(InputError, match=rf"a\.conf: {message}"):
        read_settings(tmp_path / "a.conf")


def test_the_recipes_configs_are_valid(root):
    configs = list(root.glob("egs/*/conf/*.conf"))
    assert configs
    for config in configs:
        runs(read_settings(config))
