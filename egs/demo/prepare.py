"""The demo corpus: synthetic speech with planted mispronunciations, rated by three simulated assessors.

The speakers are Piper voices at different pitches, speaking rates and noise levels. Their ages are made up.
Each speaker has an error rate: the chance of getting wrong a phone that has a typical error. An error is a
substitution from `SUBSTITUTIONS`, or a dropped final consonant. Weaker speakers are also slower, and sometimes
stress the wrong syllable.

The assessors never hear the audio. They mark the planted errors through known biases:

    a1  accurate  gives 0 to 97% of the errors
    a2  lenient   cannot tell IY from IH, gives 0 to 75% of the other errors, and adds a point to sentence scores
    a3  harsh     gives 0 to every error, gives 1 to 70% of well-said Zs, and takes a point off sentence scores
"""

import os
import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from tqdm import tqdm

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import VOWELS, without_stress
from earmark.corpus.synthesis import SAMPLE_RATE, Voice
from earmark.corpus.utterance import BEST_PHONE_SCORE, BEST_SCORE, Rating, Utterance
from earmark.errors import InputError
from earmark.io.audio import write_audio
from earmark.io.files import write_text

LABELS = "labels.jsonl"
MAX_THREADS = 8
SILENCE_SECONDS = 0.15  # at each end, for the aligner to learn silence from

# No word has an R after its vowel, or the vowel of "bath": the voices' accents and CMUdict disagree on those.
VOCABULARY = {
    "people": "we they you",
    "person": "she he ruth vicky lee joy keith william",
    "learner": "boy judge nurse thief child queen king cook girl author",
    "does": "sees needs loves brings reads shows leaves keeps feeds moves thinks wants",
    "do": "see need love bring choose wash leave keep found took threw sell",
    "which": "the this that his each",
    "several": "these those three five six seven",
    "kind": "red green thin thick little heavy big cheap wet rich young brown usual smooth sweet good beige",
    "thing": "ship sheep van ring leaf fish wheel rose lamp shoe book house toy bridge watch treasure",
    "things": "ships vans rings keys shoes wheels trees boxes things seeds laws jobs",
    "when": "today again slowly soon weekly with-pleasure at-night in-the-south",
}
TEMPLATES = (
    "person does which kind thing",
    "person does several kind things",
    "people do which kind thing when",
    "people do several things when",
    "which learner does several things",
    "which kind learner does which thing",
)
SUBSTITUTIONS = {"TH": "S", "DH": "Z", "V": "W", "W": "V", "R": "L", "L": "R", "SH": "S", "S": "SH"}
SUBSTITUTIONS |= {"IY": "IH", "IH": "IY"}
BEFORE_VOWELS_ONLY = {"V", "L"}  # elsewhere their substitutes are hardly sounded
DROPPED_ENDINGS = {"Z", "K", "CH", "JH"}
ERROR_RATES = (0.02, 0.42)


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    speakers: Annotated[int, msgspec.Meta(ge=2, le=1000)] = 24
    utterances_per_speaker: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 16
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0


@dataclass(frozen=True)
class Assessor:
    hit_rate: float  # the share of errors that are marked
    sentence_offset: float = 0
    deaf_to: tuple[str, ...] = ()
    dislikes: str = ""
    dislike_rate: float = 0

    def mark(self, phone: str, is_wrong: bool, rng: random.Random) -> float:
        if is_wrong and phone not in self.deaf_to:
            return 0.0 if rng.random() < self.hit_rate else BEST_PHONE_SCORE
        return 1.0 if phone == self.dislikes and rng.random() < self.dislike_rate else BEST_PHONE_SCORE


ASSESSORS = {
    "a1": Assessor(hit_rate=0.97),
    "a2": Assessor(hit_rate=0.75, sentence_offset=1, deaf_to=("IY", "IH")),
    "a3": Assessor(hit_rate=1, sentence_offset=-1, dislikes="Z", dislike_rate=0.7),
}


class Label(msgspec.Struct):
    """A line of the labels file: the utterance as the recipe sees it, and the truth behind it."""

    version: Literal[1]
    utterance: Utterance
    said: list[list[str | None]]  # [word][phone], None where the phone was dropped
    voice: str
    rate: float
    pitch: float
    snr_db: float
    noise_seed: int


def fetch(target: Path, settings: dict[str, Any]) -> None:
    """Synthesise the corpus into `target`. The labels are written last, so they mark a complete corpus."""
    try:
        labels = list(plan(msgspec.convert(settings, Settings, strict=False)))
    except msgspec.ValidationError as error:
        known = ", ".join(Settings.__struct_fields__)
        raise InputError(f"The demo corpus has a bad setting: {error}. Its settings are {known}.") from error
    voices = {name: Voice(name) for name in sorted({label.voice for label in labels})}
    (target / LABELS).unlink(missing_ok=True)
    cores = os.process_cpu_count() or 1
    with ThreadPoolExecutor(min(cores, MAX_THREADS)) as pool:
        done = pool.map(lambda label: record(label, voices[label.voice], target), labels)
        list(tqdm(done, "synthesising", len(labels), unit="clip", disable=None))
    write_text(target / LABELS, msgspec.json.Encoder().encode_lines(labels).decode())


def read(corpus: Path) -> Iterator[Utterance]:
    try:
        labels = msgspec.json.Decoder(Label).decode_lines((corpus / LABELS).read_bytes())
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{corpus / LABELS}: not a demo corpus ({error}). Synthesise it again.") from error
    for label in labels:
        yield msgspec.structs.replace(label.utterance, audio=str(corpus.resolve() / label.utterance.audio))


def record(label: Label, voice: Voice, target: Path) -> None:
    speech = voice.say([[phone for phone in word if phone] for word in label.said], label.rate, label.pitch)
    padded = np.pad(speech, round(SILENCE_SECONDS * SAMPLE_RATE))
    noise = np.random.default_rng(label.noise_seed).normal(0, speech.std() * 10 ** (-label.snr_db / 20), len(padded))
    write_audio(target / label.utterance.audio, padded + noise)


def plan(settings: Settings) -> Iterator[Label]:
    """Everything about the corpus but its sound."""
    for index in range(settings.speakers):
        rng = random.Random(f"{settings.seed} {index}")
        speaker = f"s{index + 1:02}"
        voice, gender = voice_of(index)
        weakness = (0.5 + index * 0.618) % 1  # steps of the golden ratio spread both splits over the whole range
        error_rate = ERROR_RATES[0] + weakness * (ERROR_RATES[1] - ERROR_RATES[0])
        pitch, snr_db = rng.uniform(0.93, 1.1), rng.uniform(30, 45)
        metadata = {"gender": gender, "age": str(rng.randint(18, 45))}
        is_test = index % 4 == 3 or index == settings.speakers - 1 < 3
        for number in range(settings.utterances_per_speaker):
            slots = rng.choice(TEMPLATES).split()
            words = [word for slot in slots for word in rng.choice(VOCABULARY[slot].split()).split("-")]
            phones = [list(Lexicon.english().variants(word)[0]) for word in words]
            misstressed = [len(vowel_positions(word)) == 2 and rng.random() < error_rate / 2 for word in phones]
            said = [
                mispronounce(shift_stress(word) if shifted else word, error_rate, rng)
                for word, shifted in zip(phones, misstressed, strict=True)
            ]
            rate = 1.1 - 0.2 * weakness + rng.uniform(-0.05, 0.05)
            name = f"{speaker}-{number + 1:03}"
            utterance = Utterance(
                id=name,
                audio=f"wav/{name}.wav",
                speaker=speaker,
                words=words,
                split="test" if is_test else "train",
                phones=phones,
                ratings={key: assess(who, phones, said, misstressed, rate, rng) for key, who in ASSESSORS.items()},
                metadata=metadata,
                synthetic=True,
            )
            yield Label(1, utterance, said, voice, rate, pitch, snr_db, noise_seed=rng.getrandbits(32))


def voice_of(index: int) -> tuple[str, str]:
    """A speaker's voice and gender. Every fourth speaker is for testing, so the alternation skips a beat there."""
    if index % 13 == 6:  # this voice takes eight times as long: by default, one speaker of each split has it
        return "en_GB-cori-high", "f"
    return ("en_US-john-medium", "m") if (index + index // 4) % 2 else ("en_US-ljspeech-medium", "f")


def vowel_positions(phones: list[str]) -> list[int]:
    return [position for position, phone in enumerate(without_stress(phones)) if phone in VOWELS]


def shift_stress(phones: list[str]) -> list[str]:
    """Stress the other of two syllables. A vowel with no digit is unstressed but keeps its quality."""
    return [phone[:-1] + ("" if phone[-1] == "1" else "1") if phone[-1].isdigit() else phone for phone in phones]


def mispronounce(phones: list[str], error_rate: float, rng: random.Random) -> list[str | None]:
    vowels = vowel_positions(phones)

    def typical_error(position: int, phone: str) -> str | None:
        bare = phone.rstrip("012")
        if position == len(phones) - 1 and bare in DROPPED_ENDINGS:
            return None
        if (bare in BEFORE_VOWELS_ONLY and position + 1 not in vowels) or phone.endswith("0"):
            return phone  # a weak vowel's error would be inaudible too
        return SUBSTITUTIONS.get(bare, bare) + phone[len(bare) :]

    return [typical_error(at, phone) if rng.random() < error_rate else phone for at, phone in enumerate(phones)]


def assess(
    assessor: Assessor,
    phones: list[list[str]],
    said: list[list[str | None]],
    misstressed: list[bool],
    rate: float,
    rng: random.Random,
) -> Rating:
    """Word and sentence scores follow from the assessor's own phone marks, the stress and the speaking rate."""

    def on_scale(score: float) -> float:
        return min(max(float(round(score)), 0.0), BEST_SCORE)

    def overall(score: float) -> float:
        return on_scale(score + assessor.sentence_offset + rng.gauss(0, 0.4))

    marks = [
        [
            assessor.mark(phone, (spoken or "").rstrip("012") != phone, rng)
            for phone, spoken in zip(without_stress(expected), actual, strict=True)
        ]
        for expected, actual in zip(phones, said, strict=True)
    ]
    accuracy = [on_scale(BEST_SCORE * (fmean(word) / BEST_PHONE_SCORE) ** 2) for word in marks]
    stress = [BEST_SCORE / 2 if shifted else BEST_SCORE for shifted in misstressed]
    total = [on_scale(0.8 * sounds + 0.2 * beat) for sounds, beat in zip(accuracy, stress, strict=True)]
    pace = 7.5 + 15 * (rate - 1)
    sentence = {
        "accuracy": overall(fmean(accuracy)),
        "fluency": overall(pace),
        "prosody": overall((pace + min(stress)) / 2),
    }
    sentence["total"] = on_scale(0.6 * sentence["accuracy"] + 0.2 * sentence["fluency"] + 0.2 * sentence["prosody"])
    words = {"accuracy": accuracy, "stress": stress, "total": total}
    return Rating(
        phones=[list(word) for word in marks],
        words={aspect: list(scores) for aspect, scores in words.items()},
        sentence=sentence,
    )
