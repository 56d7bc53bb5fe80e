from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import ARPABET, without_stress
from earmark.corpus.text import pronounce
from earmark.service.wording import drills


def test_each_sound_has_three_sentences_that_hold_it_three_times():
    sentences = {phone: drill["sentences"] for phone, drill in drills().items()}
    assert {phone: len(set(own)) for phone, own in sentences.items()} == dict.fromkeys(ARPABET, 3)
    for phone, own in sentences.items():
        for sentence in own:
            for accent in ("us", "uk"):
                words = pronounce(sentence, Lexicon.english(), accent)
                assert sum(without_stress(word.variants[0]).count(phone) for word in words) >= 3, (sentence, accent)
                assert not any(word.guessed for word in words)
