import resource

import numpy as np
import pytest
import soundfile
from lhotse import Recording, validate

from earmark.corpus.utterance import Utterance
from earmark.cuts.store import STREAMS, array_paths, cut_of, write_array


def test_a_write_with_no_room_names_the_file_and_the_cause_and_leaves_nothing(tmp_path):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, before[1]))
    try:
        with pytest.raises(OSError) as caught:
            write_array(tmp_path / "a.npy", np.zeros(100_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (caught.value.filename, caught.value.strerror) == (str(tmp_path / "a.npy"), "File too large")
    assert not list(tmp_path.iterdir())


def test_a_cut_states_the_rate_of_the_audio_that_it_loads(tmp_path):
    soundfile.write(audio := tmp_path / "a.wav", np.zeros(44_100), 44_100)
    for stream, path in zip(STREAMS, array_paths(tmp_path, "digest"), strict=True):
        write_array(path, np.zeros((50 if stream == "encoder" else 100, 3), np.float32))
    cut = cut_of(Utterance("a", str(audio), "ann", ["go"]), Recording.from_file(audio), tmp_path, "digest")
    assert cut.sampling_rate == cut.num_samples == cut.load_audio().shape[1] == 44_100
    validate(cut)
