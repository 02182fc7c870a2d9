"""A client of `sofai serve`."""

import json
import subprocess
import sys
from contextlib import contextmanager

COMMAND = [sys.executable, "-m", "sofai", "serve", "--improve", "off"]


class Client:
    def __init__(self, process):
        self.process = process

    def send(self, request):
        line = request if isinstance(request, bytes) else json.dumps(request).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, request):
        self.send(request)
        return self.receive()


@contextmanager
def served(*options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *options], **pipes) as process:
        try:
            yield Client(process)
        finally:
            process.kill()
