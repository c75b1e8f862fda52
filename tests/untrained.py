"""Tiny untrained models of any architecture."""

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

SMALL = {"hidden_size": 64, "num_hidden_layers": 2, "intermediate_size": 64, "pad_token_id": 0}
SMALL |= {"num_attention_heads": 4, "vocab_size": 30522, "initializer_range": 0.1}


def save_untrained(kind, settings, encoder, folder):
    torch.manual_seed(0)
    model = AutoModel.from_config(AutoConfig.for_model(kind, **settings))
    table = getattr(model, "text_model", model).get_input_embeddings()
    table.weight.data[0].normal_(std=0.1)  # as in trained models: not zero
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(encoder, model_input_names=["input_ids"]).save_pretrained(folder)
