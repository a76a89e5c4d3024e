"""Runs the binary named by $TRAPCHESS_BIN in a temporary folder, for tests against third-party software."""

import os
import re
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

TIMEOUT_SECONDS = 120


class ServerTest(unittest.TestCase):
    """Gives each test a folder and a deadline, and ends the processes that it starts."""

    def setUp(self) -> None:
        self.binary = Path(os.environ["TRAPCHESS_BIN"]).resolve()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # The berserk client has no timeouts, so an alarm fails a test that hangs.
        signal.signal(signal.SIGALRM, lambda *_: self.fail("the test took too long"))
        signal.alarm(TIMEOUT_SECONDS)
        self.addCleanup(signal.alarm, 0)

    def start(self, *command: str | Path, **variables: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(command, cwd=self.folder, env=variables, stdout=subprocess.PIPE, text=True)
        self.enterContext(process)
        self.addCleanup(process.terminate)
        return process

    def serve(self, config: str, *flags: str) -> str:
        """Starts the server, and returns its URL."""
        common = 'state_dir = "state"\nlog.level = "warn"\nshutdown.drain = "0s"\n'
        (self.folder / "trapchess.toml").write_text(common + config)
        server = self.start(self.binary, "serve", "--listen", "127.0.0.1:0", *flags)
        assert server.stdout
        address = re.search(r"http://\S+", server.stdout.readline())
        assert address, "the server did not start"
        return address.group()

    def token(self, *arguments: str) -> str:
        return subprocess.check_output([self.binary, "token", *arguments], cwd=self.folder, env={}, text=True).strip()

    def wait_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            time.sleep(0.05)
