import numpy as np
import pytest

from earmark.comparison.recogniser import Recognition
from earmark.comparison.settings import VoteSettings
from earmark.comparison.votes.classifier import padded
from earmark.comparison.votes.sampling import Pair, draw_pairs, is_downvoted, sample
from earmark.comparison.votes.study import RecognisedClip, detection_results, recognition_results
from earmark.corpus.utterance import Utterance
from earmark.errors import InputError


def clip(sentence, speaker, votes):
    return Utterance(f"{sentence}-{speaker}", "", f"s{speaker}", ["sentence", str(sentence)], votes=votes)


def crowd(sentences, speakers):
    votes = [(2, 1), (2, 0), (2, 0), (0, 2), (3, 0)]
    return [clip(sentence, speaker, votes[speaker % 5]) for sentence in sentences for speaker in range(speakers)]


def test_the_papers_sample_and_pairs():
    settings = VoteSettings(sentences=4, pairs=150)
    chosen, design = sample(crowd(range(6), 15) + crowd(range(6, 20), 12)[::2], settings, can_synthesise=True)
    assert (design.expert, design.with_invalidated, design.notes) == ("recorded", False, [])
    assert len(chosen) == 4 * 12
    pairs = draw_pairs(chosen, "recorded", settings)
    assert len({(learner.id, expert.id) for learner, expert in pairs}) == 150
    assert sum(is_downvoted(pair.learner) for pair in pairs) == 75
    for learner, expert in pairs:
        assert (learner.words == expert.words, learner.speaker != expert.speaker, expert.votes[1]) == (True, True, 0)


def test_too_few_pairs_get_their_counts_or_a_synthesised_expert():
    clips = crowd(range(40), 5)
    with pytest.raises(
        InputError, match=r"Of 160 validated clips, 40 have a down-vote, and 0 are of a sentence with 10"
    ):
        sample(clips, VoteSettings(expert="recorded"), can_synthesise=True)
    with pytest.raises(InputError, match="too few pairs"):
        sample(clips, VoteSettings(), can_synthesise=False)
    chosen, design = sample(clips, VoteSettings(), can_synthesise=True)
    assert (len(chosen), design.expert, design.with_invalidated, len(design.notes)) == (160, "synthesised", True, 3)


def test_splitting_by_pair_leaks_and_splitting_by_speaker_does_not():
    generator = np.random.default_rng(0)
    learners = [clip(0, speaker, (2, speaker % 2)) for speaker in range(60)]
    pairs, noise = [Pair(learner, None) for learner in learners for _ in range(5)], generator.random((60, 20))
    telling = [own * (0.2 if is_downvoted(learner) else 1) for own, learner in zip(noise, learners, strict=True)]
    scores = {"baseline": list(noise.repeat(5, axis=0)), "scorer": list(np.repeat(telling, 5, axis=0))}
    value = detection_results(pairs, scores, seed=0).frame().set_index(["model", "metric"]).value
    assert value["baseline", "accuracy"] < 0.7 < 0.95 < value["baseline", "accuracy-by-pair"]
    assert min(value["scorer", "accuracy"], value["scorer", "auc"]) > 0.95


def test_error_rates_and_padding_by_hand():
    said = {"0-0": ("the cat sat", "the cut"), "0-1": ("go", "go")}
    clips = {
        name: RecognisedClip(name, text.split(), Recognition(heard, [], [], [], []))
        for name, (text, heard) in said.items()
    }
    value = recognition_results([clip(0, 0, (2, 1)), clip(0, 1, (2, 0))], clips).frame().set_index("metric").value
    assert value[["wer", "cer", "wer-downvoted", "wer-others"]].tolist() == pytest.approx(
        [2 / 4, 5 / 13, 2 / 3, 0], abs=1e-4
    )
    assert padded([np.array([0.5]), np.zeros(3)]).tolist() == [[0.5, 1, 1], [0, 0, 0]]
