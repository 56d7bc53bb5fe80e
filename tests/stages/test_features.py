"""What stage 3 computes again when the corpus changes. The encoder is a stand-in that counts its recordings."""

from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from earmark.config import changed
from earmark.corpus.utterance import Rating, Utterance
from earmark.cuts import store
from earmark.stages import features, manifests
from earmark.stages.job import Job
from earmark.stages.settings import Settings

JOB = Job(changed(Settings(), {"encoder": {"layers": [1], "components": 2}}))


@pytest.fixture
def stage_three(tmp_path, monkeypatch):
    """Runs it on {id: (split, the audio's seed)}, and gives how many recordings it computed, and each one's PLP."""

    def pieces(samples):
        yield samples.reshape(1, -1, 320)[..., :4]

    def counted(*arguments, compute=features.compute_features):
        computed.append(arguments)
        return compute(*arguments)

    def run(rows, text="go", mark=1):
        utterances, data, out = [], tmp_path / "data", tmp_path / "features"
        for name, (split, seed) in rows.items():
            soundfile.write(audio := tmp_path / f"{name}.wav", np.random.default_rng(seed).normal(0, 0.1, 6400), 16_000)
            ratings = {"ben": Rating(sentence={"total": mark})}
            utterances.append(Utterance(name, str(audio), name, [text], split, ratings=ratings))
        manifests.write(JOB, utterances, tmp_path, data)
        computed.clear()
        for function in (features.fit_projection, features.extract, features.collect):
            function(JOB, data, out)
        cuts = [cut for split in ("train", "dev", "test") for cut in store.read_cuts(out, split)]
        assert {cut.supervisions[0].text for cut in cuts} == {text}
        assert len(list(out.glob("arrays/*/*"))) == 3 * len({seed for _, seed in rows.values()})
        return len(computed), {cut.id: store.load(cut, "plp").tolist() for cut in cuts}

    computed = []
    monkeypatch.setattr(
        features, "frozen_encoder", lambda own: SimpleNamespace(signature="", settings=own, pieces=pieces)
    )
    monkeypatch.setattr(features, "compute_features", counted)
    return run


ROWS = {"b": ("train", 1), "c": ("train", 2), "d": ("train", 3), "e": ("dev", 4), "f": ("test", 5)}


def test_only_new_audio_is_computed(stage_three):
    count, first = stage_three(ROWS)
    assert count == 5
    assert stage_three(ROWS, text="so", mark=2) == (0, first)
    count, second = stage_three(ROWS | {"a": ("train", 6), "c": ("train", 7), "copy": ("train", 1)})
    assert count == 2
    assert {name for name in first if second[name] != first[name]} == {"c"}
    assert second["copy"] == first["b"]


@pytest.mark.parametrize("change", [{"b": ("test", 1)}, {"b": ("train", 8), "c": ("train", 9)}])
def test_the_projection_is_fitted_again_if_its_audio_is_tested_on_or_mostly_gone(change, stage_three):
    stage_three(ROWS)
    assert stage_three(ROWS | change)[0] == 5
