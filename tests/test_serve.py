"""The local server's shortcuts give what transformers' own code gives."""

from types import SimpleNamespace

import torch
from transformers import AttentionInterface, TopPLogitsWarper
from transformers.integrations.sdpa_attention import sdpa_attention_forward

from narrative_layers.rewrite.serve import attend_per_request, keep_nucleus

AttentionInterface.register("sdpa", sdpa_attention_forward)  # undo what the import installed


def test_attention_per_request():
    torch.manual_seed(0)
    query, key, value = torch.randn(1, 4, 5, 8), torch.randn(1, 2, 12, 8), torch.randn(1, 2, 12, 8)
    mask = torch.block_diag(torch.ones(1, 7), torch.ones(4, 5).tril(1)).bool()[None, None]
    inputs = (SimpleNamespace(num_key_value_groups=2), query, key, value, mask)
    bounds = {"cu_seq_lens_q": torch.tensor([0, 1, 5]), "cu_seq_lens_k": torch.tensor([0, 7, 12])}
    expected, _ = sdpa_attention_forward(*inputs)
    torch.testing.assert_close(attend_per_request(*inputs, **bounds)[0], expected)


def test_nucleus():
    torch.manual_seed(0)
    scores, top_p = 3 * torch.randn(3, 500), [0.1, 0.6, 0.95]
    expected = [TopPLogitsWarper(p)(None, row[None]) for p, row in zip(top_p, scores, strict=True)]
    actual = keep_nucleus(None, scores, torch.tensor(top_p).view(torch.int32))
    assert torch.equal(actual, torch.cat(expected))
