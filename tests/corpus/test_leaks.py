import pytest

from earmark.corpus import leaks
from earmark.corpus.settings import ValidationSettings
from earmark.corpus.split import complete_splits, split_named_in
from earmark.corpus.utterance import Utterance

NAMES = {
    "train": "train TRAIN_960 training train_nodev train_no_dev tr_no_dev valid_train cv-en_supervisions_train.jsonl",
    "dev": "dev dev-clean valid Validation val train_dev train_cv test_dev93",
    "test": "test testing eval eval2000 test_eval92 evaluation devtest dev_test holdout",
    None: "class_a contest medieval",
}


def corpus(*rows):
    """Each row is a speaker, a split and the audio."""
    utterances = [Utterance(str(k), "", speaker, ["go"], split) for k, (speaker, split, _) in enumerate(rows)]
    return utterances, {str(k): audio for k, (_, _, audio) in enumerate(rows)}


@pytest.mark.parametrize("split", NAMES)
def test_the_names_that_recipes_give_their_splits(split):
    assert {split_named_in(name) for name in NAMES[split].split()} == {split}


def test_a_speaker_or_a_recording_in_two_splits_leaves_the_earlier_one():
    rows = [("a", "train", "x"), ("a", "train", "y"), ("b", "test", "x"), ("b", "dev", "z"), ("c", "train", "y")]
    assert leaks.across_splits(*corpus(*rows)) == {
        "0": "it is in train, but its audio is that of 2 in test; keep one",
        "3": "speaker b is in both dev and test; keep one",
    }


@pytest.mark.parametrize("seed", range(10))
def test_drawn_splits_keep_copies_together_and_familiar_speakers_in_train(seed):
    linked = [("c", "train", "x"), ("b", "train", "x"), ("b", "train", "y"), ("a", "train", "y")]
    utterances, digests = corpus(*linked, *((name, "train", name) for name in "defg"))
    complete_splits(utterances, ValidationSettings(seed=seed), leaks.aliases(utterances, digests), {"d", "e"})
    split = {utterance.speaker: utterance.split for utterance in utterances}
    assert split["a"] == split["b"] == split["c"]
    assert split["d"] == split["e"] == "train"
    assert len(set(split.values())) == 3


@pytest.mark.parametrize(
    ("rows", "speakers", "namesakes"),
    [
        ([("1", "new"), ("s02", "newer"), ("3", "newest")], [], ["1", "s02"]),  # an unrelated corpus
        ([("renamed", "x"), ("s02", "new")], ["renamed"], ["s02"]),
        ([("1", "x"), ("s02", "new"), ("3", "newer")], ["1", "s02"], []),  # the same corpus, so ids mean the same
        ([("anna", "new")], ["anna"], []),
    ],
)
def test_whom_a_starting_model_knows(rows, speakers, namesakes):
    known = leaks.fingerprints(*corpus(("1", "train", "x"), ("s02", "train", "y"), ("anna", "dev", "z")))
    utterances, digests = corpus(*((speaker, "test", audio) for speaker, audio in rows))
    assert leaks.Familiar.among(utterances, digests, known.values(), known) == leaks.Familiar(speakers, namesakes)
