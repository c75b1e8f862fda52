import json
import os
import re
import signal
import socket
import threading
import time

import psutil
import pytest
import yaml

from fault_server import FaultServer, completion, failure, passage
from narrative_layers.config import Rewriter
from narrative_layers.rewrite.client import key_variable
from study import EXCERPTS, ROOT, Study, wait_until

KEY = "sk-test-0123456789abcdef"
CORPUS = "results/small/corpus.jsonl"


@pytest.fixture
def server():
    with FaultServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def paid(tmp_path, finished, server):
    """The GPT-4 config, pointed at the loopback server."""
    gpt4 = yaml.safe_load((ROOT / "config/gpt4.yaml").read_text())["rewriter"]
    options = gpt4 | {"base_url": server.url, "attempts": 5, "concurrency": 1}
    study = Study.of_excerpts(tmp_path / "paid", *finished.config["encoders"], **options)
    # Knowing the encoder already spares each test an import of torch.
    (study.folder / "store").mkdir()
    (study.folder / "store/encoders").symlink_to(finished.folder / "store/encoders")
    study.environment["OPENAI_API_KEY"] = KEY
    return study


def test_unusable_replies_are_asked_again_with_new_seeds(paid, server):
    paid.config["authors"][1]["style"] = "Dan Brown"
    paid.config["rewriter"]["attempts"] = 6
    server.script = [
        completion("I'm sorry, but I can't assist with that."),
        completion(None),
        completion("The sea rose up over the wall and", "length"),
        completion(EXCERPTS["storm"]),
        completion("Waves fell, as Dan Brown would have it."),
        completion("Dan Brown-style retelling: The waves came. He ran.\n\nI hope this helps!"),
    ]
    paid.make_corpus()
    assert paid.corpus()[2]["text"] == "The waves came. He ran."
    assert len({request["seed"] for request in server.requests}) == len(server.requests) == 11
    assert not {"n", "temperature", "top_p"} & set(server.requests[0])


def test_attempts_are_bounded_and_a_rerun_goes_on(paid, server):
    server.then = completion("")
    run = paid.make_corpus(fails=True)
    assert run.output.count("No usable rewrite for storm/poet/1: empty (5x)") == 1
    assert len(server.requests) == 5
    assert not (paid.folder / CORPUS).exists()
    server.then = passage
    paid.make_corpus()
    assert len({request["seed"] for request in server.requests}) == len(server.requests) == 11


def test_rate_limits_server_errors_and_timeouts_are_waited_out(paid, server):
    paid.config["rewriter"]["timeout"] = 1
    server.script = [
        failure(429, "rate_limit"),
        failure(500, None),
        failure(503, None),
        server.hang,
    ]
    paid.make_corpus()
    assert len(paid.corpus()) == 8


def test_a_request_that_keeps_losing_to_the_others_is_not_fatal(paid, server):
    paid.config["repeats"] = 10
    paid.config["rewriter"] |= {"concurrency": 2, "retries": 30}

    def unfair(request):
        starved = request == server.requests[0] and server.requests.count(request) < 35
        time.sleep(0.02)
        return failure(429, "rate_limit") if starved else passage(request)

    server.then = unfair
    paid.make_corpus()
    assert len(paid.replies()) == 30


def test_replies_in_flight_are_stored_when_another_fails(paid, server):
    def slow(request):
        time.sleep(4)
        return passage(request)

    paid.config["rewriter"]["concurrency"] = 3
    server.script = [slow, slow, failure(429, "insufficient_quota")]
    paid.make_corpus(fails=True)
    assert (len(paid.replies()), len(server.requests)) == (2, 3)


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (failure(401, "invalid_api_key", f"Bad key {KEY}"), "Check OPENAI_API_KEY"),
        (failure(404, "model_not_found"), "Change rewriter.model"),
        (failure(429, "insufficient_quota"), "quota is exhausted"),
        ((200, {"error": "Out to lunch"}), "Out to lunch"),
    ],
    ids=["key", "model", "quota", "not-chat"],
)
def test_fatal_errors_stop_the_run_with_one_message(paid, server, answer, advice):
    paid.config["repeats"] = 50
    paid.config["rewriter"] |= {"concurrency": 4, "api_key_env": "OPENAI_API_KEY"}
    server.then = answer
    run = paid.make_corpus(fails=True)
    assert run.output.count(advice) == 1
    assert len(run.output.splitlines()) < 60
    assert len(server.requests) <= 4
    assert_key_is_nowhere(paid, run)


def assert_key_is_nowhere(study, run):
    assert KEY not in run.output
    files = [path for path in study.folder.rglob("*") if path.is_file()]
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []


def test_a_real_server_with_another_model(study):
    study.config["rewriter"]["model"] = "gpt-4"
    assert "Change rewriter.model" in study.make_corpus(fails=True).output


def test_no_server(paid):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        paid.config["rewriter"] |= {"base_url": url, "retries": 0}
        assert "correct rewriter.base_url" in paid.make_corpus(fails=True).output


def test_the_key_goes_only_where_the_config_says(paid, server):
    paid.environment |= {"OPENAI_ORG_ID": "org-private", "OPENAI_ADMIN_KEY": KEY}
    paid.make_corpus()
    assert not re.search(f"{KEY}|org-private", "".join(server.headers))

    paid.config["rewriter"] |= {"api_key_env": "OPENAI_API_KEY", "seed": 1}
    run = paid.run()
    assert f"Bearer {KEY}" in server.headers[-1]
    assert_key_is_nowhere(paid, run)

    paid.config["rewriter"] |= {"api_key_env": "UNSET_KEY", "seed": 2}
    assert "Set UNSET_KEY" in paid.make_corpus(fails=True).output


@pytest.mark.parametrize(
    ("url", "variable"),
    [
        ("https://api.openai.com/v1", "OPENAI_API_KEY"),
        ("http://api.openai.com/v1", None),
        ("https://api.openai.com.example/v1", None),
        (None, None),
    ],
)
def test_only_openai_gets_the_key_unasked(url, variable):
    assert key_variable(Rewriter(base_url=url)) == variable


def test_concurrency_is_the_setting_and_not_the_cores(paid, server):
    paid.config["repeats"], paid.config["rewriter"]["concurrency"] = 10, 20
    server.then = server.hang
    process = paid.start(CORPUS, cores="1")
    wait_until(lambda: len(server.requests) >= 20)
    assert len(server.requests) == 20
    server.released.set()
    process.communicate()
    assert (process.returncode, len(server.requests)) == (0, 30)


def test_one_requested_file_costs_one_request(paid, server):
    paid.run("results/small/rewrites/garden/poet/2.json")
    assert len(server.requests) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_loses_only_the_request_in_flight(paid, server, number):
    server.script = [passage, passage, passage, server.hang]
    process = paid.start(CORPUS)
    wait_until(lambda: len(server.requests) == 4)
    os.killpg(process.pid, number)
    process.communicate(timeout=50)
    assert len(paid.replies()) == 3
    paid.run("--unlock")
    paid.make_corpus()
    assert (len(paid.corpus()), len(server.requests)) == (8, 7)


def test_a_kill_during_the_analysis(study, finished):
    study.config["max_length"] = 500
    process = study.start()
    wait_until(lambda: "Running gdv" in process.stdout.readline())
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    study.run("--unlock")
    study.run()
    assert study.table("gdv.csv") == finished.table("gdv.csv")


def test_two_studies_share_the_store_at_once_and_pay_once(paid, server):
    paid.config["store"] = str(paid.folder / "store")
    other = paid.copy_to(paid.folder.with_name("other"))
    server.script = [server.hang]
    processes = [study.start(CORPUS) for study in (paid, other)]
    for process in processes:
        wait_until(lambda process=process: "requests are needed" in process.stdout.readline())
    server.released.set()
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], outputs
    assert len(paid.replies()) == len(server.requests) == 6
    assert paid.corpus() == other.corpus()


@pytest.mark.parametrize(
    "damage", [lambda text: text[:100], lambda text: json.dumps(json.loads(text) | {"raw": "Edit"})]
)
def test_a_damaged_reply_is_named(study, damage):
    entry = next(study.folder.glob("store/replies/*/*.json"))
    entry.write_text(damage(entry.read_text()))
    run = study.run(CORPUS, "--forceall", fails=True)
    assert run.output.count(f"{entry.name} is damaged") == 1


def test_the_local_server_starts_by_itself_and_never_outlives_the_run(paid, finished):
    paid.config["rewriter"] = finished.config["rewriter"] | {"base_url": None}
    log = paid.results / "logs/server.log"

    def server_processes(process):
        wait_until(lambda: log.exists() and "Uvicorn running" in log.read_text())
        return psutil.Process(process.pid).children(recursive=True)

    def all_ended(processes):
        return not psutil.wait_procs(processes, 0)[1] or all(
            not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in processes
        )

    for killed in (True, False):
        log.unlink(missing_ok=True)
        process = paid.start(CORPUS)
        started = server_processes(process)
        assert started
        if killed:
            process.kill()
        output = process.communicate()[0]
        wait_until(lambda started=started: all_ended(started), 30)
        paid.run("--unlock")
    assert "min on two CPU cores" in output
    assert len(paid.corpus()) == 8, output
    assert len({row["text"] for row in paid.corpus()}) > 4  # this model's own config is greedy
    assert all(re.search("@[0-9a-f]{40}$", r["served_model"]) for r in paid.replies().values())
