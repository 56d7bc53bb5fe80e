import numpy as np
import pytest

from earmark.alignment.aligner import Aligner
from earmark.alignment.posteriors import Posteriors
from earmark.corpus.phones import PhoneSet
from earmark.training.hybrid import Example

PHONES = PhoneSet(["IH", "N", "S", "TH"])


@pytest.mark.parametrize(("is_vouched_for", "learnt"), [(True, {"TH", "IH", "N"}), (False, {"IH", "N"})])
def test_sin_for_thin_teaches_no_th_unless_someone_vouches_for_it(is_vouched_for, learnt):
    said = np.repeat([3 * phone + state for phone in PHONES.numbers(["S", "IH", "N"]) for state in range(3)], 2)
    probabilities = np.eye(3 * len(PHONES), dtype=np.float32)[said] + 1e-3
    posteriors = Posteriors(np.log(probabilities / probabilities.sum(axis=1, keepdims=True)), np.zeros(15, np.float32))
    aligner = Aligner([[["TH", "IH", "N"]]], PHONES)
    example = Example(np.zeros((len(said), 1)), aligner, *aligner(posteriors.log_likelihoods), None, is_vouched_for)
    targets = example.realigned(posteriors).targets()
    assert {PHONES.names[phone] for phone in targets[targets >= 3] // 3} == learnt
