import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import load_file, save_file
from sklearn.decomposition import PCA

from earmark.errors import InputError
from earmark.features import preparation
from earmark.features.encoder import Encoder
from earmark.features.families import log_mel, standardised
from earmark.features.frames import frame_count
from earmark.features.projection import Projection
from earmark.features.settings import EncoderSettings
from earmark.io.arrays import under
from earmark.training.export import encoder_graph, frozen_encoder
from earmark.training.whisper import WhisperLayers

NOISE = np.random.default_rng(0).standard_normal(480_000, np.float32) / 10
INT8_ERROR = 0.03


@pytest.fixture(autouse=True, scope="module")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EARMARK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    """Its weights are large enough for every layer to matter."""
    torch.manual_seed(0)
    sizes = {"d_model": 48, "encoder_layers": 4, "encoder_ffn_dim": 64, "decoder_layers": 0, "init_std": 0.1}
    transformers.WhisperModel(transformers.WhisperConfig(**sizes)).save_pretrained(
        folder := tmp_path_factory.mktemp("w")
    )
    return str(folder)


@pytest.fixture(scope="module", params=["Wav2Vec2", "Hubert", "WavLM"])
def wav2vec2(request, tmp_path_factory):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    config = getattr(transformers, f"{request.param}Config")(conv_dim=[8] * 7, initializer_range=0.1, **sizes)
    transformers.AutoModelForCTC.from_config(config).save_pretrained(folder := tmp_path_factory.mktemp("wav2vec2"))
    return str(folder)


def error(ours, theirs):
    theirs = torch.nn.functional.layer_norm(theirs, theirs.shape[-1:]).detach().numpy()
    assert ours.shape == theirs.shape
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)


def test_whisper_equals_the_reference_implementation(whisper):
    samples = np.pad(NOISE[:478_000] * np.sin(np.arange(478_000, dtype=np.float32) / 900), 1000)
    features = transformers.WhisperFeatureExtractor()(samples, sampling_rate=16000, return_tensors="pt").input_features
    assert log_mel(samples[:-1]) == pytest.approx(features[0].numpy(), abs=1e-3)
    states = transformers.WhisperModel.from_pretrained(whisper).encoder(features, output_hidden_states=True)
    ours = frozen_encoder(EncoderSettings(name=whisper, layers=(3, 1))).states(samples[:-1])
    assert error(ours, torch.cat([states.hidden_states[3], states.hidden_states[1]])) < INT8_ERROR


def test_wav2vec2_and_its_relatives_equal_the_reference_implementation(wav2vec2):
    inputs = torch.from_numpy(standardised(NOISE[:9000]))[None]
    states = transformers.AutoModel.from_pretrained(wav2vec2)(inputs, output_hidden_states=True).hidden_states
    encoder = frozen_encoder(EncoderSettings(name=wav2vec2, layers=(1, 2)))
    assert error(encoder.states(NOISE[:9000]), torch.cat(states[1:3])) < INT8_ERROR
    assert [piece.shape[:2] for piece in encoder.pieces(NOISE[:1840])] == [(2, 6)]


def test_half_rate_and_an_adapter_give_what_torch_does(whisper, tmp_path):
    settings = EncoderSettings(name=whisper, layers=(1, 3), half_rate_from=2)
    layers = WhisperLayers(preparation.read_config(settings), settings.layers, settings.half_rate_from)
    weights = under("encoder", load_file(Path(whisper) / "model.safetensors"))
    shapes = {"layers.1.fc1.weight.up": (64, 2), "layers.1.fc1.weight.down": (2, 48), "layers.2.fc2.bias": (48,)}
    shapes |= {"conv1.weight.up": (48, 1), "conv1.weight.down": (1, 240)}
    generator = np.random.default_rng(0)
    adapter = {name: generator.normal(0, 0.3, shape).astype(np.float16) for name, shape in shapes.items()}
    save_file(adapter, tmp_path / "adapter")
    weights["layers.1.fc1.weight"] += adapter["layers.1.fc1.weight.up"] @ adapter["layers.1.fc1.weight.down"]
    weights["conv1.weight"] += (adapter["conv1.weight.up"] @ adapter["conv1.weight.down"]).reshape(48, 80, 3)
    weights["layers.2.fc2.bias"] += adapter["layers.2.fc2.bias"]
    layers.load_state_dict({name: torch.from_numpy(weights[name]) for name in layers.state_dict()})

    graph = encoder_graph(settings)
    plain, adapted = Encoder(settings, graph), Encoder(settings, graph, tmp_path / "adapter")
    assert plain.signature == adapted.signature
    for samples in (NOISE[:8000], NOISE[:8320]):  # an odd number of frames, and an even one
        theirs = layers(torch.from_numpy(log_mel(samples))[None])[0]
        assert error(adapted.states(samples), theirs) < INT8_ERROR < error(plain.states(samples), theirs) / 5
    save_file({"layers.9.fc2.bias": adapter["layers.2.fc2.bias"]}, tmp_path / "adapter")
    with pytest.raises(InputError, match="adapter: it does not fit"):
        Encoder(settings, graph, tmp_path / "adapter")


def test_every_pair_of_frames_gets_one_encoder_frame(whisper):
    encoder = frozen_encoder(EncoderSettings(name=whisper, layers=(1, 2)))
    for samples in (1600, 1840, 16_159, 160_240, 400_000):
        states = np.concatenate(list(encoder.pieces(NOISE[:samples])), axis=1)
        assert states.shape[:2] == (2, -(-frame_count(samples) // 2))


def test_the_number_of_threads_changes_nothing(monkeypatch):
    encoder, results = frozen_encoder(EncoderSettings(name="openai/whisper-tiny", layers=(2,))), []
    for threads in (1, 3):
        monkeypatch.setattr("earmark.parallel.cores", lambda threads=threads: threads)
        results.append(encoder.states(NOISE[:70_000]))
    np.testing.assert_array_equal(*results)


def test_users_who_come_together_prepare_it_once(whisper, monkeypatch):
    settings, calls, prepare = EncoderSettings(name=whisper, layers=(4,)), [], preparation._prepare
    graph = encoder_graph(settings)
    monkeypatch.setattr(preparation, "_prepare", lambda *arguments: calls.append(prepare(*arguments)))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: Encoder(settings, graph).states(NOISE[:1600]), range(4)))
    assert (len(calls), np.ptp(results, axis=0).max()) == (1, 0)


def test_a_bad_encoder_is_named(whisper, tmp_path):
    with pytest.raises(InputError, match="has 4 layers"):
        frozen_encoder(EncoderSettings(name=whisper, layers=(9,)))
    shutil.copytree(whisper, tmp_path, dirs_exist_ok=True)
    settings, whole = EncoderSettings(name=str(tmp_path), layers=(1,)), (tmp_path / "model.safetensors").read_bytes()
    for damaged in (b"", b"half a download", whole[:20_000]):
        (tmp_path / "model.safetensors").write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            frozen_encoder(settings)


def test_projection_is_pca_of_the_standardised_frames():
    generator = np.random.default_rng(0)
    frames = (generator.normal(size=(2000, 6)) @ generator.normal(size=(6, 6)) + 3).astype(np.float32)
    pieces = np.split(frames[None], 4, axis=1)
    ours = Projection.fit(pieces, 3)(pieces)
    theirs = PCA(3).fit_transform((frames - frames.mean(axis=0)) / frames.std(axis=0))
    assert abs(np.corrcoef(ours.T, theirs.T)[:3, 3:]) == pytest.approx(np.eye(3), abs=0.01)
