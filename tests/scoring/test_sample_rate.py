from contextlib import nullcontext

import pytest

from earmark import InputError
from earmark.scoring.results import Assessment, PhoneResult, WordResult
from earmark.scoring.sample_rate import refuse_another_rate


def reading_of_go(verdict, seconds):
    phones = [PhoneResult(phone=p, start=k * seconds / 2, end=(k + 1) * seconds / 2) for k, p in enumerate(["G", "OW"])]
    word = WordResult(word="go", start=0, end=seconds, verdict=verdict, phones=phones)
    return Assessment(id="", text="go", status="ok", words=[word])


@pytest.mark.parametrize(("seconds", "outcome"), [(0.27, nullcontext()), (0.9, pytest.raises(InputError))])
def test_a_wrong_word_is_blamed_on_the_rate_only_if_it_is_then_right_at_a_human_pace(seconds, outcome):
    with outcome:
        refuse_another_rate(reading_of_go("mispronounced", seconds), lambda _: reading_of_go("correct", seconds / 3))
