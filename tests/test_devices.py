import pytest
import torch

from narrative_layers.embed.model import Embedder
from narrative_layers.errors import UserError
from narrative_layers.jobs.embed import explaining_failures
from narrative_layers.models.devices import CPU, Device, choose_device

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


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")
def test_two_gpus_give_what_the_cpu_does(encoder):
    plain, spread = (
        Embedder(encoder, device).forward([[101, 7, 102], [101, 102]], ["mean", "last"])
        for device in (CPU, choose_device(2))
    )
    assert all(spread[name] == pytest.approx(plain[name], abs=1e-4) for name in plain)
