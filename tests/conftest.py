import fcntl
import gc
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import yaml
from playwright.sync_api import sync_playwright

from browser import BROWSER, FILLER, LAPTOP, MANNERS, ROWS, start_again
from fault_server import FaultServer
from narrative_layers.models.hub import download
from study import CHAT_MODEL, KEY, ROOT, Study, wait_until


def pytest_configure():
    # The tests run in two processes, whose libraries would otherwise fight for the same cores.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # frequent collections slow the import of transformers
    # A script's background command ignores Ctrl-C, and so would the runs that we interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        # The tests that share one of these go to one process, so that it is made once.
        if {"marked_up", "shelf"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group("reports"))
        elif "bases" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("bases"))
        if "slow" in item.keywords and not config.getoption("--slow"):
            item.add_marker(pytest.mark.skip(reason="takes minutes: make test ARGS=--slow"))
    # These mostly wait for the scheduler. Near the end, the other process would wait for them.
    items.sort(key=lambda item: item.path.name != "test_slurm.py")


@pytest.fixture(scope="session", autouse=True)
def common_folder(tmp_path_factory, worker_id):
    """What the two processes share. Each holds a lock in it until its tests are done."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "common"
    folder.mkdir(exist_ok=True)
    with (folder / "users").open("w") as users:
        fcntl.flock(users, fcntl.LOCK_SH)
        yield folder
    # Whichever process ends last ends the server.
    with (folder / "users").open("w") as users, suppress(BlockingIOError):
        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with suppress(FileNotFoundError, ProcessLookupError):
            os.kill(int((folder / "server/pid").read_text()), signal.SIGKILL)


def made_once(folder, make):
    """What `make(folder)` returns. The first process to ask calls it, and the other waits."""
    result = folder.with_suffix(".pickle")
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not result.exists():
            shutil.rmtree(folder, ignore_errors=True)  # left by an attempt that failed
            folder.mkdir()
            result.write_bytes(pickle.dumps(make(folder)))
    return pickle.loads(result.read_bytes())


@pytest.fixture(params=[20, pytest.param(400, marks=pytest.mark.slow)])
def seeds(request):
    """One for each simulated study."""
    return range(1, request.param + 1)


def first_blocks_of_minilm(folder, blocks):
    from transformers import AutoModel, AutoTokenizer

    source = download("sentence-transformers/all-MiniLM-L6-v2", "encoders")
    model = AutoModel.from_pretrained(source, num_hidden_layers=blocks)
    # After one block, this unit of [CLS] is 8.13 and varies by only 200 rounding steps. Z-scoring
    # would magnify its rounding, and reruns could not be compared closely.
    model.encoder.layer[-1].output.LayerNorm.weight.data[99] = 0
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(source).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def encoder(common_folder):
    """A real model with two layers, so that a whole study takes few jobs."""
    return made_once(common_folder / "encoder", partial(first_blocks_of_minilm, blocks=1))


def start_server(folder):
    download(CHAT_MODEL, "rewriter.model")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = folder / "server.log"
    command = [Path(sys.executable).with_name("transformers"), "serve", CHAT_MODEL]
    command += ["--host=127.0.0.1", f"--port={port}", "--continuous-batching"]
    command += ["--cb-block-size=32", "--cb-num-blocks=256", "--cb-max-batch-tokens=256"]
    with log.open("w") as output:
        environment = os.environ | {"HF_HUB_OFFLINE": "1"}
        server = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
    try:
        wait_until(lambda: "Uvicorn running" in log.read_text() or server.poll() is not None)
        assert server.poll() is None, log.read_text()
    except BaseException:
        server.kill()
        raise
    (folder / "pid").write_text(str(server.pid))
    return f"http://127.0.0.1:{port}/v1"


@pytest.fixture(scope="session")
def chat_server(common_folder):
    """The base URL of a stock `transformers serve`."""
    return made_once(common_folder / "server", start_server)


@pytest.fixture(scope="session")
def finished(common_folder, encoder, chat_server):
    """A complete small study. Tests that change it take `study`, its copy."""

    def make(folder):
        study = Study.of_excerpts(folder, encoder, base_url=chat_server)
        study.take_own_code()
        # Forked runs share a hash seed. With another here, reruns notice a key that depends on it.
        study.first_run = study.run(cold=True)
        return study

    return made_once(common_folder / "finished", make)


@pytest.fixture
def study(finished, tmp_path):
    return finished.copy_to(tmp_path / "study")


@pytest.fixture
def server():
    with FaultServer() as server:
        yield server


@pytest.fixture
def paid(tmp_path, encoder, server):
    """The GPT-4 config, pointed at the loopback server."""
    gpt4 = yaml.safe_load((ROOT / "config/gpt4.yaml").read_text())["rewriter"]
    options = gpt4 | {"base_url": server.url, "attempts": 5, "concurrency": 1}
    study = Study.of_excerpts(tmp_path / "paid", encoder, **options).pin_encoders()
    study.environment["OPENAI_API_KEY"] = KEY
    return study


@pytest.fixture(scope="session")
def marked_up(tmp_path_factory):
    """Two encoders of different depths and two poolings, on texts and labels full of markup."""
    folder = tmp_path_factory.mktemp("report")
    names = [
        first_blocks_of_minilm(folder / n, i).name for i, n in enumerate(("model", "deeper"), 1)
    ]
    options = {"poolings": ["cls", "mean"], "evidence": {"random_weights": True}}
    study = Study.of_table(folder, None, ROWS, encoders=names, **options)
    study.run()
    return study


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    """Works in two periods, one of them anonymous, with given vectors that have no layers."""
    folder, random = tmp_path_factory.mktemp("shelf"), np.random.default_rng(0)
    works = [(author, number) for author in MANNERS for number in range(6)] + [("Anonymous", 0)]
    rows, vectors = [], []
    for author, number in works:
        hand = {"Anonymous": "Poe"}.get(
            author, "Melville" if (author, number) == ("Austen", 0) else author
        )
        for _ in range(4):
            filler = " ".join(random.choice(FILLER, 30))
            period = ("early", "late")[number // 3]
            rows.append(
                (f"{author[:2]} {'abcdef'[number]}", author, f"{MANNERS[hand]} {filler}.", period)
            )
            vectors.append(3 * np.eye(24)[list(MANNERS).index(hand)] + 0.5 * random.normal(size=24))
    np.save(folder / "given.npy", vectors)
    study = Study.of_table(folder, "given.npy", rows, "period", by="period")
    (folder / "matplotlibrc").write_text("axes.formatter.use_mathtext: True\nsavefig.bbox: tight")
    study.run(cold=True)  # matplotlib reads that file as it is imported
    return study


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=BROWSER, args=flags)


@pytest.fixture(scope="module")
def tabs(browser):
    """Each study's loaded report, by its address, and all that has gone wrong in any page."""
    return {}, []


@pytest.fixture
def open_report(browser, tabs):
    """Opens a study's report offline. Any error or request that the page makes fails the test.

    Loading takes seconds, so tests share a page, which an empty address puts back at its start.
    A test that gives an `address` or a device gets a page of its own.
    """
    (shared, problems), own = tabs, []

    def load(url, **device):
        page = browser.new_context(offline=True, **{"viewport": LAPTOP} | device).new_page()
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda r: r.url.startswith(("http", "ws")) and problems.append(r.url))
        page.goto(url)
        page.wait_for_selector("#evidence-probe-author .main-svg")
        return page

    def opened(study, address="", **device):
        url = (study.results / "report.html").as_uri()
        if address or device:
            own.append(load(url + address, **device))
            return own[-1]
        if url in shared:
            start_again(shared[url])
        else:
            shared[url] = load(url)
        return shared[url]

    yield opened
    found, problems[:] = list(problems), []
    injected = [page.evaluate("window.injected") for page in (*own, *shared.values())]
    for page in own:
        page.context.close()
    assert not any(injected)
    assert found == []
