"""Stage 2: reject what cannot be used, settle the pronunciations, and draw the dev and test speakers."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path

from lhotse import Recording

from earmark.alignment.aligner import fewest_frames
from earmark.alignment.graph import Variants
from earmark.console import log
from earmark.corpus import leaks
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.notes import without_notes
from earmark.corpus.phones import PhoneSet
from earmark.corpus.rejections import REJECTED, read_rejections, write_rejections
from earmark.corpus.settings import ValidationSettings
from earmark.corpus.split import complete_splits
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.text import pronounce
from earmark.corpus.utterance import SPLITS, Rejection, Utterance
from earmark.corpus.validation import faults
from earmark.cuts.aligned import GUESSED, LEXICON, OWN_LEXICON, PHONES, variants_of
from earmark.cuts.manifests import read_audio_digests, read_recordings, write_audio_digests, write_manifests
from earmark.errors import InputError
from earmark.features.frames import FRAME_SECONDS
from earmark.io.files import write_text
from earmark.io.kaldi import key_of
from earmark.stages import start
from earmark.stages.job import Job

_REJECTIONS_SHOWN = 10


def validate(job: Job, raw: Path, out: Path) -> None:
    settings = job.settings.validation
    utterances, recordings, rejections = read_utterances(raw), read_recordings(raw), read_rejections(raw)
    total = len(utterances) + len(rejections)
    lexicon, own_path = Lexicon.english(), Path(settings.lexicon or raw / LEXICON)
    if settings.lexicon or own_path.exists():
        (own := Lexicon.read(own_path)).write(out / OWN_LEXICON)
        lexicon = own.completed()

    transcribed, utterances = utterances, [without_notes(utterance, lexicon) for utterance in utterances]
    if noted := [before.id for before, after in zip(transcribed, utterances, strict=True) if before is not after]:
        log(f"Notes in brackets are not speech, and were left out of {len(noted)} transcripts, such as {noted[0]}'s.")
    digests = read_audio_digests(raw)
    leaked = leaks.across_splits(utterances, digests)
    kept: list[Utterance] = []
    entries: dict[str, list[tuple[str, ...]]] = {}
    guessed: set[str] = set()
    for utterance in utterances:
        try:
            if leak := leaked.get(utterance.id):
                raise InputError(leak)
            if problems := list(faults(utterance)):
                raise InputError(problems[0])
            looked_up, guesses = _look_up([] if utterance.phones else utterance.words, lexicon)
            _check_length(variants_of(utterance, looked_up.__getitem__), recordings[utterance.id])
        except InputError as error:
            rejections.append(Rejection(utterance.id, str(error)))
        else:
            kept.append(utterance)
            guessed.update(map(key_of, guesses))
            for word, variants in looked_up.items():
                entries[key_of(word)] = list(dict.fromkeys(entries.get(key_of(word), []) + variants))

    write_rejections(out, rejections)
    _report(rejections, total, settings.max_rejected_share, out)
    phones = {phone for u in kept for word in u.phones or [] for phone in word} | Lexicon(entries).phones
    aliases = leaks.aliases(kept, digests)
    for alias, speaker in list(aliases.items())[:_REJECTIONS_SHOWN]:
        log(f"Speakers {speaker} and {alias} have the same audio, so they are taken for one person.")
    drawn = _with_splits(kept, settings, aliases, set(), raw)
    rated_hours = sum(recordings[u.id].duration for u in drawn if u.split == "train" and u.ratings) / 3600
    if model := start.choose(job.settings, phones, rated_hours, out):
        familiar = leaks.Familiar.among(kept, digests, model.config.speakers, model.config.recordings)
        familiar.write(out)
        drawn = _with_splits(kept, settings, aliases, {*familiar.speakers, *familiar.namesakes}, raw)
    write_manifests(out, [(utterance, recordings[utterance.id]) for utterance in drawn])
    Lexicon(entries).write(out / LEXICON)
    write_text(out / GUESSED, "".join(f"{word}\n" for word in sorted(guessed)))
    (model.phones if model else PhoneSet(phones)).write(out / PHONES)
    write_audio_digests(out, {utterance.id: digests[utterance.id] for utterance in kept})
    for split in SPLITS:
        members = [utterance for utterance in drawn if utterance.split == split]
        hours = sum(recordings[utterance.id].duration for utterance in members) / 3600
        log(f"{split}: {len(members)} utterances, {len({u.speaker for u in members})} speakers, {hours:.2f} hours")


def _with_splits(
    utterances: Sequence[Utterance],
    settings: ValidationSettings,
    aliases: dict[str, str],
    familiar: set[str],
    raw: Path,
) -> list[Utterance]:
    copies = list(map(copy, utterances))
    try:
        complete_splits(copies, settings, aliases, familiar)
    except InputError as error:
        raise InputError(f"{raw}: {error}") from error
    return copies


def _look_up(words: Sequence[str], lexicon: Lexicon) -> tuple[dict[str, list[tuple[str, ...]]], set[str]]:
    """Each word's pronunciations alone, then those that its neighbours add, as in "May 5"; and the guessed words.

    A transcript's word stays one word, even where it is read as several, so that its ratings stay with it.
    """
    found, guessed = {}, set[str]()
    for written in words:
        first, *rest = pronounce(written, lexicon)
        tail = tuple(phone for word in rest for phone in word.variants[0])
        found[written] = [variant + tail for variant in first.variants]
        guessed |= {written} if any(word.guessed for word in (first, *rest)) else set()
    for word in pronounce(" ".join(words), lexicon) if words else ():
        if word.text in found:
            found[word.text] = list(dict.fromkeys([*found[word.text], *word.variants]))
    return found, guessed


def _check_length(words: Sequence[Variants], recording: Recording) -> None:
    needed = fewest_frames(words) * FRAME_SECONDS
    if recording.duration < needed:
        raise InputError(
            f"{recording.duration:.2f} s is too short for its phones, which need {needed:.2f} s; "
            "check that the recording is whole and the text is its own"
        )


def _report(rejections: list[Rejection], total: int, max_share: float, out: Path) -> None:
    for rejection in rejections[:_REJECTIONS_SHOWN]:
        log(f"Rejected {rejection.id}: {rejection.reason}")
    summary = f"{len(rejections)} of {total} utterances were rejected"
    if len(rejections) > max_share * total:
        raise InputError(
            f"{summary}, which is over the limit of {max_share:.0%}. {out / REJECTED} gives each reason. "
            "Mend them, or raise max_rejected_share under [validation]."
        )
    log(f"{summary}; see {out / REJECTED}." if rejections else f"All {total} utterances are valid.")
