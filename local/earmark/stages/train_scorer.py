"""Stage 7 for the scorer: a model folder that `earmark score --model` reads, and its predictions."""

from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from lhotse import MonoCut

from earmark.audit.folder import PREDICTIONS
from earmark.console import log, progress
from earmark.corpus.leaks import fingerprints
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.tables import write_table
from earmark.corpus.text import Word
from earmark.corpus.utterance import SPLITS, Split
from earmark.cuts.aligned import OWN_LEXICON
from earmark.cuts.manifests import read_audio_digests
from earmark.errors import DivergedError
from earmark.evaluation.confidence import UNTOUCHED
from earmark.evaluation.labelled import reported_splits
from earmark.evaluation.predictions import from_assessments, phone_table, write_history, write_predictions
from earmark.io.files import read_text
from earmark.scoring.assess import assess
from earmark.scoring.model import Model, ModelConfig, Thresholds
from earmark.scoring.phone_features import LAYOUT
from earmark.scoring.results import Assessment
from earmark.stages import start
from earmark.stages.features import SIGNATURE, read_projection
from earmark.stages.record import SCRATCH
from earmark.stages.scorer_dataset import ScorerDataset
from earmark.stages.settings import Settings
from earmark.training.bundle import bundle
from earmark.training.calibration import calibrate
from earmark.training.error_injection import ErrorInjector
from earmark.training.examples import RatedRecording
from earmark.training.fitting import Histories, Sentences, refit, train_scorers
from earmark.training.phone_classifier import train_classifier

RatedRecordings = list[tuple[MonoCut, RatedRecording]]


def train(settings: Settings, data: Path, features: Path, posteriors: Path, gop: Path, out: Path) -> None:
    dataset, base = ScorerDataset(settings, data, posteriors, gop), start.load(data)
    if base and not dataset.assessors:
        log("There are no ratings to learn from, so the model stays as it was.")
        model, histories = base, Histories()
    else:
        layout = base.config.features if base else LAYOUT
        train, dev = dataset.recordings("train", layout), dataset.recordings("dev", layout)
        if not (train and dev):
            raise DivergedError("scorer found no word of any text in train or in dev. Check the texts and the audio.")
        recordings = [[recording for _, recording in pairs] for pairs in (train, dev)]
        sentences = Sentences.of(*recordings)
        if base:
            model, histories = refit(base, dataset.assessors, settings.start, sentences, out / SCRATCH)
        else:
            model, histories = _from_nothing(dataset, sentences, train, dev, features, out / SCRATCH)
            model.config.thresholds = calibrate(model, *recordings)
            log(f"Chose {model.config.thresholds}.")
        learnt = dataset.labelled["train"].utterances + dataset.labelled["dev"].utterances
        model.config.speakers = sorted({utterance.speaker for utterance in learnt}.union(model.config.speakers))
        model.config.recordings = model.config.recordings | fingerprints(learnt, read_audio_digests(data))
    if (data / OWN_LEXICON).exists():
        model.lexicon = Lexicon.read(data / OWN_LEXICON)
    write_history(out, histories)
    model.save(out)
    _predict(model, dataset, out)
    if base and dataset.assessors:
        _predict_untouched(base, dataset, out / UNTOUCHED)


def _from_nothing(
    dataset: ScorerDataset,
    sentences: Sentences,
    train: RatedRecordings,
    dev: RatedRecordings,
    features: Path,
    checkpoints: Path,
) -> tuple[Model, Histories]:
    settings, phones, projection = dataset.settings, dataset.language.phones, read_projection(features)
    scorers, histories = train_scorers(settings.scorer, len(phones), sentences, checkpoints)
    injector = ErrorInjector(phones, [example.phone_features for example in sentences.train])
    classifier, histories["classifier"] = train_classifier(
        len(phones),
        projection.features,
        settings.scorer.matcher,
        chain(dataset.with_injected_errors(train, injector), dataset.synthetic(injector, projection)),
        dataset.with_injected_errors(dev, injector),
        checkpoints / "classifier.safetensors",
    )
    config = ModelConfig(
        phones=phones.names,
        assessors=dataset.assessors,
        panel=len(dataset.assessors),
        rated=sentences.rated,
        encoder=settings.encoder,
        encoder_signature=read_text(features / SIGNATURE),
        align=settings.align,
        acoustic=msgspec.to_builtins(settings.posteriors.encoder),
        scorer=msgspec.to_builtins(settings.scorer),
        penalties=settings.leniency,
        thresholds=Thresholds(),
    )
    return bundle(config, projection, dataset.hmm, dataset.networks.all, scorers, classifier), histories


def _predict(model: Model, dataset: ScorerDataset, out: Path) -> None:
    predictions, tables = {}, []
    for_audit = len(dataset.assessors) > 1 and not np.isnan(dataset.labelled["train"].phone_errors).all()
    for split in SPLITS if for_audit else reported_splits(dataset.settings.labels):
        part, results = dataset.labelled[split], _assessed(model, dataset, split)
        predictions[split] = from_assessments(results, part, model.phones)
        tables += [phone_table(results, part)] if for_audit else []
    write_predictions(out, predictions)
    if for_audit:
        write_table(out / PREDICTIONS.name, pd.concat(tables))


def _predict_untouched(base: Model, dataset: ScorerDataset, out: Path) -> None:
    parts = {split: dataset.labelled[split] for split in reported_splits(dataset.settings.labels)}
    write_predictions(out, {s: from_assessments(_assessed(base, dataset, s), parts[s], base.phones) for s in parts})


def _assessed(model: Model, dataset: ScorerDataset, split: Split) -> list[Assessment]:
    part, results = dataset.labelled[split], []
    for cut, utterance, alignment in progress(
        zip(part.cuts, part.utterances, part.alignments, strict=True), f"scorer: scoring {split}", len(part.cuts)
    ):
        words = [
            Word(text, (tuple(said),)) for text, said in zip(utterance.words, alignment.pronunciations, strict=True)
        ]
        results.append(assess(model, words, dataset.acoustic_output(cut), rater=0, force=True))
    return results
