"""Run an open model on loopback for as long as it is needed."""

import http.client
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from narrative_layers.errors import UserError
from narrative_layers.models.hub import download, split_revision
from narrative_layers.project import PACKAGE

# Small cache blocks let the requests for one excerpt share their common start.
BLOCK_TOKENS = 32
CACHE_TOKENS = 40_000


def _is_up(port: int) -> bool:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def local_server(model: str, log: Path, stop: threading.Event) -> Iterator[tuple[str, str]]:
    """Yield the server's base URL and the model's name there, which includes its revision."""
    folder = download(model, "rewriter.model")
    served = model if Path(model).is_dir() else f"{split_revision(model)[0]}@{folder.name}"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "narrative_layers.rewrite.serve", "serve", served]
    command += ["--host=127.0.0.1", f"--port={port}", "--reasoning=off", "--continuous-batching"]
    command += [f"--cb-block-size={BLOCK_TOKENS}", "--cb-max-batch-tokens=512"]
    command += [f"--cb-num-blocks={CACHE_TOKENS // BLOCK_TOKENS}"]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONPATH": str(PACKAGE.parent)}
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        server = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=environment,
            start_new_session=True,
        )
    try:
        while not _is_up(port):
            if server.poll() is not None or stop.wait(0.2):
                raise UserError(f"The server for rewriter.model {model!r} did not start: see {log}")
        yield f"http://127.0.0.1:{port}/v1", served
    finally:
        server.kill()  # its model process ends with it
        server.communicate()
