"""Tiny untrained models of any architecture."""

import re
import string

import torch
from transformers import AutoConfig, AutoModel, BertTokenizer

from study import EXCERPTS

SMALL = {"hidden_size": 64, "num_hidden_layers": 2, "intermediate_size": 64, "pad_token_id": 0}
SMALL |= {"num_attention_heads": 4, "vocab_size": 256, "initializer_range": 0.1}


def save_tokenizer(folder):
    """It knows the excerpts' words and spells any other. A real one takes far longer to load."""
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,"]
    tokens += re.findall(r"\w+", " ".join(EXCERPTS.values()).lower())
    tokens += [start + letter for start in ("", "##") for letter in string.ascii_lowercase]
    vocabulary = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
    BertTokenizer(vocabulary, model_input_names=["input_ids"]).save_pretrained(folder)


def save_untrained(kind, settings, folder):
    torch.manual_seed(0)
    model = AutoModel.from_config(AutoConfig.for_model(kind, **settings))
    table = getattr(model, "text_model", model).get_input_embeddings()
    table.weight.data[0].normal_(std=0.1)  # as in trained models: not zero
    model.save_pretrained(folder)
    save_tokenizer(folder)
