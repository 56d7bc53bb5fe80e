"""How far a run's figures can be trusted, in words."""

from collections.abc import Iterator, Mapping

from earmark.corpus.leaks import Familiar
from earmark.corpus.utterance import Split
from earmark.evaluation.labelled import Labelled
from earmark.evaluation.metrics import interval
from earmark.evaluation.results import Results

UNTOUCHED = "scorer-untouched"  # the model that a refit started from
FEWEST_SPEAKERS = 10  # a bootstrap over fewer gives intervals that are much too narrow


def held_out_notes(labelled: Mapping[Split, Labelled], familiar: Familiar) -> Iterator[str]:
    train, test = ({utterance.speaker for utterance in labelled[split].utterances} for split in ("train", "test"))
    if train & test:
        yield "With fewer than three speakers none can be held out, so no rating was learnt from or evaluated."
    elif labelled["train"].assessors:
        if known := test.intersection(familiar.speakers):
            yield (
                f"The starting model learnt from {_some(known)}, so the figures on test leave them out. "
                'Test on new speakers, or set model = "" under [start].'
            )
        if namesakes := test.intersection(familiar.namesakes):
            yield (
                f"The starting model learnt from speakers with the ids of {_some(namesakes)}, in other recordings. "
                "They were taken for other people. If they are the same, the figures on test flatter."
            )


def sample_size_note(speakers: int) -> Iterator[str]:
    if 0 < speakers < FEWEST_SPEAKERS:
        counted, intervals = (
            ("one rated speaker", "No interval can be given")
            if speakers == 1
            else (f"{speakers} rated speakers", "The intervals are too narrow")
        )
        yield (
            f"Test has {counted}, which is too small a sample to tell how a model does on others. "
            f"{intervals}; hold out {FEWEST_SPEAKERS} speakers or more."
        )


def refit_notes(results: Results, speakers: int) -> Iterator[str]:
    """What a refit did to the correlation with the panel, at each level that was rated."""
    for level in ("phone", "word", "sentence"):
        if (gain := results.estimates.get(("scorer", "mean", "test", level, "pcc-over-untouched"))) is not None:
            pccs = [results.estimates[name, "mean", "test", level, "pcc"][0] for name in (UNTOUCHED, "scorer")]
            before, after = (round(float(pcc), 4) for pcc in pccs)  # as in results.tsv, so that the tables agree
            low, high = interval(gain)
            verdict = "a real gain" if low > 0 else "a real loss" if high < 0 else "too close to tell which is better"
            verdict = (
                f"{verdict} [{low:+.3f}, {high:+.3f}]" if speakers >= FEWEST_SPEAKERS else "too few speakers to tell"
            )
            yield f"{level.capitalize()} PCC is {after:.3f} after the refit, and {before:.3f} untouched: {verdict}."


def _some(speakers: set[str], most: int = 5) -> str:
    return ", ".join(sorted(speakers)[:most]) + f" and {len(speakers) - most} more" * (len(speakers) > most)
