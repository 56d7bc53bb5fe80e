import pytest

from earmark.config import changed
from earmark.errors import InputError
from earmark.stages import record
from earmark.stages.settings import Settings


def step(folder, output="same", settings=0, inputs=(), sources=()):
    """Whether there was work to do."""
    if needed := record.begin(folder, {"setting": settings}, inputs, sources):
        (folder / "result").write_text(output)
        record.finish(folder)
    return needed


def test_a_step_is_redone_only_for_a_cause(tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    first = tmp_path / "first"
    assert [step(first, sources=[corpus]) for _ in range(2)] == [True, False]
    assert step(first, settings=1, sources=[corpus])
    (corpus / "new.wav").touch()
    assert step(first, settings=1, sources=[corpus])
    (first / "result").write_text("cut")
    assert [step(first, settings=1, sources=[corpus]) for _ in range(2)] == [True, False]


def test_later_steps_follow_the_contents_of_earlier_ones(tmp_path):
    first, second, third = (tmp_path / name for name in "abc")
    assert all([step(first), step(second, inputs=[first]), step(third, inputs=[second])])
    assert step(first, settings=1)
    assert not step(second, inputs=[first])
    assert step(first, "different", settings=2)
    with pytest.raises(InputError, match=r"out of date: .*a has changed"):
        record.require({third: 3}, Settings())
    assert step(second, inputs=[first])


def test_unfinished_work_is_kept_for_the_same_settings_but_is_never_a_result(tmp_path):
    record.begin(tmp_path, {}, [])
    (tmp_path / "shard").touch()
    (tmp_path / ".partial-1-shard").touch()
    with pytest.raises(InputError, match=r"unfinished.*--stage 4"):
        record.require({tmp_path: 4}, Settings())
    assert record.begin(tmp_path, {}, [])
    assert {path.name for path in tmp_path.iterdir()} == {"shard", "step.json"}
    assert record.begin(tmp_path, {"changed": True}, [])
    assert not (tmp_path / "shard").exists()


def test_an_input_made_with_other_settings_is_refused(tmp_path):
    record.begin(tmp_path, {"encoder": Settings().encoder}, [])
    record.finish(tmp_path)
    record.require({tmp_path: 3}, changed(Settings(), {"asim": {"epochs": 1}}))
    with pytest.raises(InputError, match=r"other \[encoder\] settings"):
        record.require({tmp_path: 3}, changed(Settings(), {"encoder": {"layers": [1]}}))


def test_a_users_own_folder_is_never_emptied(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="earmark did not make"):
        step(tmp_path)
    assert (tmp_path / "thesis.tex").exists()
