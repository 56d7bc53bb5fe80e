"""A recipe's settings, gathered from the folders that own them."""

import tomllib
from pathlib import Path
from typing import Any

from earmark.alignment.settings import AlignSettings, DecodingPenalties
from earmark.asim.settings import ModelSettings
from earmark.comparison.settings import VoteSettings
from earmark.config import changed
from earmark.corpus.settings import ManifestSettings, ValidationSettings
from earmark.errors import InputError
from earmark.evaluation.settings import LabelSettings
from earmark.features.settings import EncoderSettings
from earmark.io.files import read_text
from earmark.training.settings import AdaptSettings, PosteriorSettings, ScorerSettings, StartSettings
from earmark.training.stress_settings import StressClipSettings, StressSettings


class Settings(ModelSettings, frozen=True):
    corpus: dict[str, Any] = {}  # the recipe's own
    manifests: ManifestSettings = ManifestSettings()
    validation: ValidationSettings = ValidationSettings()
    start: StartSettings = StartSettings()
    encoder: EncoderSettings = EncoderSettings()
    adapt: AdaptSettings = AdaptSettings()
    align: AlignSettings = AlignSettings()
    posteriors: PosteriorSettings = PosteriorSettings()
    labels: LabelSettings = LabelSettings()
    scorer: ScorerSettings = ScorerSettings()
    stress_clips: StressClipSettings = StressClipSettings()
    stress: StressSettings = StressSettings()
    leniency: DecodingPenalties = DecodingPenalties()
    votes: VoteSettings = VoteSettings()


def read_settings(path: Path | None) -> Settings:
    if path is None:
        return Settings()
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML ({error}). Write [section] and then name = value.") from error
    settings = changed(Settings(), table, f"{path}: ")
    if lexicon := settings.validation.lexicon:
        settings = changed(settings, {"validation": {"lexicon": str((path.parent / lexicon).resolve())}})
    if corpus := settings.native.corpus:
        settings = changed(settings, {"native": {"corpus": str((path.parent / corpus).resolve())}})
    if (model := settings.start.model) not in ("", "auto", "default"):
        settings = changed(settings, {"start": {"model": str((path.parent / model).resolve())}})
    return settings
