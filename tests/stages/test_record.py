import json
import shutil

import pytest

from earmark.config import changed
from earmark.errors import InputError
from earmark.stages import record
from earmark.stages.prerequisites import Prerequisites
from earmark.stages.settings import Settings


def step(folder, output="same", seed=0, inputs=(), recordings=(), **how):
    """Whether there was work to do."""
    if needed := record.begin(folder, {"corpus": {"seed": seed} if seed else {}}, inputs, **how):
        record.watch(folder, map(str, recordings))
        (folder / "result").write_text(output)
        record.finish(folder)
    return needed


def require(folder, **changes):
    Prerequisites(changed(Settings(), changes)).require(folder, 4)


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/ratings.csv").write_text("2")
    return tmp_path / "corpus"


def test_a_step_is_redone_only_for_a_cause(corpus, tmp_path):
    first = tmp_path / "first"
    assert [step(first, sources=[corpus]) for _ in range(2)] == [True, False]
    assert step(first, seed=1, sources=[corpus])
    (corpus / "new.wav").touch()
    assert step(first, seed=1, sources=[corpus])
    (first / "result").write_text("cut")
    assert [step(first, seed=1, sources=[corpus]) for _ in range(2)] == [True, False]


def test_later_steps_follow_the_contents_of_earlier_ones(tmp_path):
    first, second, third = (tmp_path / name for name in "abc")
    assert all([step(first), step(second, inputs=[first]), step(third, inputs=[second])])
    assert step(first, seed=1)
    assert not step(second, inputs=[first])
    assert step(first, "different")
    with pytest.raises(InputError, match=r"out of date: .*a has changed"):
        require(third)
    assert step(second, inputs=[first])


@pytest.mark.parametrize(
    ("edited", "named"), [("corpus/ratings.csv", "corpus"), ("far.wav", "far.wav"), ("late.wav", "late.wav")]
)
def test_an_edit_is_noticed_from_any_later_stage(edited, named, corpus, tmp_path):
    (tmp_path / "far.wav").write_text("2")
    how = {"sources": [corpus], "recordings": [tmp_path / "far.wav", tmp_path / "late.wav"]}
    assert step(tmp_path / "a", **how) and step(tmp_path / "b", inputs=[tmp_path / "a"])
    require(tmp_path / "b")
    (tmp_path / edited).write_text("10")
    with pytest.raises(InputError, match=f"out of date: .*/{named} has changed"):
        require(tmp_path / "b")
    assert [step(tmp_path / "a", **how) for _ in range(2)] == [True, False]
    require(tmp_path / "b")


def test_later_stages_go_on_without_a_corpus_that_was_put_away(corpus, tmp_path):
    step(tmp_path / "a", sources=[corpus], recordings=[corpus / "ratings.csv"])
    shutil.rmtree(corpus)
    require(tmp_path / "a")


def test_a_step_follows_its_own_code_and_not_the_rest_of_the_package(tmp_path, monkeypatch):
    how = {"functions": ["gop.compute"]}
    assert step(tmp_path, **how)
    monkeypatch.setattr(record, "package_stamp", lambda: "some file was edited")
    assert not step(tmp_path, **how)
    monkeypatch.setattr(record, "code_digest", lambda _: "and it was one of this step's")
    with pytest.raises(InputError, match=r"the code that made .* has changed"):
        require(tmp_path)
    assert step(tmp_path, **how)


def test_an_incremental_step_keeps_its_sound_files_until_its_settings_change(tmp_path):
    first, second = tmp_path / "a", tmp_path / "b"
    step(first)
    record.begin(second, {}, [first], incremental=True)
    for name in ("sound", "truncated"):
        (second / name).write_text("frames")
    record.finish(second)
    (second / "truncated").write_text("fra")
    step(first, "different", seed=1)
    assert record.begin(second, {}, [first], incremental=True)
    assert {path.name for path in second.iterdir()} == {"sound", "step.json"}
    assert record.begin(second, {"changed": True}, [first], incremental=True)
    assert not (second / "sound").exists()


def test_unfinished_work_is_kept_for_the_same_settings_but_is_never_a_result(tmp_path):
    record.begin(tmp_path, {}, [])
    (tmp_path / "shard").touch()
    (tmp_path / ".partial-1-shard").touch()
    with pytest.raises(InputError, match=r"unfinished.*--stage 4"):
        require(tmp_path)
    assert record.begin(tmp_path, {}, [])
    assert {path.name for path in tmp_path.iterdir()} == {"shard", "step.json"}
    assert record.begin(tmp_path, {"changed": True}, [])
    assert not (tmp_path / "shard").exists()


@pytest.mark.parametrize(("section", "change"), [("encoder", {"layers": [1]}), ("validation", {"seed": 1})])
def test_an_input_made_with_other_settings_is_refused(section, change, tmp_path):
    record.begin(tmp_path, {section: getattr(Settings(), section)}, [])
    record.finish(tmp_path)
    require(tmp_path, asim={"epochs": 1})
    with pytest.raises(InputError, match=rf"other \[{section}\] settings"):
        require(tmp_path, **{section: change})


def test_a_corpus_fetched_under_format_1_is_not_fetched_again(tmp_path):
    fields = {"format": 1, "settings": {"corpus": {}}, "inputs": {}, "sources": [], "files": {}, "digest": "0"}
    (tmp_path / "step.json").write_text(json.dumps(fields))
    assert not step(tmp_path)
    require(tmp_path)


def test_a_users_own_folder_is_never_emptied(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="earmark did not make"):
        step(tmp_path)
    assert (tmp_path / "thesis.tex").exists()
