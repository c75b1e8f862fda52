import os
import shutil

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, T5EncoderModel

from narrative_layers.embed.batching import large_batches_in_turn
from narrative_layers.embed.encoders import resolve_encoders
from narrative_layers.embed.model import Embedder
from narrative_layers.errors import UserError
from narrative_layers.geometry.gdv import gdv
from narrative_layers.jobs.embed import explaining_failures
from narrative_layers.models import packing
from narrative_layers.models.devices import CPU, choose_device
from narrative_layers.models.hub import download
from study import EXCERPTS, ROOT
from untrained import SMALL, save_untrained

POOLINGS = ["cls", "mean", "last"]
TEXTS = [*EXCERPTS.values(), "No.", "Go.", (ROOT / "resources/excerpts/jane-eyre.txt").read_text()]
# name: layers, causal, longest input
ARCHITECTURES = {
    "google-bert/bert-base-uncased": (13, False, 512),
    "FacebookAI/roberta-base": (13, False, 512),
    "openai-community/gpt2": (13, True, 1024),
    "google-t5/t5-small": (7, False, 512),
}


def gathered(batches, pooling):
    rows = {i: p[pooling][:, k] for positions, p in batches for k, i in enumerate(positions)}
    return np.stack([rows[i] for i in range(len(rows))], axis=1)


def one_at_a_time(folder, texts, causal=False):
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    model = model.encoder if model.config.is_encoder_decoder else model
    with torch.no_grad():
        outputs = [
            model(**tokenizer(t, return_tensors="pt"), output_hidden_states=True) for t in texts
        ]
    states = [torch.cat(output.hidden_states).numpy() for output in outputs]
    pooled = zip(*((s[:, 0], s[:, causal:].mean(axis=1), s[:, -1]) for s in states), strict=True)
    return {name: np.stack(rows, axis=1) for name, rows in zip(POOLINGS, pooled, strict=True)}


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_batches_equal_plain_transformers_one_text_at_a_time(name, tmp_path):
    [described] = resolve_encoders([name], ["mean"], tmp_path).values()
    folder = download(described.source, "encoders")
    embedder, expected = (
        Embedder(folder, choose_device(1)),
        one_at_a_time(folder, TEXTS, described.causal),
    )
    assert (described.layers, described.causal, embedder.max_length) == ARCHITECTURES[name]
    assert embedder.may_pad
    assert len(embedder.hooks.sites) == described.layers  # so each is pooled as it is produced
    assert embedder.causal == described.causal
    tokens, _ = embedder.tokenize(TEXTS)
    padded = [(range(len(TEXTS)), embedder.forward(tokens, POOLINGS))]
    for batches in (padded, list(embedder.embed(tokens, POOLINGS))):
        for pooling in POOLINGS:
            # GPT-2 and T5 reach the thousands, where plain float32 is itself 1e-3 off float64.
            largest = np.abs(expected[pooling]).max(axis=-1, keepdims=True)
            scale = 1 if "bert" in name else largest.clip(10) / 10
            # GPT-2's first token, which no study may pool, rounds ten times as much as the rest.
            limit = 3e-4 if described.causal and pooling == "cls" else 1e-4
            assert (np.abs(gathered(batches, pooling) - expected[pooling]) / scale).max() < limit
    if not described.causal:
        shortcut = Embedder(folder, choose_device(1), cls_only=True).embed(tokens, ["cls"])
        assert gathered(shortcut, "cls") == pytest.approx(gathered(batches, "cls"), abs=1e-4)


def test_a_checkpoint_of_an_encoder_alone(tmp_path):
    source = download("google-t5/t5-small", "encoders")
    T5EncoderModel.from_pretrained(source).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(source).save_pretrained(tmp_path)
    alone, whole = (Embedder(f).forward([[5, 6, 1]], ["mean"])["mean"] for f in (tmp_path, source))
    assert alone == pytest.approx(whole)


def test_long_texts_are_truncated_keeping_the_end_token(encoder):
    embedder = Embedder(encoder, max_length=10)
    tokens, counts = embedder.tokenize(["word " * 8, "word " * 9])
    assert [each.truncated for each in counts] == [False, True]
    assert tokens[0] == tokens[1]


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError(),
        torch.AcceleratorError("CUDA error: out of memory"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("MPS backend out of memory (MPS allocated"),
        RuntimeError("Invalid buffer size: 12.00 GB"),
    ],
)
def test_batches_shrink_when_memory_runs_out(encoder, error):
    embedder = Embedder(encoder)
    tokens, _ = embedder.tokenize(TEXTS)
    lengths, expected = list(map(len, tokens)), embedder.forward(tokens, ["mean"])["mean"]

    def with_room_for(texts):
        def forward(batch):
            if len(batch) > texts:
                raise error
            return embedder.forward([tokens[i] for i in batch], ["mean"])

        return list(large_batches_in_turn(forward, lengths, may_pad=True))

    assert gathered(with_room_for(2), "mean") == pytest.approx(expected, abs=1e-4)
    with pytest.raises(UserError, match=f"One text of {max(lengths)} tokens does not fit"):
        with_room_for(0)


# model type: settings, whether it ignores padding
UNTRAINED = {
    "albert": ({}, True),
    "deberta-v2": ({}, True),
    "gpt2": ({}, True),
    "llama": ({"num_key_value_heads": 2}, True),
    "longformer": ({"attention_window": 8}, True),
    "modernbert": ({"local_attention": 4}, True),
    "mpnet": ({}, True),
    "mixtral": ({"num_key_value_heads": 2}, True),
    "convbert": ({"embedding_size": 64}, False),
    "fnet": ({}, False),
    "mobilebert": ({"embedding_size": 32, "intra_bottleneck_size": 32}, False),
}


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """torch's own layers, which compute in bfloat16 on every processor."""
    monkeypatch.setattr("narrative_layers.embed.model.fastest_linear", lambda dtype: None)


@pytest.mark.parametrize("layers", ["packed", "plain"])
@pytest.mark.parametrize("kind", UNTRAINED)
def test_a_vector_does_not_depend_on_the_rest_of_its_batch(kind, layers, tmp_path, request):
    if layers == "plain":
        request.getfixturevalue("as_on_a_gpu")
    settings, ignores_padding = UNTRAINED[kind]
    save_untrained(kind, SMALL | settings, tmp_path)
    texts = [" ".join(TEXTS[0].split()[:count]) for count in (2, 3, 9, 14, 15)]
    expected = one_at_a_time(tmp_path, texts, causal=kind in ("gpt2", "llama", "mixtral"))
    for precision, tolerance in (("float32", 1e-5), ("bfloat16", 0.03)):
        embedder = Embedder(tmp_path, choose_device(1), precision)
        assert embedder.may_pad == ignores_padding
        batches = list(embedder.embed(embedder.tokenize(texts)[0], POOLINGS))
        assert (len(batches) < len(texts)) == ignores_padding
        shortcut = Embedder(tmp_path, choose_device(1), precision, cls_only=True)
        checks = [(pooling, batches) for pooling in POOLINGS]
        checks.append(("cls", shortcut.embed(embedder.tokenize(texts)[0], ["cls"])))
        for pooling, found in checks:
            error = np.linalg.norm(gathered(found, pooling) - expected[pooling], axis=-1)
            assert (error < tolerance * np.linalg.norm(expected[pooling], axis=-1)).all()


def test_very_long_texts_are_never_padded():
    batches = large_batches_in_turn(len, [4100, 4090, 4090, 2000, 5], may_pad=True)
    assert [positions for positions, _ in batches] == [[0], [1, 2], [3, 4]]


def test_a_model_that_merges_tokens_serves_for_cls_alone(tmp_path):
    settings = {"block_sizes": [1, 1], "d_model": 64, "architectures": ["FunnelBaseModel"]}
    save_untrained("funnel", settings, tmp_path)
    embedder = Embedder(tmp_path, cls_only=True)
    tokens, _ = embedder.tokenize(TEXTS[:2])
    expected = AutoModel.from_pretrained(tmp_path)(torch.tensor(tokens[:1])).last_hidden_state
    found = gathered(embedder.embed(tokens, ["cls"]), "cls")
    assert found[-1, 0] == pytest.approx(expected[0, 0].detach().numpy(), abs=1e-4)
    with pytest.raises(UserError, match=r"merges tokens.*Use \[cls\]"):
        embedder.forward(tokens, ["mean"])


def test_a_model_that_fails_in_bfloat16_says_what_to_do(tmp_path, as_on_a_gpu):
    save_untrained("deberta", SMALL, tmp_path)
    explaining = explaining_failures("deberta", CPU, "bfloat16")
    with pytest.raises(UserError, match="Use precision: float32"), explaining:
        Embedder(tmp_path, precision="bfloat16").forward([[101, 7, 102]], ["mean"])


def test_bfloat16_is_close_and_random_weights_are_seeded(encoder):
    def vectors(**options):
        embedder = Embedder(encoder, **options)
        return gathered(embedder.embed(embedder.tokenize(TEXTS)[0], ["mean"]), "mean")[-1]

    full, half, random = vectors(), vectors(precision="bfloat16"), vectors(random_seed=1)
    assert not np.array_equal(full, half)
    assert gdv(half, "aaabbb") == pytest.approx(gdv(full, "aaabbb"), abs=1e-3)
    assert np.array_equal(random, vectors(random_seed=1))
    assert not np.allclose(random, full, atol=0.1)


@pytest.mark.parametrize("name", ["openai-community/gpt2", "google-t5/t5-small"])
def test_other_architectures_are_close_in_bfloat16(name):
    folder = download(name, "encoders")
    full, half = (
        Embedder(folder, precision=precision).forward([[50, 60, 70, 1]], ["mean"])["mean"]
        for precision in ("float32", "bfloat16")
    )
    assert (np.linalg.norm(half - full, axis=-1) < 0.05 * np.linalg.norm(full, axis=-1)).all()


def test_matrices_are_loaded_in_the_precision_asked_for(encoder, as_on_a_gpu):
    layers = Embedder(encoder, precision="bfloat16").model.modules()
    assert {m.weight.dtype for m in layers if isinstance(m, torch.nn.Linear)} == {torch.bfloat16}


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_a_packed_layer_gives_the_same_product_and_leaves_a_tied_weight_whole(dtype):
    # oneDNN multiplies float32 on any processor, even where it is not chosen.
    packed = packing.OneDnnLinear if dtype == torch.float32 else packing.fastest_linear(dtype)
    if not (packed and torch.backends.mkldnn.is_available()):
        pytest.skip("this processor keeps torch's own layers")
    torch.manual_seed(0)
    model, x = torch.nn.Sequential(torch.nn.Linear(2048, 2048, dtype=dtype)), torch.randn(3, 2048)
    weight, copy = model[0].weight, model[0].weight.detach().float().clone()
    expected = x @ copy.T + model[0].bias.float()
    packing.pack_linear_layers(model, packed)
    tolerance = 1e-5 if model[0].dtype == torch.float32 else 1e-2
    assert (model(x) - expected).norm() < tolerance * expected.norm()
    assert torch.equal(weight.float(), copy)


def test_cls_on_a_causal_model_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"Use poolings: \[mean, last\]"):
        resolve_encoders(["openai-community/gpt2"], ["cls"], tmp_path)


def test_remote_code_stays_off(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "x", "auto_map": {"AutoConfig": "m.C"}}')
    (tmp_path / "m.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(UserError, match="without remote code"):
        resolve_encoders([str(tmp_path)], ["mean"], tmp_path / "pins")
    assert not (tmp_path / "ran").exists()


def test_missing_weights_are_not_silently_random(encoder, tmp_path):
    config = shutil.copytree(encoder, tmp_path / "m") / "config.json"
    config.write_text(
        config.read_text().replace('"num_hidden_layers": 1', '"num_hidden_layers": 2')
    )
    with pytest.raises(UserError, match=r"no weights for encoder\.layer\.1"):
        Embedder(config.parent)


def test_an_edited_folder_is_a_new_revision(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "m")

    def revision():
        [described] = resolve_encoders([str(folder)], ["cls"], tmp_path / "pins").values()
        return described.revision

    before = revision()
    (folder / "config.json").touch()
    assert revision() == before
    weights = folder / "model.safetensors"
    old, content = weights.stat(), weights.read_bytes()
    weights.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    os.utime(weights, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert revision() != before
