"""Stage 7 for the scorer: a model folder that `earmark score --model` reads, and its predictions."""

import dataclasses
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from lhotse import MonoCut
from msgspec.structs import replace

from earmark.audit.folder import PREDICTIONS
from earmark.console import log, progress
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.ratings import Scores
from earmark.corpus.tables import write_table
from earmark.corpus.text import Word
from earmark.corpus.utterance import SENTENCE_ASPECTS, SPLITS, WORD_ASPECTS
from earmark.errors import DivergedError
from earmark.features.projection import Projection
from earmark.files import read_text
from earmark.models.ensemble import Rated, new_member, refitted_member, train_member
from earmark.models.matcher import train_matcher
from earmark.models.planting import Planter
from earmark.scoring.assess import assess
from earmark.scoring.calibration import calibrate
from earmark.scoring.lessons import Lesson
from earmark.scoring.model import Model, ModelConfig, Thresholds
from earmark.settings import Settings
from earmark.stages import start
from earmark.stages.aligned import OWN_LEXICON
from earmark.stages.classroom import Classroom
from earmark.stages.features import PROJECTION, SIGNATURE
from earmark.stages.labelled import reported_splits
from earmark.stages.predictions import from_assessments, phone_table, write_history, write_predictions
from earmark.stages.record import SCRATCH
from earmark.tensors import read_tensors
from earmark.training import History

Lessons = list[tuple[MonoCut, Lesson]]


def train(settings: Settings, data: Path, features: Path, posteriors: Path, gop: Path, out: Path) -> None:
    room, base = Classroom(settings, data, posteriors, gop), start.load(data)
    if base and not room.assessors:
        log("There are no ratings to learn from, so the model stays as it was.")
        model, histories = base, dict[str, History]()
    else:
        lessons, dev = room.lessons("train"), room.lessons("dev")
        if not (lessons and dev):
            raise DivergedError("scorer found no word of any text in train or in dev. Check the texts and the audio.")
        model, histories = _refit(base, room, lessons, dev, out) if base else _learn(room, lessons, dev, features, out)
    if (data / OWN_LEXICON).exists():
        model.lexicon = Lexicon.read(data / OWN_LEXICON)
    write_history(out, histories)
    model.save(out)
    model = Model.load(out)  # from here on, the weights as users will have them: rounded to half precision
    if not base:
        model.config.thresholds = calibrate(model, *([lesson for _, lesson in pairs] for pairs in (lessons, dev)))
        model.save(out)
        log(f"Chose {model.config.thresholds}.")
    _predict(model, room, out)


def _learn(
    room: Classroom, lessons: Lessons, dev: Lessons, features: Path, out: Path
) -> tuple[Model, dict[str, History]]:
    """Without ratings the scorer's networks stay untrained and unused, but the matcher still gives verdicts."""
    settings, phones, (sentences, dev_sentences) = room.settings, room.language.phones, _sentences(lessons, dev)
    scorers, histories = [], {}
    for seed in range(settings.scorer.members):
        scorers.append(new_member(seed, settings.scorer, len(phones), sentences[0]))
        if room.assessors:
            checkpoint = out / SCRATCH / f"scorer{seed + 1}.safetensors"
            histories[checkpoint.stem] = train_member(
                seed, scorers[-1], settings.scorer, settings.scorer, sentences, dev_sentences, checkpoint
            )
    projection = Projection(**read_tensors(features / PROJECTION))
    planter = Planter(phones, [rated.evidence for rated in sentences])
    planted = chain(room.planted(lessons, planter), room.drills(planter, projection)), room.planted(dev, planter)
    matcher, histories["matcher"] = train_matcher(
        len(phones), projection.features, settings.scorer.matcher, *planted, out / SCRATCH / "matcher.safetensors"
    )
    config = ModelConfig(
        phones=phones.names,
        assessors=room.assessors,
        panel=len(room.assessors),
        rated=_rated(Scores.joined(lesson.each for _, lesson in lessons)),
        encoder=settings.encoder,
        encoder_signature=read_text(features / SIGNATURE),
        align=settings.align,
        acoustic=settings.posteriors.encoder,
        scorer=settings.scorer,
        leniency=settings.leniency,
        thresholds=Thresholds(),
    )
    return Model(config, projection, room.hmm, room.networks.all, scorers, matcher), histories


def _refit(base: Model, room: Classroom, lessons: Lessons, dev: Lessons, out: Path) -> tuple[Model, dict[str, History]]:
    """The corpus's assessors become the panel. What they did not rate is still scored as before."""
    scorers, histories, sentences = [], {}, _sentences(lessons, dev)
    for seed, member in enumerate(base.scorers):
        checkpoint = out / SCRATCH / f"scorer{seed + 1}.safetensors"
        scorers.append(refitted_member(member, base.config.scorer, len(room.assessors)))
        histories[checkpoint.stem] = train_member(
            seed, scorers[-1], base.config.scorer, room.settings.start, *sentences, checkpoint
        )
    rated = dict.fromkeys(base.config.rated + _rated(Scores.joined(lesson.each for _, lesson in lessons)))
    config = replace(base.config, assessors=room.assessors, panel=len(room.assessors), rated=list(rated))
    return dataclasses.replace(base, config=config, scorers=scorers), histories


def _sentences(lessons: Lessons, dev: Lessons) -> tuple[list[Rated], list[Rated]]:
    """Every view of each training sentence, and one of each dev sentence."""
    one_each = [lesson.rated()[index % len(lesson.rated())] for index, (_, lesson) in enumerate(dev)]
    return [rated for _, lesson in lessons for rated in lesson.rated()], one_each


def _predict(model: Model, room: Classroom, out: Path) -> None:
    predictions, tables = {}, []
    for_audit = len(room.assessors) > 1 and not np.isnan(room.labelled["train"].phone_errors).all()
    for split in SPLITS if for_audit else reported_splits(room.settings.labels):
        part = room.labelled[split]
        results = []
        for cut, utterance, alignment in progress(
            zip(part.cuts, part.utterances, part.alignments, strict=True), f"scorer: scoring {split}", len(part.cuts)
        ):
            words = [
                Word(text, (tuple(said),)) for text, said in zip(utterance.words, alignment.pronunciations, strict=True)
            ]
            results.append(assess(model, words, room.hear(cut), rater=0, force=True))
        predictions[split] = from_assessments(results, part, model.phones)
        tables += [phone_table(results, part)] if for_audit else []
    write_predictions(out, predictions)
    if for_audit:
        write_table(out / PREDICTIONS.name, pd.concat(tables))


def _rated(scores: Scores) -> list[str]:
    marks = {"phone": scores.phone}
    marks |= {f"word {aspect}": scores.word[:, column] for column, aspect in enumerate(WORD_ASPECTS)}
    marks |= {f"sentence {aspect}": scores.sentence[:, column] for column, aspect in enumerate(SENTENCE_ASPECTS)}
    return [name for name, values in marks.items() if not np.isnan(values).all()]
