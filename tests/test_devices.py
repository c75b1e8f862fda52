import re

import pytest
import torch
from transformers.integrations import accelerate

from narrative_layers.embed.model import Embedder
from narrative_layers.errors import UserError
from narrative_layers.jobs.embed import explaining_failures
from narrative_layers.models.devices import (
    CPU,
    Device,
    choose_device,
    explaining_memory,
    is_out_of_memory,
)
from narrative_layers.rewrite.local.generator import Generator
from test_local_model import request, untrained, write

without_gpu = pytest.mark.skipif(choose_device(1) != CPU, reason="this machine has a working GPU")


@pytest.fixture
def no_variables(monkeypatch):
    for name in ("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "SLURM_JOB_GPUS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def driver(tmp_path, monkeypatch, no_variables):
    (tmp_path / "nvidia-smi").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))


@without_gpu
@pytest.mark.parametrize("variable", ["CUDA_VISIBLE_DEVICES", "SLURM_JOB_GPUS"])
def test_a_job_that_cannot_use_its_gpu_stops(driver, monkeypatch, variable):
    monkeypatch.setenv(variable, "0")
    with pytest.raises(UserError, match=r"given a GPU and cannot use it.*CUDA 13.*gpu: false"):
        choose_device(1)
    assert choose_device(0) == CPU


@without_gpu
def test_a_full_gpu_is_not_blamed_on_the_driver(driver, monkeypatch):
    def allocate(*_, **__):
        raise torch.AcceleratorError("CUDA error: out of memory")

    monkeypatch.setenv("SLURM_JOB_GPUS", "0")
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch, "ones", allocate)
    with pytest.raises(UserError, match=r"out of memory\)\. Another program has filled it"):
        choose_device(1)


@without_gpu
def test_a_workstation_goes_on_with_a_warning(driver):
    with pytest.warns(UserWarning, match="No GPU can be used"):
        assert choose_device(1) == CPU


@without_gpu
@pytest.mark.filterwarnings("error")
def test_a_machine_without_a_gpu_goes_on_in_silence(tmp_path, monkeypatch, no_variables):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert choose_device(2) == CPU


class Mapped(Device):
    """Takes the GPUs' way through transformers, to the one device that every machine has."""

    def placement(self):
        room = 10**9 if self.count == 1 else 10**6
        return {"device_map": "sequential", "max_memory": {"cpu": room}}


@pytest.mark.parametrize("random_seed", [None, 3])
def test_a_model_loaded_through_a_device_map_is_the_same(encoder, random_seed):
    plain, mapped = (
        Embedder(encoder, device, random_seed=random_seed).forward([[101, 7, 102]], ["mean"])
        for device in (CPU, Mapped())
    )
    assert mapped["mean"] == pytest.approx(plain["mean"], abs=1e-5)


def test_a_model_that_does_not_fit_says_what_to_do(encoder):
    advice = "does not fit 2 GPUs. Set precision: bfloat16 to halve it, gpu: 3 .*, or gpu: false"
    explaining = explaining_failures("big", Device("cuda", 2), "float32")
    with pytest.raises(UserError, match=advice), explaining:
        Embedder(encoder, Mapped(count=2))


def test_experts_that_do_not_fit_say_the_same(tmp_path):
    """transformers converts their weights, and then asks for a folder to put the rest in."""
    untrained(tmp_path, "mixtral")
    explaining = explaining_memory("big", Device("cuda", 2))
    with pytest.raises(UserError, match="does not fit 2 GPUs"), explaining:
        Generator(tmp_path, Mapped(count=2))


def test_other_failures_are_not_blamed_on_memory():
    assert not is_out_of_memory(torch.AcceleratorError("CUDA error: device-side assert triggered"))


@pytest.fixture
def deep(tmp_path):
    """A chat model whose blocks outweigh its tables, and a device that has to split it."""
    model = untrained(tmp_path, "llama", num_hidden_layers=8, intermediate_size=2**14)
    return model, Device("cuda", 2, bytes_on_first=model.get_memory_footprint() // 2)


def test_the_two_gpu_test_would_split_its_model(deep, monkeypatch):
    model, device = deep
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda number: (10**10, 10**10))
    monkeypatch.setattr(accelerate, "get_max_memory", dict)  # which would look for the GPUs
    room = device.placement()["max_memory"]
    places = accelerate.infer_auto_device_map(model, room, model._no_split_modules)
    assert (places["model.layers.0"], places["model.layers.7"]) == (0, 1)


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")
def test_two_gpus_give_what_the_cpu_does(deep, tmp_path):
    _, device = deep
    plain, spread = (Embedder(tmp_path, each) for each in (CPU, device))
    generators = [Generator(tmp_path, each) for each in (CPU, device)]
    for model in (spread.model, generators[1].model):
        assert set(model.hf_device_map.values()) == {0, 1}
    expected, found = (e.forward([[5, 7, 9], [5, 9]], ["mean", "last"]) for e in (plain, spread))
    assert all(found[name] == pytest.approx(expected[name], rel=1e-3, abs=1e-2) for name in found)
    [first], [second] = (write(each, [request(0, "Hello.", temperature=0)]) for each in generators)
    assert first.output == second.output


def test_local_jobs_take_turns_on_the_gpu(study):
    """The jobs only note when they start and end, and then fail."""
    study.config["ablations"] = ["shuffled", "nameless"]
    (study.folder / "workflow/narrative_layers/jobs/embed.py").write_text(
        "import time\n"
        "def run(**_):\n"
        "    print('<starts>'); time.sleep(1); print('<ends>')\n"
        "    raise SystemExit(1)\n"
    )

    def order_of_events():
        output = study.run("--keep-going", cores="64", fails=True).output
        return re.findall("<(starts|ends)>", output)

    assert order_of_events() == ["starts", "ends"] * 3
    study.config["gpu"] = False
    assert order_of_events() != ["starts", "ends"] * 3
