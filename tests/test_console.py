"""Messages from jobs that run side by side stay readable."""

import io
import socket
import threading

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
