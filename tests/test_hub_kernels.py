"""No code comes from the hub, even where transformers would fetch kernels from it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from narrative_layers.embed.model import Embedder
from narrative_layers.errors import UserError
from narrative_layers.models.hub import download
from study import CHAT_MODEL

AS_ON_CUDA = """
import os, sys
from pathlib import Path

import pytest, torch
from transformers import AutoModel
from transformers.integrations import hub_kernels

from narrative_layers.embed.model import Embedder
from narrative_layers.rewrite.local.chat import generation_request
from narrative_layers.rewrite.local.generator import Generator

hub_kernels.get_device_type = lambda device: "cuda"
torch.cuda.get_device_capability = lambda device=None: (9, 0)
encoder, rewriter = map(Path, sys.argv[1:])
for folder in (encoder, rewriter):  # left alone, transformers does go to the hub
    with pytest.raises(Exception, match="kernels-community"):
        AutoModel.from_pretrained(folder)

assert Embedder(encoder).forward([[101, 7, 102]], ["mean"])["mean"].any()

os.environ["USE_HUB_KERNELS"] = "1"
torch.backends.cuda.enable_cudnn_sdp(True)
generator = Generator(rewriter)
generator.add(generation_request(0, {"messages": [{"role": "user", "content": "Hello."}]}, 1))
assert [reply["completion_tokens"] for reply in generator.step()] == [1]
assert not torch.backends.cuda.cudnn_sdp_enabled()
"""


def test_an_encoder_and_the_rewriter_load_offline_with_kernels_chosen_as_on_cuda(encoder):
    command = [sys.executable, "-c", AS_ON_CUDA, encoder, download(CHAT_MODEL, "rewriter.model")]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "USE_HUB_KERNELS": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_models_own_config_cannot_call_for_a_kernel(encoder, tmp_path):
    config = shutil.copytree(encoder, tmp_path / "model") / "config.json"
    asking = {"attn_implementation": "kernels-community/flash-attn3"}
    config.write_text(json.dumps(json.loads(config.read_text()) | asking))
    with pytest.raises(UserError, match="remote code is never run"):
        Embedder(config.parent)
