"""Encoders as their publishers define them: each one's layers are right, or it is refused."""

import json
import shutil

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from narrative_layers.embed.encoders import resolve_encoders
from narrative_layers.embed.model import Embedder
from narrative_layers.errors import UserError
from narrative_layers.formats.corpus import Text, write_corpus
from narrative_layers.formats.layers import read_layer
from narrative_layers.jobs import download as download_job
from narrative_layers.jobs import embed
from narrative_layers.models.hub import download
from study import EXCERPTS
from untrained import SMALL, save_tokenizer, save_untrained

TEXT = EXCERPTS["storm"]
THREE = SMALL | {"num_hidden_layers": 3}
GROUPED = THREE | {"num_key_value_heads": 2, "head_dim": 16}
PICTURES = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "patch_size": 56}
TWO_SIDES = {"text_config": THREE, "vision_config": PICTURES | {"intermediate_size": 32}}
WORDS = {"vocab_size": SMALL["vocab_size"]}
# model type: settings, its list of blocks, any norm after the last, whether it reads left to right
ARCHITECTURES = {
    "bert": (THREE, "encoder.layer", None, False),
    "roberta": (THREE, "encoder.layer", None, False),
    "electra": (THREE, "encoder.layer", None, False),
    "deberta-v2": (THREE, "encoder.layer", None, False),
    "mpnet": (THREE, "encoder.layer", None, False),
    "distilbert": (THREE | {"hidden_dim": 64}, "transformer.layer", None, False),
    "modernbert": (THREE, "layers", "final_norm", False),
    "xlnet": (WORDS | {"d_model": 64, "n_layer": 3, "n_head": 4}, "layer", None, False),
    "bart": (
        WORDS | {"d_model": 64, "encoder_layers": 3, "decoder_layers": 1},
        "layers",
        None,
        False,
    ),
    "t5": (
        WORDS | {"d_model": 64, "num_layers": 3, "d_ff": 64},
        "block",
        "final_layer_norm",
        False,
    ),
    "clip": (TWO_SIDES, "encoder.layers", None, True),
    "siglip": (TWO_SIDES, "encoder.layers", None, False),
    "gpt2": (THREE, "h", "ln_f", True),
    "gpt_neox": (THREE, "layers", "final_layer_norm", True),
    "bloom": (THREE, "h", "ln_f", True),
    "falcon": (THREE, "h", "ln_f", True),
    "llama": (GROUPED | {"is_causal": False}, "layers", "norm", False),
    "mistral": (GROUPED, "layers", "norm", True),
    "qwen3": (GROUPED, "layers", "norm", True),
    "gemma2": (GROUPED, "layers", "norm", True),
    "olmo2": (GROUPED, "layers", "norm", True),
    "mixtral": (GROUPED, "layers", "norm", True),
    "mamba": (THREE, "layers", "norm_f", True),
    "mamba2": (THREE | {"num_heads": 4, "head_dim": 32, "n_groups": 1}, "layers", "norm_f", True),
    "falcon_mamba": (THREE, "layers", "norm_f", True),
    "rwkv": (THREE, "blocks", "ln_out", True),
}


def embedded(model, folder, texts=(TEXT,), authors="aa", **options):
    """The last token's vector in each layer, by the workflow's own jobs."""
    [encoder] = resolve_encoders([str(model)], ["last"], folder / "pins").values()
    corpus, weights = folder / "corpus.jsonl", folder / "weights.json"
    write_corpus(corpus, [Text("n", authors[n], n, False, text) for n, text in enumerate(texts)])
    download_job.run(weights, source={"model": encoder.source, "setting": "encoders"})
    layers = [folder / f"last/layer_{n:02d}.h5" for n in range(encoder.layers)]
    settings = {"precision": "float32", "max_length": None, "prefix": None, "random_seed": None}
    settings |= {"poolings": ["last"], "store": str(folder), "gpu": 0, "code": ""} | options
    embed.run(corpus, weights, layers, folder / "summary.json", encoder=vars(encoder), **settings)
    return [read_layer(path)[1] for path in layers]


def by_hooks(folder, blocks, norm):
    """What enters the first block, and what leaves each one."""
    model, states = AutoModel.from_pretrained(folder), []
    model = (
        model.encoder if model.config.is_encoder_decoder else getattr(model, "text_model", model)
    )
    *lower, top = model.get_submodule(blocks)
    lower[0].register_forward_pre_hook(lambda _, inputs: states.append(inputs[0]))
    for module in (*lower, model.get_submodule(norm) if norm else top):
        module.register_forward_hook(
            lambda *call: states.append(call[2] if torch.is_tensor(call[2]) else call[2][0])
        )
    with torch.no_grad():
        model(**AutoTokenizer.from_pretrained(folder)(TEXT, return_tensors="pt"))
    return [state.squeeze()[-1].numpy() for state in states]


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_each_layer_is_what_a_hook_sees_there(kind, tmp_path):
    settings, blocks, norm, is_causal = ARCHITECTURES[kind]
    save_untrained(kind, settings, folder := tmp_path / "model")
    found, expected = embedded(folder, tmp_path), by_hooks(folder, blocks, norm)
    assert len(found) == len(expected) == 4
    for [vector], state in zip(found, expected, strict=True):
        assert vector == pytest.approx(state, abs=1e-4 * float(abs(state).max()))
    if is_causal:
        with pytest.raises(UserError, match="reads left to right"):
            embedded(folder, tmp_path, poolings=["cls"])
    else:
        assert resolve_encoders([str(folder)], ["cls"], tmp_path / "pins")


UNFIT = {
    "canine": (SMALL, "cannot be numbered"),
    "funnel": (
        {"block_sizes": [1, 1], "d_model": 64, "architectures": ["FunnelModel"]},
        "numbered",
    ),
    "vit": (PICTURES, "does not run on text alone"),
}


@pytest.mark.parametrize("kind", UNFIT)
def test_an_unfit_model_is_refused_before_any_embedding(kind, tmp_path):
    settings, message = UNFIT[kind]
    AutoModel.from_config(AutoConfig.for_model(kind, **settings)).save_pretrained(tmp_path / "m")
    save_tokenizer(tmp_path / "m")
    with pytest.raises(UserError, match=message):
        embedded(tmp_path / "m", tmp_path)
    assert not (tmp_path / "embeddings").exists()


def test_an_adapter_or_custom_code_is_not_ignored(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "m")

    def with_code(name):
        config = json.loads((folder / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(config | {"auto_map": {"AutoModel": name}}))
        return folder

    for name in ("modeling_bert.OwnBertModel", "lab/code--own_layers.BertModel"):
        with pytest.raises(UserError, match="needs code of its own"):
            Embedder(with_code(name))
    assert Embedder(with_code("modeling_bert.BertModel")).layers == 2
    (folder / "adapter_config.json").write_text("{}")
    with pytest.raises(UserError, match="merge_and_unload"):
        Embedder(folder)


def test_a_sentence_transformer_gets_the_length_that_it_states():
    folder = download("sentence-transformers/all-MiniLM-L6-v2", "encoders")
    limits = [Embedder(folder, max_length=asked).max_length for asked in (None, 300, 9000)]
    assert limits == [256, 300, 512]


def test_a_prefix_goes_before_each_text_and_into_its_key_in_the_store(encoder, tmp_path, capsys):
    [prefixed] = embedded(encoder, tmp_path, prefix="query: ")[-1]
    [plain, spelt_out] = embedded(encoder, tmp_path, [TEXT, f"query: {TEXT}"])[-1]
    assert "1 forward passes for 2 texts" in capsys.readouterr().out
    assert prefixed == pytest.approx(spelt_out, abs=1e-5)
    assert prefixed != pytest.approx(plain, abs=1e-3)
