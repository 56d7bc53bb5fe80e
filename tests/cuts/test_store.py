import resource

import numpy as np
import pytest

from earmark.cuts.store import write_array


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
