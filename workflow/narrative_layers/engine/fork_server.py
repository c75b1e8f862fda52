"""One process that imports the libraries once, and forks a copy of itself for each small job.

Importing SciPy, pandas and matplotlib takes longer than most jobs do. Snakemake still starts a
process for every job, which hands the job over here and waits. A job runs in that process itself
whenever no server suits it, so the server changes nothing but the time.
"""

import gc
import json
import os
import select
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_NOT_FORKED = 255
_KILLED = 137  # the status by which a shell reports that
# These load torch or use the network, neither of which is safe to fork.
_OWN_PROCESS = ('"jobs.embed:', '"jobs.generate:', '"jobs.download:')


def _address() -> str:
    return os.environ.get("NARRATIVE_LAYERS_SAID", "") + "/server"


@cache
def start(runner: Path) -> object:
    """The server ends when its input closes, and so with this process, however that ends."""
    import subprocess  # which the jobs do not need

    if sys.platform != "linux":  # elsewhere, the system's own libraries may not survive a fork
        return None
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(_address())  # in a folder that only this user can enter
        except OSError:  # such as a path that is too long for a socket
            return None
        listener.listen(socket.SOMAXCONN)
        os.environ["NARRATIVE_LAYERS_PYTHON"] = sys.prefix
        return subprocess.Popen(
            [sys.executable, "-P", runner, "--serve", str(listener.fileno())],
            env=os.environ | ONE_THREAD,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
        )


def hand_over(call: str, files: str, log: str) -> int | None:
    """The job's exit status, or None if it has to run in this process."""
    same_python = os.environ.get("NARRATIVE_LAYERS_PYTHON") == sys.prefix  # not so under conda
    one_thread = ONE_THREAD.items() <= os.environ.items()
    if not (same_python and one_thread) or any(name in call for name in _OWN_PROCESS):
        return None
    request = {"job": [call, files, log], "folder": os.getcwd(), "environment": dict(os.environ)}  # noqa: PTH109
    with socket.socket(socket.AF_UNIX) as server:
        try:
            server.connect(_address())
        except OSError:
            return None
        with suppress(OSError):
            socket.send_fds(server, [b"-"], [1, 2])
            server.sendall(f"{json.dumps(request)}\n".encode())
            if status := server.recv(1):
                return None if status[0] == _NOT_FORKED else status[0]
    return _KILLED


def _as_job(
    client: socket.socket, streams: list[int], request: dict[str, Any], run: Callable[..., int]
) -> None:
    def end_with_client() -> None:
        with suppress(OSError):
            client.recv(1)
        os._exit(_KILLED)

    threading.Thread(target=end_with_client, daemon=True).start()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for own, theirs in enumerate(streams, 1):
        os.dup2(theirs, own)
    try:
        os.chdir(request["folder"])
        os.environ.clear()
        os.environ.update(request["environment"])
        status = run(*request["job"])
    except BaseException:  # such as a library's sys.exit, which Python would have shown too
        sys.excepthook(*sys.exc_info())
        sys.stderr.flush()
        status = 1
    client.sendall(bytes([status]))


def serve(descriptor: int, load: Callable[[str], object], run: Callable[..., int]) -> None:
    """`load` imports what a job's call names, which all later jobs then find imported."""
    listener = socket.socket(fileno=descriptor)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that ended jobs leave nothing behind
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        client, _ = listener.accept()
        with client, client.makefile("rb") as lines, suppress(OSError, ValueError):
            streams = socket.recv_fds(client, 1, 2)[1]  # the job's output and errors
            try:
                request = json.loads(lines.readline())
                with suppress(Exception):  # the job meets that error again, and reports it
                    load(request["job"][0])
                gc.freeze()  # or collecting garbage would make each job copy the shared memory
                if not os.fork():
                    try:
                        listener.close()
                        _as_job(client, streams, request, run)
                    finally:
                        os._exit(0)
            except OSError:  # such as too little memory for a copy of this process
                client.sendall(bytes([_NOT_FORKED]))
            finally:
                for stream in streams:
                    os.close(stream)
