import numpy as np
import pytest
import torch
import transformers
from sklearn.decomposition import PCA

from earmark.errors import InputError
from earmark.features.encoder import Encoder
from earmark.features.frames import frame_count
from earmark.features.projection import Projection
from earmark.io.hub import locate
from earmark.training.hardware import fast_dtype

NOISE = np.random.default_rng(0).standard_normal(480_000, np.float32) / 10


def test_whisper_equals_the_reference_implementation(say):
    samples = np.pad(np.resize(say("the quick brown fox jumps over the lazy dog"), 478_000), 1000)
    features = transformers.WhisperFeatureExtractor()(samples, sampling_rate=16000, return_tensors="pt").input_features
    with torch.no_grad():
        reference = transformers.WhisperModel.from_pretrained(
            locate("openai/whisper-tiny", ["config.json", "model.safetensors"])
        ).encoder
        theirs = reference(features, output_hidden_states=True).hidden_states[2][0]
        (ours,) = Encoder("openai/whisper-tiny", [2])._network(torch.from_numpy(samples[:-1]))
    assert (ours - theirs).norm() / theirs.norm() < (1e-3 if fast_dtype() == torch.float32 else 5e-2)


@pytest.fixture(scope="module")
def small_wav2vec2(tmp_path_factory):
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    folder = tmp_path_factory.mktemp("wav2vec2")
    transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(conv_dim=[8] * 7, **sizes)).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("samples", [1600, 1840, 16_159, 160_240, 400_000])
def test_every_pair_of_frames_gets_one_encoder_frame(samples, small_wav2vec2):
    for name in ("openai/whisper-tiny", str(small_wav2vec2)):
        pieces = list(Encoder(name, [1, 2]).pieces(NOISE[:samples]))
        assert torch.cat(pieces, dim=1).shape[:2] == (2, -(-frame_count(samples) // 2))


def test_a_bad_encoder_is_named(small_wav2vec2, tmp_path):
    with pytest.raises(InputError, match="has 3 layers"):
        Encoder(str(small_wav2vec2), [9])
    (tmp_path / "config.json").write_bytes(
        (locate("openai/whisper-tiny", ["config.json", "model.safetensors"]) / "config.json").read_bytes()
    )
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(InputError, match="damaged"):
        Encoder(str(tmp_path), [1])


def test_projection_is_pca_of_the_standardised_frames():
    generator = np.random.default_rng(0)
    frames = (generator.normal(size=(2000, 6)) @ generator.normal(size=(6, 6)) + 3).astype(np.float32)
    pieces = torch.from_numpy(frames)[None].split(500, dim=1)
    ours = Projection.fit(pieces, 3)(pieces)
    theirs = PCA(3).fit_transform((frames - frames.mean(axis=0)) / frames.std(axis=0))
    assert abs(np.corrcoef(ours.T, theirs.T)[:3, 3:]) == pytest.approx(np.eye(3), abs=0.01)
