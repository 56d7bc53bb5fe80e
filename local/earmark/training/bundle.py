"""Between a model, as scoring has it, and its networks in torch."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from earmark.features.projection import Projection
from earmark.io.arrays import prefixed, under
from earmark.scoring.acoustic_models import AcousticModel, GaussianStates
from earmark.scoring.model import CLASSIFIER, NATIVE, Model, ModelConfig, ensemble
from earmark.scoring.phone_features import acoustic_size
from earmark.training.acoustic_network import PosteriorNetwork
from earmark.training.export import acoustic_graph, classifier_graph, encoder_graph, scorer_graph
from earmark.training.hardware import device
from earmark.training.phone_classifier import PhoneClassifier
from earmark.training.scorer_network import ScorerNetwork
from earmark.training.settings import NetworkSettings, ScorerSettings
from earmark.training.tensors import arrays_of, tensors_of


def bundle(
    config: ModelConfig,
    projection: Projection,
    hmm: GaussianStates,
    acoustic: Sequence[AcousticModel],
    native: AcousticModel | None,
    scorers: Sequence[ScorerNetwork],
    classifier: PhoneClassifier,
) -> Model:
    weights = prefixed("projection", projection.arrays) | prefixed("hmm", hmm.arrays)
    weights |= ensemble("acoustic", [member.network.weights for member in acoustic])
    weights |= prefixed(NATIVE, native.network.weights if native else {})
    weights |= ensemble("scorer", [arrays_of(member) for member in scorers])
    weights |= prefixed(CLASSIFIER, arrays_of(classifier))
    graphs = {
        "encoder": encoder_graph(config.encoder),
        "acoustic": acoustic[0].network.graph,
        "scorer": scorer_graph(scorers[0]),
        "classifier": classifier_graph(classifier),
    }
    return Model(config, weights, graphs)


def scorer_settings(config: ModelConfig) -> ScorerSettings:
    return msgspec.convert(config.scorer, ScorerSettings)


def scorer_networks(model: Model) -> list[ScorerNetwork]:
    """For further training. `Model.with_scorers` takes them back."""
    return [_scorer_network(model.config, member) for member in model.members("scorer")]


def format_1_graphs(config: ModelConfig, weights: Mapping[str, np.ndarray]) -> dict[str, bytes]:
    """Format 1 had the same weights under the same names, and ran them in torch."""
    acoustic = msgspec.convert(config.acoustic, NetworkSettings)
    scorer = _scorer_network(config, under("scorer.0", weights))
    return {
        "encoder": encoder_graph(config.encoder),
        "acoustic": acoustic_graph(PosteriorNetwork.restore(acoustic, tensors_of(under("acoustic.0", weights)))),
        "scorer": scorer_graph(scorer),
        "classifier": classifier_graph(PhoneClassifier(scorer.phones, scorer.encoder.in_features, hears_clarity=False)),
    }


def _scorer_network(config: ModelConfig, weights: Mapping[str, np.ndarray]) -> ScorerNetwork:
    sizes = len(config.phones), weights["encoder.weight"].shape[1], len(config.assessors), config.panel
    streams = weights["acoustic.weight"].shape[1] // acoustic_size(len(config.phones))
    network = ScorerNetwork(scorer_settings(config), *sizes, streams)
    network.load_state_dict(tensors_of(weights))
    return network.eval().to(device())
