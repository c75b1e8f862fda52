"""What a run does when the server fails, refuses or answers oddly."""

import json
import re
import socket
from collections import Counter

import pytest
import yaml

from fault_server import TRICKLE, completion, failure, passage, prompt, retelling
from in_process import ask_once, rewrite
from narrative_layers.errors import UserError
from narrative_layers.rewrite.faults import Fault
from study import KEY, ROOT, author, narrative
from test_config import excerpt_task


def test_passing_faults_are_waited_out_and_odd_replies_are_stored(paid, server):
    def in_parts(request):
        parts = [None, {"type": "thinking", "text": "Hm."}, {"type": "text", "text": None}]
        return completion([*parts, {"type": "text", "text": retelling(request)}])

    def odd_counts(request):
        usage = {"prompt_tokens": "10", "completion_tokens": "many"}
        return completion(retelling(request), None, usage=usage, model=None)

    paid.config["rewriter"]["timeout"] = 0.5
    waits = [
        server.hang,
        TRICKLE,
        failure(429, "rate_limit"),
        failure(503, None),
        (200, failure(200, 502, "Provider returned error")[1]),
    ]
    odd = [in_parts, odd_counts, lambda request: completion(retelling(request) + "\ud83d")]
    server.script = waits + odd
    output = rewrite(paid)
    assert server.requests[: len(waits)] == [server.requests[len(waits)]] * len(waits)
    answered = server.requests[len(waits) :]
    assert sorted(row["text"] for row in paid.corpus()[2:]) == sorted(map(retelling, answered))
    assert "Stored 6 new replies: 60 input and 25 output tokens" in output
    assert not {"n", "temperature", "top_p"} & set(server.requests[0])


def test_bad_cells_are_listed_once_the_rest_is_finished(paid, server):
    answers = {
        ("sailor", "poet"): completion("I'm sorry, but I can't assist with that."),
        ("farmers", "poet"): failure(400, "content_filter", f"Filtered, for {KEY}."),
        ("girl", "judge"): failure(403, 403, "Your input was flagged for violence."),
    }

    def cell(request):
        return next((c for c in answers if all(word in prompt(request) for word in c)), None)

    paid.config["rewriter"]["api_key_env"] = "OPENAI_API_KEY"
    paid.config["narratives"].append(narrative("market"))
    paid.config["authors"].append(author("judge"))
    paid.config |= {"repeats": 4, "exclude": ["market/judge/3"]}
    server.then = lambda request: answers.get(cell(request)) or passage(request)
    output = rewrite(paid, fails=True)
    assert output.count("storm/poet: a refusal (5x)") == 1
    assert "market/poet: the server's content filter blocked the prompt" in output
    assert "garden/judge: the server's moderation flagged the prompt" in output
    assert sorted(Counter(map(cell, server.requests)).values()) == [1, 1, 5, 5 * 4 - 1]

    paid.config |= yaml.safe_load(re.search(r"(?m)^exclude: .*", output)[0])
    server.requests.clear()
    assert_key_is_nowhere(paid, paid.run())
    assert (len(paid.corpus()), server.requests) == (6 * 4 - 1, [])
    excluded = ["market/judge/3", "storm/poet", "garden/judge", "market/poet"]
    provenance = json.loads((paid.results / "provenance.json").read_bytes())
    assert provenance["config"]["exclude"] == excluded
    report = (paid.results / "report.html").read_text(encoding="utf-8")
    assert f"leave out these texts: {', '.join(excluded)}" in report
    always = set(Fault) - {Fault.UNCLEAR_EDGES}  # which has a sentence of its own
    assert all(fault.phrase.split("{")[0].split("'")[0] in report for fault in always)
    assert "an unclear start or end was rejected too" in report


def test_a_run_in_which_everything_fails_stops_early(paid, server):
    paid.config["authors"] = [{"name": f"a{n}", "style": f"a poet of {n}"} for n in range(20)]
    server.then = completion("")
    output = rewrite(paid, fails=True)
    assert output.count(": empty (5x)") == 6
    assert "the run stopped, with 68 more to do" in output
    assert len(server.requests) == 30


def test_the_advice_for_a_strict_server_is_enough(paid, server):
    def strict(request):
        if request["messages"][0]["role"] == "system":
            return failure(400, 400, "System role not supported")
        if "seed" in request:
            detail = {"type": "extra_forbidden", "loc": ["body", "seed"], "input": request}
            return 422, {"message": {"detail": [detail]}}
        if "max_tokens" in request:
            return failure(400, "unsupported_parameter", "Unsupported.", param="max_tokens")
        return passage(request)

    openai = yaml.safe_load((ROOT / "config/openai.yaml").read_text())["rewriter"]
    paid.config["rewriter"] |= openai | {"base_url": server.url}
    server.then = strict
    for _ in range(3):
        line = re.search(r"in the config:\n(.*)", rewrite(paid, fails=True))[1]
        paid.config["rewriter"] |= yaml.safe_load(line)
    rewrite(paid)
    assert server.requests[-1] | {"messages": []} == {
        "model": openai["model"],
        "messages": [],
        "reasoning_effort": "none",
        "max_completion_tokens": 60,
    }
    assert all(reply["sent"] in server.requests for reply in paid.replies().values())


def test_a_fatal_error_stops_the_run_with_one_message(paid, server):
    paid.config["repeats"] = 10
    paid.config["rewriter"] |= {"concurrency": 4, "api_key_env": "OPENAI_API_KEY"}
    server.then = failure(401, "invalid_api_key", f"Bad key {KEY}")
    run = paid.make_corpus(fails=True)
    assert run.output.count("Check OPENAI_API_KEY") == 1
    assert len(run.output.splitlines()) < 60
    assert len(server.requests) <= 4
    assert_key_is_nowhere(paid, run)


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (failure(404, "model_not_found"), "Change rewriter.model"),
        (failure(429, "insufficient_quota"), "quota is exhausted"),
        (failure(402, 402, "Insufficient credits"), "no credit"),
        ((200, "Out to lunch"), "Out to lunch"),
    ],
    ids=["model", "quota", "credit", "not-chat"],
)
def test_nothing_more_is_asked_after_a_fatal_error(paid, server, answer, advice):
    paid.config["repeats"], paid.config["rewriter"]["concurrency"] = 50, 4
    server.then = answer
    assert advice in rewrite(paid, fails=True)
    assert len(server.requests) <= 4


def assert_key_is_nowhere(study, run):
    assert KEY not in run.output
    files = [path for path in study.folder.rglob("*") if path.is_file()]
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []


def test_a_real_server_with_another_model(paid, chat_server):
    paid.config["rewriter"]["base_url"] = chat_server
    assert "Change rewriter.model" in rewrite(paid, fails=True)


def test_no_server(paid):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        paid.config["rewriter"] |= {"base_url": url, "retries": 0}
        assert "correct rewriter.base_url" in rewrite(paid, fails=True)


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ((200, failure(200, 402, "Insufficient credits")[1]), "no credit"),
        (failure(400, None, "Your credit balance is too low"), "no credit"),
        ((200, {"error": "Out to lunch"}), "kept failing"),
        ((400, [failure(400, 400, 'Unknown name "seed"')[1]]), r"parameters: \{seed: null\}"),
        (failure(400, None, "`temperature` is deprecated for this model"), "temperature: null"),
        (failure(400, None, "max_tokens is too large: 400"), "Lower rewriter.max_tokens"),
        (failure(400, 400, "API key not valid"), "wants a key"),
        (failure(400, "context_length_exceeded"), "overflow the context"),
        (TRICKLE, "did not answer in time"),
    ],
)
def test_each_error_is_put_down_to_its_cause(tmp_path, server, answer, advice):
    settings = {"base_url": server.url, "retries": 0, "timeout": 0.5, "temperature": 1}
    task = excerpt_task(tmp_path, b"Words.", **settings)
    server.then = answer
    with pytest.raises(UserError, match=advice):
        ask_once(task)
