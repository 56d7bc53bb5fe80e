"""Scoring a corpus's utterance as `earmark score` would, but from its stored features."""

from msgspec.structs import replace

from earmark.corpus.utterance import Utterance
from earmark.cuts.aligned import Language
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.assembly import Marker
from earmark.scoring.assess import assess
from earmark.scoring.model import Model
from earmark.scoring.results import Assessment


def assess_utterance(
    model: Model, language: Language, utterance: Utterance, acoustic: AcousticOutput, force: bool
) -> Assessment:
    result = assess(
        model, language.words(utterance), acoustic, Marker(model), force, None if utterance.phones else "any"
    )
    return replace(result, id=utterance.id, text=" ".join(utterance.words))
