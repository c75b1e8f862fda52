"""A `python` that starts with the libraries of warm_libraries.py imported.

A run has two kinds of process that take seconds to import them: the workflow's fork server, and
each embedding job. Run as a script in their place, this file has them forked, and waits.
"""

import fcntl
import json
import os
import runpy
import socket
import sys
import traceback

# The workflow starts both as `python -P runner.py`, followed by --serve or the job's log.
LAUNCHER = """#!/bin/sh
case "$3" in --serve | */logs/embed/*) exec "{python}" -IS "{script}" "{address}" "$@" ;; esac
exec "{python}" "$@"
"""


def install(folder):
    """Make this process, and the jobs that it starts, use that `python`."""
    address, launcher = folder / "socket", folder / "python"
    launcher.write_text(LAUNCHER.format(python=sys.executable, script=__file__, address=address))
    launcher.chmod(0o700)
    with socket.create_server(str(address), family=socket.AF_UNIX) as listener:
        _fork(_serve, listener)
    sys.executable = str(launcher)


def _fork(function, *arguments):
    if not (child := os.fork()):
        try:
            function(*arguments)
        except SystemExit as ending:  # which Python reports without a traceback
            print(ending, file=sys.stderr, flush=True)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    return child


def _serve(listener):
    """Goes on until the run's process group is ended."""
    while True:
        with listener.accept()[0] as client:
            _fork(_report_status, client)


def _report_status(client):
    status = os.waitstatus_to_exitcode(os.waitpid(_fork(_run_script, client), 0)[1])
    client.sendall(bytes([status % 256]))


def _run_script(client):
    received = socket.recv_fds(client, 1, 8)[1]
    with client.makefile() as lines:
        numbers, sys.argv, environment = json.loads(lines.readline())
    # Each open file gets the number that it has in the client. First all make room for that.
    moved = [fcntl.fcntl(file, fcntl.F_DUPFD, max(numbers) + 1) for file in received]
    for number, file in zip(numbers, moved, strict=True):
        os.dup2(file, number)
    sys.stdin = os.fdopen(0)
    os.environ.clear()
    os.environ.update(environment)
    runpy.run_path(sys.argv[0], run_name="__main__")


def _hand_over(address, _, *arguments):
    # Beside the usual three, the server is given its socket, and a job the console.
    numbers = [0, 1, 2, int(arguments[2]) if arguments[1] == "--serve" else 3]
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"-"], numbers)
        server.sendall(f"{json.dumps([numbers, arguments, dict(os.environ)])}\n".encode())
        return server.recv(1)[0]


if __name__ == "__main__":
    sys.exit(_hand_over(*sys.argv[1:]))
