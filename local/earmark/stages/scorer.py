"""Stage 7 for the scorer: a model folder that `earmark score --model` reads, and its predictions."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from lhotse import MonoCut

from earmark.audit.folder import PREDICTIONS
from earmark.console import log, progress
from earmark.corpus.ratings import Scores
from earmark.corpus.tables import write_table
from earmark.corpus.text import Word
from earmark.corpus.utterance import SENTENCE_ASPECTS, SPLITS, WORD_ASPECTS, Split
from earmark.errors import DivergedError
from earmark.features import store
from earmark.features.encoder import Encoder
from earmark.features.projection import Projection
from earmark.files import read_text
from earmark.models.ensemble import train_member
from earmark.models.evidence import Evidence
from earmark.models.matcher import train_matcher
from earmark.models.planting import Planter
from earmark.scoring.assess import assess
from earmark.scoring.calibration import calibrate
from earmark.scoring.drills import drills
from earmark.scoring.heard import Heard
from earmark.scoring.lessons import Lesson
from earmark.scoring.model import Model, ModelConfig, Thresholds
from earmark.settings import Settings
from earmark.stages import align
from earmark.stages.aligned import Language, utterance_of
from earmark.stages.features import PROJECTION, SIGNATURE
from earmark.stages.labelled import read_labelled
from earmark.stages.posteriors import Networks
from earmark.stages.predictions import from_assessments, phone_table, write_history, write_predictions
from earmark.stages.record import SCRATCH
from earmark.tensors import read_tensors


class Classroom:
    """Every recording is heard by networks that never heard its speaker, as a user's will be."""

    def __init__(self, settings: Settings, data: Path, posteriors: Path, gop: Path) -> None:
        self.settings, self.language, self.hmm = settings, Language(data), align.read_hmm(posteriors)
        self.networks = Networks(posteriors, "encoder", settings)
        self.labelled = read_labelled(data, gop, settings.labels)
        self.assessors = self.labelled["train"].assessors

    def hear(self, cut: MonoCut) -> Heard:
        fbank, encoder = store.load(cut, "fbank"), store.load(cut, "encoder")
        gaussian = self.hmm.scores(align.frames_of(cut, self.settings))
        return Heard(cut.duration, fbank, encoder, gaussian, self.networks.strangers_to(cut.supervisions[0].speaker))

    def lessons(self, split: Split) -> list[tuple[MonoCut, Lesson]]:
        lessons = []
        for cut in progress(self.labelled[split].cuts, f"scorer: following {split}"):
            utterance, language = utterance_of(cut), self.language
            words, leniency = language.variants(utterance), self.settings.leniency
            if lesson := Lesson.of(utterance, words, self.hear(cut), self.assessors, language.phones, leniency):
                lessons.append((cut, lesson))
            else:
                log(f"No word of {cut.id} was found in its recording, so the scorer does not learn from it.")
        return lessons

    def planted(
        self, lessons: Sequence[tuple[MonoCut, Lesson]], planter: Planter
    ) -> Iterator[tuple[Evidence, np.ndarray]]:
        generator = np.random.default_rng(0)
        for cut, lesson in progress(lessons, "scorer: planting errors"):
            heard = self.hear(cut)
            for _ in range(self.settings.scorer.plantings):
                yield lesson.planted(heard, planter, self.language.phones, generator)

    def drills(self, planter: Planter, projection: Projection) -> Iterator[tuple[Evidence, np.ndarray]]:
        part, settings = self.labelled["train"], self.settings
        if settings.scorer.drills:
            # Favour sentences with a rare phone, or those phones would get no drills.
            rarity = 1 / np.bincount(part.phones).clip(min=1)
            weights = [rarity[self.language.phones.numbers(aligned.symbols)].max() for aligned in part.alignments]
            capped = np.minimum(weights, np.quantile(weights, 0.9)).tolist()
            sample = random.Random(0).choices(part.utterances, capped, k=settings.scorer.drills)
            texts = progress([utterance.words for utterance in sample], "scorer: drills")
            encoder = Encoder(settings.encoder.name, settings.encoder.layers)
            yield from drills(texts, planter, self.language.phones, encoder, projection, self.networks.all)


def train(settings: Settings, data: Path, features: Path, posteriors: Path, gop: Path, out: Path) -> None:
    room = Classroom(settings, data, posteriors, gop)
    phones, train_pairs, dev_pairs = room.language.phones, room.lessons("train"), room.lessons("dev")
    if not (room.assessors and train_pairs and dev_pairs):
        raise DivergedError("scorer has no rated recordings to learn from in train or in dev. Add ratings.")
    lessons, dev = ([lesson for _, lesson in pairs] for pairs in (train_pairs, dev_pairs))

    scorers, histories = [], {}
    sentences = [rated for lesson in lessons for rated in lesson.rated()]
    dev_sentences = [lesson.rated()[index % len(lesson.rated())] for index, lesson in enumerate(dev)]
    for seed in range(settings.scorer.members):
        checkpoint = out / SCRATCH / f"scorer{seed + 1}.safetensors"
        scorer, histories[checkpoint.stem] = train_member(
            seed, settings.scorer, len(phones), sentences, dev_sentences, checkpoint
        )
        scorers.append(scorer)
    projection = Projection(**read_tensors(features / PROJECTION))
    planter = Planter(phones, [rated.evidence for rated in sentences])
    planted = (
        chain(room.planted(train_pairs, planter), room.drills(planter, projection)),
        room.planted(dev_pairs, planter),
    )
    matcher, histories["matcher"] = train_matcher(
        len(phones), projection.features, settings.scorer.matcher, *planted, out / SCRATCH / "matcher.safetensors"
    )
    write_history(out, histories)

    config = ModelConfig(
        phones=phones.names,
        assessors=room.assessors,
        panel=len(room.assessors),
        rated=_rated(Scores.joined(lesson.each for lesson in lessons)),
        encoder=settings.encoder,
        encoder_signature=read_text(features / SIGNATURE),
        align=settings.align,
        acoustic=settings.posteriors.encoder,
        scorer=settings.scorer,
        leniency=settings.leniency,
        thresholds=Thresholds(),
    )
    Model(config, projection, room.hmm, room.networks.all, scorers, matcher).save(out)
    model = Model.load(out)  # from here on, the weights as users will have them: rounded to half precision
    model.config.thresholds = calibrate(model, lessons, dev)
    model.save(out)
    log(f"Chose {model.config.thresholds}.")
    _predict(model, room, out)


def _predict(model: Model, room: Classroom, out: Path) -> None:
    predictions, tables = {}, []
    for split in SPLITS:
        part = room.labelled[split]
        results = []
        for cut, utterance, alignment in progress(
            zip(part.cuts, part.utterances, part.alignments, strict=True), f"scorer: scoring {split}", len(part.cuts)
        ):
            words = [
                Word(text, (tuple(said),)) for text, said in zip(utterance.words, alignment.pronunciations, strict=True)
            ]
            results.append(assess(model, words, room.hear(cut), rater=0, force=True))
        predictions[split] = from_assessments(results, part)
        tables.append(phone_table(results, part))
    write_predictions(out, predictions)
    if "phone" in model.config.rated:
        write_table(out / PREDICTIONS.name, pd.concat(tables))


def _rated(scores: Scores) -> list[str]:
    marks = {"phone": scores.phone}
    marks |= {f"word {aspect}": scores.word[:, column] for column, aspect in enumerate(WORD_ASPECTS)}
    marks |= {f"sentence {aspect}": scores.sentence[:, column] for column, aspect in enumerate(SENTENCE_ASPECTS)}
    return [name for name, values in marks.items() if not np.isnan(values).all()]
