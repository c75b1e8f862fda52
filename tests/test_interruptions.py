"""A run that is stopped loses nothing, and leaves no process behind."""

import os
import re
import shutil
import signal

import psutil
import pytest

from fault_server import passage
from in_process import rewrite
from study import CHAT_MODEL, CORPUS, wait_for_line, wait_until


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_loses_only_the_request_in_flight(paid, server, number):
    server.script = [passage, passage, passage, server.hang]
    process = paid.start(CORPUS)
    wait_until(lambda: len(server.requests) == 4)
    os.killpg(process.pid, number)
    assert "Traceback" not in process.communicate(timeout=50)[0]
    assert len(paid.replies()) == 3
    if number == signal.SIGKILL:
        paid.run("--unlock")
        paid.make_corpus()
    else:
        assert not any((paid.folder / ".snakemake/locks").glob("*"))
        rewrite(paid)
    assert (len(paid.corpus()), len(server.requests)) == (8, 7)


def test_ctrl_c_ends_a_preview_that_waits_for_the_server(paid, server):
    server.then = server.hang
    process = paid.start("preview")
    wait_until(lambda: server.requests)
    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate(timeout=50)[0]
    assert process.returncode != 0
    assert "Traceback" not in output
    assert output.count("Interrupted. The same command goes on from here.") == 1


@pytest.mark.parametrize("moment", ["Embedding:", "Running project"])
def test_ctrl_c_says_one_line_and_the_next_run_goes_on(study, finished, moment):
    study.config["max_length"] = 500
    process = study.start("results/small/gdv.csv")
    wait_for_line(process, moment)
    os.killpg(process.pid, signal.SIGINT)
    output = process.stdout.read()
    assert process.wait() != 0
    assert output.count("Interrupted. The same command goes on from here.") == 1
    assert not re.search("Traceback|KeyboardInterrupt|failed|Error|semaphore", output), output
    study.run("results/small/gdv.csv")
    assert study.table("gdv.csv") == finished.table("gdv.csv")


def test_ctrl_c_while_the_rules_are_read_says_one_line(study):
    with study.snakefile.open("a") as rules:
        rules.write("import time\nprint('Still reading', flush=True)\n")
        # If a signal comes just as a sleep begins, Python acts on it only when that sleep ends.
        # So the rules take their minute in short sleeps.
        rules.write("for _ in range(1200):\n    time.sleep(0.05)\n")
    process = study.start()
    wait_for_line(process, "Still reading")
    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate(timeout=50)[0]
    assert "Traceback" not in output
    assert output.endswith("Interrupted. The same command goes on from here.\n")


@pytest.mark.slow
def test_a_kill_during_the_analysis(study, finished):
    study.config["max_length"] = 500
    process = study.start()
    wait_for_line(process, "Running gdv")
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    study.run("--unlock")
    study.run()
    assert study.table("gdv.csv") == finished.table("gdv.csv")


def test_the_local_model_starts_by_itself_and_never_outlives_the_run(paid):
    paid.config["rewriter"] |= {"base_url": None, "model": CHAT_MODEL}
    paid.config["rewriter"] |= {"attempts": 40, "concurrency": None}
    log = paid.results / "logs/server.log"

    def server_processes(process):
        wait_until(lambda: log.exists() and "Loaded on" in log.read_text())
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
        shutil.rmtree(paid.folder / ".snakemake/locks", ignore_errors=True)  # as --unlock does
    assert "min on two CPU cores" in output
    assert len(paid.corpus()) == 8, output
    assert len({row["text"] for row in paid.corpus()}) > 4  # this model's own config is greedy
    assert all(re.search("@[0-9a-f]{40}$", r["served_model"]) for r in paid.replies().values())
