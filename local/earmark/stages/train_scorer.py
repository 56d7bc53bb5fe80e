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
from earmark.evaluation.labelled import Labelled, read_labelled, reported_splits
from earmark.evaluation.predictions import from_assessments, phone_table, write_history, write_predictions
from earmark.io.files import read_text
from earmark.parallel import map_on_cores
from earmark.scoring.assembly import Marker
from earmark.scoring.assess import assess
from earmark.scoring.model import Model, ModelConfig
from earmark.scoring.phone_features import LAYOUT
from earmark.scoring.results import Assessment
from earmark.stages import start
from earmark.stages.features import SIGNATURE, read_projection
from earmark.stages.job import Job
from earmark.stages.record import SCRATCH
from earmark.stages.scorer_dataset import ScorerDataset
from earmark.stages.settings import Settings
from earmark.training.bundle import bundle
from earmark.training.calibration import UNCALIBRATED, calibrated, least_fit
from earmark.training.error_injection import ErrorInjector
from earmark.training.examples import RatedRecording
from earmark.training.fitting import Histories, Sentences, refit, train_scorers
from earmark.training.impression import with_impression
from earmark.training.phone_classifier import train_classifier

RatedRecordings = list[tuple[MonoCut, RatedRecording]]


def train(settings: Settings, data: Path, features: Path, posteriors: Path, gop: Path, out: Path) -> None:
    dataset, base = ScorerDataset(settings, data, features, posteriors), start.load(data)
    model, labelled = _fit(dataset, base, out), read_labelled(data, gop, settings.labels)
    _predict(model, dataset, labelled, out)
    if base and dataset.assessors:
        parts = {split: labelled[split] for split in reported_splits(settings.labels)}
        untouched = {
            s: from_assessments(_assessed(base, dataset, part), part, base.phones) for s, part in parts.items()
        }
        write_predictions(out / UNTOUCHED, untouched)


def train_alone(job: Job, data: Path, features: Path, posteriors: Path, out: Path) -> None:
    """The model and no predictions, for a recipe that has no stage 8."""
    _fit(ScorerDataset(job.settings, data, features, posteriors), None, out)


def _fit(dataset: ScorerDataset, base: Model | None, out: Path) -> Model:
    settings, data = dataset.settings, dataset.data
    if base and not dataset.assessors:
        log("There are no ratings to learn from, so the model stays as it was.")
        model, histories = base, Histories()
    else:
        layout = base.config.features if base else LAYOUT
        train, dev = dataset.recordings("train", layout), dataset.recordings("dev", layout)
        if not (train and dev):
            raise DivergedError("scorer found no word of any text in train or in dev. Check the texts and the audio.")
        sentences = Sentences.of(*([recording for _, recording in pairs] for pairs in (train, dev)))
        if base:
            model, histories = refit(base, dataset.assessors, settings.start, sentences, out / SCRATCH)
        else:
            model, histories = _from_nothing(dataset, sentences, train, dev, out / SCRATCH)
        thresholds = calibrated(model.config.thresholds, dataset.assessed(model, "dev"), settings.scorer)
        if not base:  # a refit leaves the acoustic networks, and so the fit, as they were
            unheard = dev + [pair for pair in train if dataset.networks.holds_out(pair[1].speaker)]
            thresholds.least_fit = least_fit([each.fit for _, each in unheard if not each.has_splices], settings.scorer)
        log(f"Chose {thresholds}.")
        model.config.thresholds = thresholds
        model.config.speakers = sorted({u.speaker for u in dataset.utterances}.union(model.config.speakers))
        originals = [u for u in dataset.utterances if not Path(u.audio).is_relative_to(data.resolve())]  # not copies
        model.config.recordings = model.config.recordings | fingerprints(originals, read_audio_digests(data))
    if (data / OWN_LEXICON).exists():
        model.lexicon = Lexicon.read(data / OWN_LEXICON)
    write_history(out, histories)
    model.save(out)
    return model


def _from_nothing(
    dataset: ScorerDataset, sentences: Sentences, train: RatedRecordings, dev: RatedRecordings, checkpoints: Path
) -> tuple[Model, Histories]:
    settings, phones, projection = dataset.settings, dataset.language.phones, read_projection(dataset.features)
    scorers, histories = train_scorers(settings.scorer, len(phones), sentences, checkpoints)
    recordings = [recording for _, recording in train]
    injector = ErrorInjector(phones, [recording.observation.views[0] for recording in recordings])
    classifier, histories["classifier"] = train_classifier(
        len(phones),
        projection.features,
        scorers[0].streams,
        settings.scorer.matcher,
        chain(dataset.with_injected_errors(train, injector), dataset.synthetic(recordings, injector)),
        dataset.with_injected_errors(dev, injector),
        checkpoints / "classifier.safetensors",
    )
    config = ModelConfig(
        phones=phones.names,
        assessors=dataset.assessors,
        panel=len(dataset.assessors),
        rated=sentences.rated,
        encoder=settings.encoder,
        encoder_signature=read_text(dataset.features / SIGNATURE),
        align=settings.align,
        acoustic=msgspec.to_builtins(settings.posteriors.encoder),
        scorer=msgspec.to_builtins(settings.scorer),
        penalties=settings.leniency,
        thresholds=UNCALIBRATED,
    )
    model = bundle(config, projection, dataset.hmm, dataset.networks.all, dataset.networks.native, scorers, classifier)
    model.adapter = start.adapter(dataset.data)
    return with_impression(model, recordings), histories


def _predict(model: Model, dataset: ScorerDataset, labelled: dict[Split, Labelled], out: Path) -> None:
    predictions, tables = {}, []
    for_audit = len(dataset.assessors) > 1 and not np.isnan(labelled["train"].phone_errors).all()
    for split in SPLITS if for_audit else reported_splits(dataset.settings.labels):
        part, results = labelled[split], _assessed(model, dataset, labelled[split])
        predictions[split] = from_assessments(results, part, model.phones)
        tables += [phone_table(results, part)] if for_audit else []
    write_predictions(out, predictions)
    if for_audit:
        write_table(out / PREDICTIONS.name, pd.concat(tables))


def _assessed(model: Model, dataset: ScorerDataset, part: Labelled) -> list[Assessment]:
    def result_of(number: int) -> Assessment:
        pairs = zip(part.utterances[number].words, part.alignments[number].pronunciations, strict=True)
        words = [Word(text, (tuple(said),)) for text, said in pairs]
        return assess(model, words, dataset.acoustic_output(part.cuts[number]), Marker(model), force=True)

    return list(progress(map_on_cores(result_of, range(len(part.cuts))), "scorer: scoring", len(part.cuts)))
