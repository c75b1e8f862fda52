"""Faults after which the workflow must not go on with a wrong result, or lose what was stored."""

import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from huggingface_hub import HfApi, constants
from transformers import AutoConfig, AutoModel

from fault_server import completion
from in_process import rewrite
from narrative_layers.embed.encoders import resolve_encoders
from narrative_layers.embed.model import Embedder
from narrative_layers.engine.spelling import validate_as_written
from narrative_layers.errors import UserError
from narrative_layers.formats.layers import read_layer
from narrative_layers.models.hub import download, unavailable
from narrative_layers.rewrite.history import open_store
from narrative_layers.rewrite.recording import record
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.validation import validate
from study import EXCERPTS, ROOT, Study
from test_architectures import embedded


def limit_file_size(study, limit):
    """Writes past this size fail, as they do on a full disk."""
    script = (
        "import os, resource, sys;"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}));"
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    study.launcher = [sys.executable, "-c", script]


def test_a_full_disk_commits_nothing(tmp_path, encoder):
    rows = [
        (n, a, f"{text} {a} {k}") for n, text in EXCERPTS.items() for a in "xy" for k in range(40)
    ]
    study = Study.of_table(tmp_path, encoder, rows)
    [name] = resolve_encoders([str(encoder)], ["cls"], tmp_path / "store/encoders")
    layer = f"results/small/embeddings/{name}/cls/layer_01.h5"
    limit_file_size(study, 500_000)  # a layer fits, and a shard of two layers does not
    assert study.run(layer, fails=True).output.count("The disk is full") == 1
    assert not list(tmp_path.glob("store/embeddings/*/cls/*"))

    study.launcher = []
    assert study.run(layer).forward_passes == 240
    assert read_layer(tmp_path / layer)[1].all()


def test_a_zeroed_shard_is_not_used(tmp_path, encoder, capsys):
    expected = embedded(encoder, tmp_path)
    [shard] = tmp_path.glob("embeddings/*/last/*")
    with h5py.File(shard, "r+") as file:
        file["vectors"][1] = 0
    assert np.array_equal(embedded(encoder, tmp_path), expected)
    assert capsys.readouterr().out.count("1 forward passes") == 2


def test_a_full_disk_is_found_before_anything_is_paid_for(paid, server):
    limit_file_size(paid, 300_000)
    assert paid.make_corpus(fails=True).output.count("The disk is full") == 1
    assert server.requests == []


def recorded(study):
    files = (study.folder / "resources/recordings").glob("*.jsonl")
    return sorted(line for path in files for line in path.read_bytes().splitlines())


def test_a_recording_replaces_the_store_and_never_loses_a_reply(paid, server, monkeypatch):
    def record_again():
        config = validate(paid.config)
        record(plan_tasks(config).values(), open_store(config), Path("resources/recordings/small"))

    monkeypatch.chdir(paid.folder)
    server.script = [completion("")]  # so that there is a rejected reply too
    paid.run("record")
    whole, corpus = recorded(paid), paid.corpus()
    assert len(whole) == len(paid.replies()) == 7
    shutil.rmtree("store/replies")
    paid.config["repeats"] = 1
    record_again()
    assert recorded(paid) == whole
    paid.config["repeats"] = 2
    rewrite(paid)
    assert (paid.corpus(), paid.replies()) == (corpus, {})

    shutil.rmtree("resources/recordings")
    with pytest.raises(UserError, match="nothing was recorded"):
        record_again()
    assert recorded(paid) == []


def test_half_a_download_is_not_a_model(encoder, tmp_path, monkeypatch):
    repository, commit = tmp_path / "models--org--model", "0" * 40
    snapshot = repository / "snapshots" / commit
    AutoModel.from_pretrained(encoder).save_pretrained(snapshot, max_shard_size="5MB")
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)

    def offline(*arguments, **options):
        raise ConnectionError("offline")

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(HfApi, "model_info", offline)
    assert download("org/model", "encoders") == snapshot
    max(snapshot.glob("*.safetensors")).unlink()
    with pytest.raises(UserError, match="did not give it"):
        download("org/model", "encoders")
    with pytest.raises(UserError, match="incomplete"):
        download(str(snapshot), "encoders")


def test_a_model_downloaded_once_is_found_offline(tmp_path, monkeypatch):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    folder = download(name, "encoders")
    assert [path.name for path in folder.glob("*model*")] == ["model.safetensors"]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert download(name, "encoders") == folder
    assert folder.is_relative_to(tmp_path)


def test_a_study_is_named_as_it_was_typed(tmp_path, encoder):
    study = Study.of_table(tmp_path, encoder, [("a", "b", "c")] * 2)
    study.run("results/2027_01/corpus.jsonl", "--config", "study=2027_01")
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["2027_01"]


@pytest.mark.parametrize(("written", "read"), [("010", 8), ("1.10", 1.1), ("1984", 1984)])
def test_numbers_in_a_config_file(tmp_path, written, read):
    file = tmp_path / "config.yaml"
    file.write_text(f"study: {written}\nauthors: [{{name: {written}, style: Poe}}]")
    narratives = [{"name": "a", "file": str(ROOT / "resources/excerpts/jane-eyre.txt")}]
    raw = {"study": read, "narratives": narratives, "authors": [{"name": "x", "style": "Poe"}]}
    assert validate_as_written(raw, [file], []).study == written
    raw["authors"][0]["name"] = read
    if written == str(read):
        assert validate_as_written(raw, [file], []).authors[0].name == written
    else:
        with pytest.raises(UserError, match=f"Write '{written}' in quotes"):
            validate_as_written(raw, [file], [])


def test_an_encoder_that_cannot_read_an_author_is_refused(tmp_path, encoder):
    texts = [*EXCERPTS.values(), "渡船凌晨启航\uff0c玛塔凭栏凝望。"]
    with pytest.raises(UserError, match=r"cannot read this corpus: unknown.*'鲁迅'.*multilingual"):
        embedded(encoder, tmp_path, texts, authors=["plain"] * len(EXCERPTS) + ["鲁迅"])
    assert not list(tmp_path.glob("embeddings/**/*.h5"))


def test_unknown_tokens_are_counted(encoder):
    _, counts = Embedder(encoder).tokenize(["a cat \N{CAT FACE} sat", "a cat"])
    assert [(each.unknown_tokens, each.tokens) for each in counts] == [(1, 4), (0, 2)]


def test_a_causal_mean_does_not_measure_length():
    embedder = Embedder(download("openai-community/gpt2", "encoders"))
    words = (ROOT / "resources/excerpts/jane-eyre.txt").read_text().split()
    texts = [" ".join(words[start : start + 4 + start]) for start in range(0, 40, 4)]
    tokens, _ = embedder.tokenize([*texts, "No"])
    means = embedder.forward(tokens, ["mean"])["mean"][3]
    sizes = np.linalg.norm(means, axis=1)
    assert sizes[:-1].max() < 1.5 * sizes[:-1].min()
    assert np.isfinite(means[-1]).all()


@pytest.mark.parametrize("kind", ["mistral3", "llava", "qwen3_vl", "gemma3", "qwen2_5_vl"])
def test_cls_is_refused_for_multimodal_causal_models(kind, tmp_path):
    AutoConfig.for_model(kind).save_pretrained(tmp_path / "model")
    with pytest.raises(UserError, match="reads left to right"):
        resolve_encoders([str(tmp_path / "model")], ["cls"], tmp_path / "pins")


def test_a_gated_model_says_to_log_in():
    import httpx2
    from huggingface_hub.errors import GatedRepoError

    response = httpx2.Response(401, request=httpx2.Request("GET", "http://127.0.0.1/config.json"))
    error = GatedRepoError("Cannot access gated repo", response=response)
    assert "hf auth login" in str(unavailable("org/model", "encoders", error))
