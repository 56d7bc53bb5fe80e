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
from earmark.cuts.aligned import OWN_LEXICON
from earmark.errors import DivergedError
from earmark.evaluation.labelled import reported_splits
from earmark.evaluation.predictions import from_assessments, phone_table, write_history, write_predictions
from earmark.features.projection import Projection
from earmark.io.files import read_text
from earmark.scoring.assess import assess
from earmark.scoring.model import Model, ModelConfig, Thresholds
from earmark.stages import start
from earmark.stages.features import PROJECTION, SIGNATURE
from earmark.stages.record import SCRATCH
from earmark.stages.scorer_dataset import ScorerDataset
from earmark.stages.settings import Settings
from earmark.training.calibration import calibrate
from earmark.training.ensemble import ScorerExample, new_member, refitted_member, train_member
from earmark.training.error_injection import ErrorInjector
from earmark.training.examples import RatedRecording
from earmark.training.loop import History
from earmark.training.phone_classifier import train_classifier
from earmark.training.tensors import read_tensors

RatedRecordings = list[tuple[MonoCut, RatedRecording]]


def train(settings: Settings, data: Path, features: Path, posteriors: Path, gop: Path, out: Path) -> None:
    dataset, base = ScorerDataset(settings, data, posteriors, gop), start.load(data)
    if base and not dataset.assessors:
        log("There are no ratings to learn from, so the model stays as it was.")
        model, histories = base, dict[str, History]()
    else:
        recordings, dev = dataset.recordings("train"), dataset.recordings("dev")
        if not (recordings and dev):
            raise DivergedError("scorer found no word of any text in train or in dev. Check the texts and the audio.")
        model, histories = (
            _refit(base, dataset, recordings, dev, out) if base else _learn(dataset, recordings, dev, features, out)
        )
    if (data / OWN_LEXICON).exists():
        model.lexicon = Lexicon.read(data / OWN_LEXICON)
    write_history(out, histories)
    model.save(out)
    model = Model.load(out)  # from here on, the weights as users will have them: rounded to half precision
    if not base:
        model.config.thresholds = calibrate(
            model, *([recording for _, recording in pairs] for pairs in (recordings, dev))
        )
        model.save(out)
        log(f"Chose {model.config.thresholds}.")
    _predict(model, dataset, out)


def _learn(
    dataset: ScorerDataset, recordings: RatedRecordings, dev: RatedRecordings, features: Path, out: Path
) -> tuple[Model, dict[str, History]]:
    """Without ratings the scorer's networks stay untrained and unused, but the matcher still gives verdicts."""
    settings, phones, (sentences, dev_sentences) = (
        dataset.settings,
        dataset.language.phones,
        _sentences(recordings, dev),
    )
    scorers, histories = [], {}
    for seed in range(settings.scorer.members):
        scorers.append(new_member(seed, settings.scorer, len(phones), sentences[0]))
        if dataset.assessors:
            checkpoint = out / SCRATCH / f"scorer{seed + 1}.safetensors"
            histories[checkpoint.stem] = train_member(
                seed, scorers[-1], settings.scorer, settings.scorer, sentences, dev_sentences, checkpoint
            )
    projection = Projection(**read_tensors(features / PROJECTION))
    injector = ErrorInjector(phones, [rated.phone_features for rated in sentences])
    planted = (
        chain(dataset.planted(recordings, injector), dataset.drills(injector, projection)),
        dataset.planted(dev, injector),
    )
    matcher, histories["matcher"] = train_classifier(
        len(phones), projection.features, settings.scorer.matcher, *planted, out / SCRATCH / "matcher.safetensors"
    )
    config = ModelConfig(
        phones=phones.names,
        assessors=dataset.assessors,
        panel=len(dataset.assessors),
        rated=_rated(Scores.joined(recording.each for _, recording in recordings)),
        encoder=settings.encoder,
        encoder_signature=read_text(features / SIGNATURE),
        align=settings.align,
        acoustic=settings.posteriors.encoder,
        scorer=settings.scorer,
        leniency=settings.leniency,
        thresholds=Thresholds(),
    )
    return Model(config, projection, dataset.hmm, dataset.networks.all, scorers, matcher), histories


def _refit(
    base: Model, dataset: ScorerDataset, recordings: RatedRecordings, dev: RatedRecordings, out: Path
) -> tuple[Model, dict[str, History]]:
    """The corpus's assessors become the panel. What they did not rate is still scored as before."""
    scorers, histories, sentences = [], {}, _sentences(recordings, dev)
    for seed, member in enumerate(base.scorers):
        checkpoint = out / SCRATCH / f"scorer{seed + 1}.safetensors"
        scorers.append(refitted_member(member, base.config.scorer, len(dataset.assessors)))
        histories[checkpoint.stem] = train_member(
            seed, scorers[-1], base.config.scorer, dataset.settings.start, *sentences, checkpoint
        )
    rated = dict.fromkeys(base.config.rated + _rated(Scores.joined(recording.each for _, recording in recordings)))
    config = replace(base.config, assessors=dataset.assessors, panel=len(dataset.assessors), rated=list(rated))
    return dataclasses.replace(base, config=config, scorers=scorers), histories


def _sentences(recordings: RatedRecordings, dev: RatedRecordings) -> tuple[list[ScorerExample], list[ScorerExample]]:
    """Every view of each training sentence, and one of each dev sentence."""
    one_each = [recording.rated()[index % len(recording.rated())] for index, (_, recording) in enumerate(dev)]
    return [rated for _, recording in recordings for rated in recording.rated()], one_each


def _predict(model: Model, dataset: ScorerDataset, out: Path) -> None:
    predictions, tables = {}, []
    for_audit = len(dataset.assessors) > 1 and not np.isnan(dataset.labelled["train"].phone_errors).all()
    for split in SPLITS if for_audit else reported_splits(dataset.settings.labels):
        part = dataset.labelled[split]
        results = []
        for cut, utterance, alignment in progress(
            zip(part.cuts, part.utterances, part.alignments, strict=True), f"scorer: scoring {split}", len(part.cuts)
        ):
            words = [
                Word(text, (tuple(said),)) for text, said in zip(utterance.words, alignment.pronunciations, strict=True)
            ]
            results.append(assess(model, words, dataset.acoustic_output(cut), rater=0, force=True))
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
