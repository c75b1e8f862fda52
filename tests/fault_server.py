"""A loopback server that answers as scripted, to produce faults that a real one will not."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return 200, {"model": "scripted", "choices": [choice], "usage": usage}


def failure(status, code, message="It failed."):
    return status, {"error": {"code": code, "message": message}}


def passage(request):
    return completion(f"A wholly different telling, number {request['seed']}.")


class FaultServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers = [], []
        self.script = []  # the first answers: a (status, body), or a function of the request
        self.then = passage
        self.lock, self.released = threading.Lock(), threading.Event()

    def hang(self, request):
        self.released.wait(60)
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
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass
