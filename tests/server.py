import re
import subprocess
import sys
from pathlib import Path


class Server:
    """The real `anaphora serve`, with its worker."""

    def __init__(self, home, port=0):
        command = [
            Path(sys.executable).with_name("anaphora"),
            "--home",
            home,
            "serve",
            f"--port={port}",
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address, self.port = re.search(
            r"(http://[^/]+:(\d+))", self.process.stdout.readline()
        ).groups()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def first_link(self):
        return self.process.stdout.readline().split()[-1]

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=30)
