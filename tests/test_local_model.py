"""The local rewriter writes what transformers' own code would."""

import asyncio
from collections import Counter
from functools import cache

import pytest
import torch
from scipy.stats import chisquare
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, TopPLogitsWarper

from narrative_layers.errors import UserError
from narrative_layers.models.devices import choose_device
from narrative_layers.models.hub import download
from narrative_layers.rewrite.local import batching
from narrative_layers.rewrite.local.batching import OneAtATime, SharedBatch
from narrative_layers.rewrite.local.chat import LocalChat, generation_request, ignored_fields
from narrative_layers.rewrite.local.generator import Generator
from narrative_layers.rewrite.local.sampling import Sampler, keep_nucleus
from narrative_layers.rewrite.server_errors import PromptRefusedError
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.validation import validate
from study import CHAT_MODEL, EXCERPTS

DEVICE = choose_device(1)
SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "intermediate_size": 32, "vocab_size": 49152}
SMALL |= {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.3}
SMALL |= {"pad_token_id": 2, "eos_token_id": 2, "bos_token_id": 1, "tie_word_embeddings": False}
# The windows are longer than the trial at loading, and shorter than the prompts.
WINDOWS = {"sliding_window": 12, "head_dim": 8}
KINDS = {
    "llama": ({}, SharedBatch),
    "smollm3": ({"no_rope_layer_interval": 2}, SharedBatch),
    "mistral": (WINDOWS, SharedBatch),
    "gemma3_text": (WINDOWS | {"sliding_window_pattern": 2}, SharedBatch),
    "phi3": ({"sliding_window": 12}, SharedBatch),
    "qwen3": ({"head_dim": 8}, SharedBatch),
    "mixtral": ({}, SharedBatch),
    "gpt_oss": (WINDOWS | {"num_local_experts": 4}, SharedBatch),
    "gemma2": (
        WINDOWS | {"attn_logit_softcapping": 0.5, "attn_implementation": "eager"},
        SharedBatch,
    ),
    "phimoe": ({"sliding_window": 12}, OneAtATime),
    "lfm2": ({"layer_types": ["conv", "full_attention"]}, OneAtATime),
    "mamba": ({}, OneAtATime),
}


@cache
def chat_tokenizer():
    return AutoTokenizer.from_pretrained(download(CHAT_MODEL, "model"))


def untrained(folder, kind, dtype=torch.float32, **settings):
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, **SMALL | KINDS[kind][0] | settings)
    model = AutoModelForCausalLM.from_config(config, dtype=dtype).eval()
    model.save_pretrained(folder)
    chat_tokenizer().save_pretrained(folder)
    return model


def request(number, text, limit=8, **fields):
    return generation_request(
        number, {"messages": [{"role": "user", "content": text}], **fields}, limit
    )


def write(generator, requests):
    """One more request arrives at each step. Returns the sequences, in order."""
    sequences, requests = [], list(requests)
    while requests or generator.sequences:
        if requests:
            generator.add(added := requests.pop(0))
            sequences.append(generator.sequences[added["number"]])
        list(generator.step())
    return sequences


@pytest.mark.parametrize("kind", KINDS)
def test_replies_written_together_equal_those_of_generate(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "PREFILL_TOKENS_PER_STEP", 32)
    monkeypatch.setattr(batching, "MAX_GROUP_SIZE", 2)
    monkeypatch.setattr("narrative_layers.rewrite.local.attention._SPARE_TOKENS", 3)
    model, generator = untrained(tmp_path, kind), Generator(tmp_path, DEVICE)
    assert type(generator.batch) is KINDS[kind][1]
    storm, garden = EXCERPTS["storm"], EXCERPTS["garden"]
    texts = [storm, storm, garden, f"{storm} As a poet.", storm, "Hi", garden]
    requests = (request(n, text, 6 + n % 3, temperature=0) for n, text in enumerate(texts))
    for sequence in write(generator, requests):
        prompt = torch.tensor([sequence.prompt])
        expected = model.generate(prompt, do_sample=False, max_new_tokens=sequence.limit)
        assert sequence.prompt + sequence.output == expected[0].tolist()


@pytest.mark.parametrize("layers", ["packed", "plain"])
def test_a_model_in_bfloat16_shares_its_prompts_too(layers, tmp_path, monkeypatch):
    if layers == "plain":  # as on a GPU
        monkeypatch.setattr(
            "narrative_layers.rewrite.local.generator.fastest_linear", lambda dtype: None
        )
    model = untrained(tmp_path, "llama", torch.bfloat16, initializer_range=0.1).float()
    generator = Generator(tmp_path, DEVICE)
    assert type(generator.batch) is SharedBatch
    generator.add(request(0, EXCERPTS["storm"]))
    with torch.inference_mode():
        [(sequence, logits)] = generator.batch.step(list(generator.sequences.values())).items()
        expected = model(torch.tensor([sequence.prompt])).logits[0, -1]
    assert (logits - expected).norm() < 0.03 * expected.norm()


def test_a_trained_models_rounding_does_not_keep_it_from_sharing_prompts():
    assert type(Generator(download(CHAT_MODEL, "model"), DEVICE).batch) is SharedBatch


def test_a_prompt_is_read_once_and_a_reply_depends_on_its_seed_alone(tmp_path):
    untrained(tmp_path, "llama")
    text, generator = EXCERPTS["storm"], Generator(tmp_path, DEVICE)
    read = []
    table = generator.model.get_input_embeddings()
    table.register_forward_pre_hook(lambda _, ids: read.append(ids[0].numel()))
    sequences = write(generator, [request(n, text, seed=n) for n in range(5)])
    assert sum(read) == len(sequences[0].prompt) - 1 + 5 * 8
    assert len({tuple(sequence.output) for sequence in sequences}) == 5

    read.clear()
    [styled] = write(generator, [request(9, f"{text} As a poet.")])
    assert sum(read) < len(styled.prompt) / 2

    generator.batch.room = 1  # so that each has to wait for the last
    alone = write(generator, [request(n, text, seed=n) for n in range(5)])
    assert [sequence.output for sequence in alone] == [sequence.output for sequence in sequences]


@pytest.mark.parametrize("spread", [0.1, 3, 20])
@pytest.mark.parametrize("top_p", [1e-9, 0.1, 0.6, 0.95])
def test_nucleus(spread, top_p):
    scores = spread * torch.randn(1, 500, generator=torch.Generator().manual_seed(0))
    assert torch.equal(keep_nucleus(scores, top_p), TopPLogitsWarper(top_p)(None, scores))


def test_draws_follow_the_models_own_settings_and_then_the_requests(tmp_path):
    model, prompt = untrained(tmp_path, "llama", initializer_range=1.0), [5, 6, 7]
    model.generation_config.update(do_sample=True, temperature=2.0, top_k=20, top_p=0.5)
    options = {"max_new_tokens": 1, "output_scores": True, "output_logits": True, "top_p": 0.8}
    theirs = model.generate(torch.tensor([prompt]), return_dict_in_generate=True, **options)
    expected = theirs.scores[0][0].double().softmax(-1)
    sampler = Sampler(model, {"top_p": 0.8}, len(prompt), seed=0)
    counts = Counter(sampler.draw(prompt, theirs.logits[0][0]) for _ in range(1000))
    possible = expected.nonzero()[:, 0].tolist()
    assert len(possible) > 3
    assert sorted(counts) == possible
    assert chisquare([counts[t] for t in possible], 1000 * expected[possible]).pvalue > 0.01


def test_fields_of_hosted_models_are_ignored_and_misspelt_ones_refused():
    assert ignored_fields({"reasoning_effort": "none", "top_k": 5}) == ["reasoning_effort"]
    with pytest.raises(UserError, match="no field top_kk"):
        ignored_fields({"top_kk": 5})
    with pytest.raises(UserError, match="wrong kind"):
        request(0, "Hi", seed="soon")


def test_what_a_model_cannot_take_is_named(tmp_path, encoder):
    with pytest.raises(UserError, match="no chat template"):
        Generator(encoder)
    untrained(tmp_path, "llama")
    generator = Generator(tmp_path, DEVICE)
    with pytest.raises(UserError, match=r"rewriter\.parameters: .*top_k"):
        generator.add(request(0, "Hi", top_k=-3))
    generator.tokenizer.chat_template = "{{ raise_exception('System role not supported') }}"
    with pytest.raises(UserError, match="system_prompt: null"):
        generator.add(request(0, "Hi") | {"messages": [{"role": "system", "content": "Hi"}] * 2})


def test_reasoning_between_special_tokens_is_left_out(tmp_path):
    untrained(tmp_path, "llama")
    generator = Generator(tmp_path, DEVICE)
    generator.tokenizer.response_template = {
        "start_anchor": "<|im_start|>assistant\n",
        "fields": {
            "reasoning_content": {"open": "<file_sep>", "close": "<filename>", "content": "text"},
            "content": {"close": "<|im_end|>", "content": "text"},
        },
    }
    generator.add(request(0, "Hi"))
    tokens = generator.tokenizer("<file_sep>Let me think.<filename>A tale.<|im_end|>")["input_ids"]
    generator.sequences[0].sampler.draw = lambda *_: tokens.pop(0)
    generator.sequences[0].limit = len(tokens)
    assert [written["text"] for _ in list(tokens) for written in generator.step()] == ["A tale."]


def test_attempts_written_ahead_are_the_ones_asked_for_later(tmp_path):
    untrained(tmp_path, "llama", max_position_embeddings=300)
    (tmp_path / "storm.txt").write_text(EXCERPTS["storm"])
    (tmp_path / "long.txt").write_text(EXCERPTS["storm"] * 30)
    config = {
        "narratives": [{"name": n, "file": str(tmp_path / f"{n}.txt")} for n in ("storm", "long")],
        "authors": [{"name": name, "style": f"a {name}"} for name in ("poet", "judge")],
        "rewriter": {"model": str(tmp_path), "max_tokens": 30},
    }
    tasks, log = plan_tasks(validate(config)), tmp_path / "model.log"
    task = tasks["storm/poet/1"]

    async def three_attempts(chat):
        replies = [(await chat.ask(task, attempt)).raw for attempt in range(3)]
        chat.cancel_retries(task)
        return replies

    async def converse():
        async with LocalChat(str(tmp_path), 1, 64, log) as chat:
            await chat.ask(task, 0)
            assert len(chat.lengths) == 3  # two retries are under way
            chat.cancel_retries(task)
            ahead = await three_attempts(chat)
            chat.concurrency = 1
            assert await three_attempts(chat) == ahead
            assert len(set(ahead)) == 3
            with pytest.raises(PromptRefusedError, match="context"):
                await chat.ask(tasks["long/poet/1"], 0)
            chat._process.kill()  # as when the system kills it for its memory
            with pytest.raises(UserError, match="ran out of memory"):
                await chat.ask(tasks["storm/judge/1"], 0)

    asyncio.run(converse())
