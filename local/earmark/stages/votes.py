"""The crowd-votes study's stages: sample clips, recognise them, and detect their down-votes."""

from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from earmark.comparison.comparer import Comparer
from earmark.comparison.settings import ENGLISH_RECOGNISER
from earmark.comparison.votes import sampling, study
from earmark.comparison.votes import tables as views
from earmark.comparison.votes.sampling import Pairing, draw_pairs, is_downvoted
from earmark.comparison.votes.study import RecognisedClip
from earmark.console import log, progress
from earmark.corpus.rejections import REJECTED, read_rejections, write_rejections
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.tables import write_table
from earmark.corpus.utterance import Rejection, Utterance
from earmark.errors import InputError
from earmark.io.audio import read_audio
from earmark.io.files import read_text, write_text
from earmark.report.sections import PageSection, Picture, write_page
from earmark.scoring.scorer import Scorer
from earmark.stages import manifests
from earmark.stages.job import Job

_DESIGN = "design.json"
_CLIPS_IN_A_SHARD = 20  # what a kill can cost
_EXPERTS = {
    "recorded": "Each expert is another speaker of the sentence, with no down-vote.",
    "synthesised": "THE EXPERT IS SYNTHESISED: a text-to-speech voice stands in for a second speaker.",
}
_INVALIDATED = "Invalidated clips are included. They are easier to detect than the paper's, which were all validated."


def sample(job: Job, reader: Path, corpus: Path, out: Path) -> None:
    """Only the sample's audio is opened, since a release can hold a million clips."""
    settings, entries = job.settings.votes, list(manifests.read(job, reader, corpus))
    clips = [entry for entry in entries if isinstance(entry, Utterance)]
    try:
        chosen, design = sampling.sample(clips, settings, can_synthesise=settings.recogniser == ENGLISH_RECOGNISER)
    except InputError as error:
        raise InputError(f"{corpus}: {error}") from error
    for note in _notes(design):
        log(note)
    manifests.write(job, [*chosen, *(entry for entry in entries if isinstance(entry, Rejection))], corpus, out)
    write_text(out / _DESIGN, msgspec.json.encode(design).decode())


def recognise(job: Job, data: Path, out: Path) -> None:
    comparer, utterances, design = Comparer(job.settings.votes.recogniser), read_utterances(data), _design(data)
    scorer = Scorer.load() if comparer.recogniser.is_english else None
    synthesised = cache(comparer.synthesised)

    def clip_of(utterance: Utterance) -> RecognisedClip | Rejection:
        try:
            text, samples = " ".join(utterance.words), read_audio(Path(utterance.audio))
            words = comparer.recogniser.alphabet.spell(text)
            clip = RecognisedClip(utterance.id, words, comparer.recogniser.recognise(samples, words))
            if design.expert == "synthesised":
                clip.synthesised = synthesised(tuple(words))
            if scorer:
                result = scorer.score(samples, text, force=True)
                clip.matches = [phone.match or 0.0 for word in result.expected_words for phone in word.phones]
        except InputError as error:
            return Rejection(utterance.id, str(error))
        return clip

    for first in progress(job.share(range(0, len(utterances), _CLIPS_IN_A_SHARD)), f"recognising {job.number}"):
        if not (shard := out / "clips" / f"{first:07d}.json").exists():
            outcomes = list(map(clip_of, utterances[first : first + _CLIPS_IN_A_SHARD]))
            sorted_out = [
                [outcome for outcome in outcomes if isinstance(outcome, kind)] for kind in (RecognisedClip, Rejection)
            ]
            write_text(shard, msgspec.json.encode(sorted_out).decode())


def detect(job: Job, data: Path, recognised: Path, out: Path) -> None:
    settings, design = job.settings.votes, _design(data)
    clips, rejections = dict[str, RecognisedClip](), read_rejections(data)
    for shard in sorted(recognised.glob("clips/*.json")):
        kept, rejected = msgspec.json.decode(read_text(shard), type=tuple[list[RecognisedClip], list[Rejection]])
        clips |= {clip.id: clip for clip in kept}
        rejections += rejected
    write_rejections(out, rejections)
    utterances = [utterance for utterance in read_utterances(data) if utterance.id in clips]
    pairs = draw_pairs(utterances, design.expert, settings)
    counts = f"{len(utterances):,} clips, {sum(map(is_downvoted, utterances)):,} with a down-vote, gave {len(pairs):,}"
    counts += f" balanced pairs. {len(rejections):,} clips were rejected; {out.name}/{REJECTED} gives each reason."
    if len(pairs) < settings.least_pairs // 2:
        raise InputError(f"{data}: too few pairs are left. {counts} Mend those, or check the recogniser's language.")

    scores = study.pair_scores(pairs, clips)
    results = study.detection_results(pairs, scores, settings.seed) | study.recognition_results(utterances, clips)
    speech = "synthetic" if any(utterance.synthetic for utterance in utterances) else "real"
    frame = results.frame().assign(speech=speech, expert=design.expert)
    tables, notes = views.tables(frame), [*_notes(design), counts, "Intervals are 95%, from a bootstrap over learners."]
    write_table(out / "results.tsv", frame)
    write_text(out / "summary.md", "\n\n".join([*(table.markdown() for table in tables), "\n".join(notes)]) + "\n")
    characters = {name: np.concatenate(scores[name]) for name in study.PUBLISHED}
    pictures = [
        Picture("The scores of all characters (Figure 2)", views.histograms(characters)),
        Picture("Each comparison against the baseline (Figure 3)", views.scatters(characters)),
    ]
    write_page(out / "index.html", notes, [PageSection("Down-votes", tables), PageSection("Scores", pictures)])


def _design(data: Path) -> Pairing:
    return msgspec.json.decode(read_text(data / _DESIGN), type=Pairing)


def _notes(design: Pairing) -> list[str]:
    return [*design.notes, _EXPERTS[design.expert], *[_INVALIDATED] * design.with_invalidated]
