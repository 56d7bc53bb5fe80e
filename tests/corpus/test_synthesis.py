import numpy as np
import pytest

from earmark.corpus.synthesis import Voice, to_ipa
from earmark.errors import InputError


def test_ipa_marks_stress_at_the_vowel():
    assert to_ipa([["DH", "AH0"], ["JH", "AH1", "JH"], ["TH", "IY2", "F"]]) == "ðə dʒˈʌdʒ θˌiːf"
    with pytest.raises(InputError, match="'QQ'"):
        to_ipa([["QQ"]])


def test_rate_sets_the_length_and_pitch_leaves_it():
    voice, words = Voice("en_US-john-medium"), [["SH", "IY1"], ["S", "IY1", "Z"], ["M", "IY1"]]
    plain = voice.say(words)
    assert plain.dtype == np.float32
    assert len(voice.say(words, rate=0.6)) > 1.25 * len(plain)
    assert len(voice.say(words, pitch=1.2)) == pytest.approx(len(plain), rel=0.12)
