"""Close-ups: attention and GOP on a few segments, beside each assessor's marks."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from earmark.asim import plots
from earmark.asim.model import load
from earmark.asim.variants import Run
from earmark.corpus.phones import PhoneSet, base_phone
from earmark.cuts import store
from earmark.evaluation.labelled import Labelled
from earmark.evaluation.settings import LabelSettings
from earmark.report.sections import Picture
from earmark.scoring.acoustic_models import AcousticModel

_ENOUGH_PHONES = 4
_MOST_TAGS = 5


class CloseUp:
    """One window of a split, in a `Labelled` of its utterance alone."""

    def __init__(self, story: str, part: Labelled, window: int, phones: PhoneSet, labels: LabelSettings) -> None:
        utterance = part.windows.utterance[window]
        self.part = Labelled([part.cuts[utterance]], phones, labels, part)
        self.window = self.part.windows[np.array([window - np.searchsorted(part.windows.utterance, utterance)])]
        alignment, self.start = self.part.alignments[0], int(self.window.first_frame[0])
        held = range(self.window.first_phone[0], self.window.end_phone[0])
        self.spans = [
            (
                base_phone(alignment.symbols[k]),
                int(alignment.starts[k]) - self.start,
                int(alignment.ends[k]) - self.start,
            )
            for k in held
        ]
        self.errors = pd.DataFrame(self.part.phone_errors[held, : len(part.assessors)].T, part.assessors).dropna()
        words = (self.part.utterances[0].words[word] for word in np.unique(alignment.word_of_phone[held]))
        self.title = f"{story}: “{' '.join(words)}” in {part.cuts[utterance].id}"


def choose(part: Labelled, phones: PhoneSet, labels: LabelSettings) -> list[CloseUp]:
    """By their labels alone, so that no model is flattered: the middle one of the fullest windows of each kind."""
    all_wrong, any_wrong = (part.segment_errors[:, part.references.index(name)] for name in ("AND0", "AND1"))
    kinds = {"All reject a phone": all_wrong == 1, "They disagree": any_wrong > all_wrong, "All accept": any_wrong == 0}
    sizes, examples = np.minimum(part.windows.end_phone - part.windows.first_phone, _ENOUGH_PHONES), []
    for story, fits in kinds.items():
        if fits.any():
            fullest = np.flatnonzero(fits & (sizes == sizes[fits].max()))
            examples.append(CloseUp(story, part, fullest[len(fullest) // 2], phones, labels))
    return [example for example in examples if len(example.errors)]


@torch.no_grad()
def attention_pictures(examples: Sequence[CloseUp], finished: Sequence[Run], models: Path) -> Iterator[Picture]:
    """Of the first model with one encoder, and of the first DASIM."""
    single = [run for run in finished if run.asim and not run.asim.tags_the_input]
    dual = [run for run in finished if run.asim and run.asim.bias == "dual"]
    for run, example in ((run, example) for run in single[:1] + dual[:1] for example in examples):
        detector, segments = load(models / run.folder, example.part)
        tags = {f"L_b, {name}": example.part.assessors.index(name) for name in example.errors.index[:_MOST_TAGS]}
        curves = {
            label: detector.network.attention(*segments.inputs(example.window), tag)[0]
            .cpu()
            .numpy()
            .repeat(segments.stride)
            for label, tag in ({"L_A": None, **tags} if run in dual else {run.model: None}).items()
        }
        caption = f"{run.model}'s attention, as the mean over channels, above each assessor's marks (Figures 3.4, 5.3)"
        yield Picture(caption, plots.attention(curves, example.spans, example.errors, example.title))


def gop_pictures(
    examples: Sequence[CloseUp], phones: PhoneSet, networks_for: Callable[[str], list[AcousticModel]]
) -> Iterator[Picture]:
    """`networks_for` a speaker are those that never heard them."""
    for example in examples:
        (cut,) = example.part.cuts
        network = networks_for(cut.supervisions[0].speaker)[0]
        posteriors = network.compute_posteriors(store.load(cut, "fbank"), store.load(cut, "encoder"))
        log_posteriors = np.log(posteriors.phone_posteriors)[example.start :]
        caption = "The filter-bank network's posteriors in each phone, and each competitor's GOP (Figures 3.2, 3.3)"
        yield Picture(caption, plots.gop_alignment(log_posteriors, phones.names, example.spans, example.title))
