"""A loopback server that answers as scripted, to produce faults that a real one will not."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from narrative_layers.corpus.overlap import words

TRICKLE = 200, None  # a space every moment, and never an answer


def completion(content, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return 200, {"model": "scripted", "choices": [choice], "usage": usage} | fields


def failure(status, code, message="It failed.", **fields):
    return status, {"error": {"code": code, "message": message} | fields}


def prompt(request):
    return request["messages"][-1]["content"]


def retelling(request):
    """A text that passes every check, for a prompt that starts with its excerpt."""
    excerpt = prompt(request).partition("\n\n")[0]
    return f"{' '.join(reversed(words(excerpt)))}, number {request.get('seed', 0)}."


def passage(request):
    return completion(f"<retelling>{retelling(request)}</retelling>")


class FaultServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers = [], []
        self.script = []  # the first answers: a (status, body), or a function of the request
        self.then = passage
        self.lock, self.released = threading.Lock(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.released.set()
        self.shutdown()
        self.server_close()

    def hang(self, request):
        self.released.wait()
        return passage(request)

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.requests.append(request)
            self.server.headers.append(str(self.headers))
            answer = self.server.script.pop(0) if self.server.script else self.server.then
        status, body = answer(request) if callable(answer) else answer
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "10")
        self.end_headers()
        while body is None and not self.server.released.wait(0.05):
            self.wfile.write(b" ")
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass
