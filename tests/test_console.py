"""Messages from jobs that run side by side stay readable."""

import html
import io
import os
import re
import shutil
import socket
import threading

import pytest

from fault_server import failure
from narrative_layers.engine.lines import WholeLines
from study import CORPUS


def test_a_message_cannot_land_before_anothers_line_break():
    console = io.StringIO()
    lines = WholeLines(console)
    lines.write("Error: add this.\nexclude: [a/b]")
    other = threading.Thread(target=print, args=["Rule failed"], kwargs={"file": lines})
    other.start()
    other.join()
    lines.write("\n")
    print("\r50%", end="", file=lines, flush=True)
    assert console.getvalue() == "Rule failed\nError: add this.\nexclude: [a/b]\n\r50%"


def test_a_failed_run_writes_whole_lines_and_leaves_no_temporary_file(paid, server, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    paid.environment |= {"TMPDIR": str(temporary), "PYTHONUNBUFFERED": "1"}
    server.then = failure(400, "content_filter")
    # Unlike a pipe, this socket keeps each write apart.
    ours, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    with ours, theirs:
        process = paid.start(CORPUS, stderr=theirs)
        ours.settimeout(0.2)
        writes = []
        while True:
            try:
                writes.append(ours.recv(65536).decode())
            except TimeoutError:
                if process.poll() is not None:
                    break
    process.communicate()
    # Snakemake's first lines come before it has read the workflow.
    writes = writes[next(i for i, text in enumerate(writes) if "Running" in text) :]
    assert any("content filter" in text for text in writes)
    assert [text for text in writes if not text.endswith("\n") and not text.startswith("\r")] == []
    assert list(temporary.glob("narrative-layers*")) == []


def test_a_run_opens_briefly_and_ends_with_the_reports_answer(finished, study):
    lines = finished.first_run.output.splitlines()
    assert next(i for i, line in enumerate(lines) if line.startswith("Running")) <= 3
    assert "semaphore" not in finished.first_run.output
    page = (finished.results / "report.html").read_text(encoding="utf-8")
    headline = html.unescape(re.search("<h2>(.*?)</h2>", page)[1])
    assert lines[-2].startswith(f"{headline} (")
    assert lines[-1] == "Report: results/small/report.html"
    assert study.run().output.splitlines()[-4:] == ["Nothing to be done.", "", *lines[-2:]]


def test_a_report_of_other_settings_is_not_given_as_the_answer(study):
    study.config["rewriter"]["attempts"] += 1
    output = study.run("paper").output
    assert output.endswith("Results: results/small\n")
    assert "Style" not in output


@pytest.mark.parametrize("folder", ["store/embeddings", "store/encoders", "store/replies"])
def test_a_read_only_store_is_named(study, folder):
    if os.geteuid() == 0:  # who may otherwise write anywhere
        study.launcher = ["setpriv", "--bounding-set=-dac_override"]
    shutil.rmtree(study.folder / folder)
    (study.folder / folder).mkdir(0o555)
    study.config["max_length"] = 500  # which needs new vectors
    study.config["repeats"] += folder == "store/replies"
    output = study.run("results/small/gdv.csv", fails=True).output
    assert len(re.findall(f"Error: Permission denied: .*{folder}.*`store`", output)) == 1


def test_a_forked_job_that_a_library_ends_says_why(study):
    job = study.folder / "workflow/narrative_layers/jobs/units.py"
    job.write_text("def run(**_):\n    raise SystemExit('The library gave up.')\n")
    output = study.start("results/small/units.csv").communicate()[0]
    assert "The library gave up." in output
