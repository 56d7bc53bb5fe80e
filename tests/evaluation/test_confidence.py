import numpy as np
import pytest

from earmark.evaluation.confidence import UNTOUCHED, refit_notes, sample_size_note
from earmark.evaluation.metrics import regression
from earmark.evaluation.results import Results


@pytest.mark.parametrize(
    ("speakers", "noise", "verdict"),
    [(20, 0.3, "a real gain"), (20, 3, "a real loss"), (20, 1, "too close to tell"), (1, 0.3, "too few speakers")],
)
def test_a_refit_is_called_better_only_on_evidence(speakers, noise, verdict):
    truth, first, second = np.random.default_rng(0).normal(size=(3, 200))
    results, predicted = Results(), {UNTOUCHED: truth + first, "scorer": truth + noise * second}
    for name, scores in predicted.items():
        results.add(name, "mean", "test", "word", regression(truth, scores, np.arange(200) % speakers))
    results.add_gains(["scorer"], UNTOUCHED, "pcc", "untouched")
    (note,) = refit_notes(results, speakers)
    assert verdict in note
    assert f"{np.corrcoef(truth, predicted[UNTOUCHED])[0, 1]:.3f} untouched" in note
    assert bool(list(sample_size_note(speakers))) == (speakers == 1)
