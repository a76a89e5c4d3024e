"""Runs the last release ($RELEASED_BIN) and this checkout ($TRAPCHESS_BIN) in temporary folders, on loopback."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

RELEASED = Path(os.environ["RELEASED_BIN"])
CURRENT = Path(os.environ["TRAPCHESS_BIN"])
PATIENCE = 120

CONFIG = """
difficulty = 2
log.level = "warn"
clock.pace = false
challenges.max_games_per_opponent = 5
serve.limits.requests_per_second = 100000
"""


class ReleaseTest(unittest.TestCase):
    maxDiff = None

    def home(self, config: str = CONFIG) -> "Home":
        return Home(Path(self.enterContext(tempfile.TemporaryDirectory())), config)

    def assert_kept(self, released: set[str], current: set[str], at_least: int) -> None:
        self.assertGreaterEqual(len(released), at_least, "too little was found in the release")
        self.assertEqual(sorted(released - current), [], "the release has these, and this build does not")


class Home:
    """A folder with a config and the data, which either build can use."""

    def __init__(self, folder: Path, config: str) -> None:
        self.folder = folder
        (folder / "trapchess.toml").write_text(config)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.status_url = f"http://127.0.0.1:{probe.getsockname()[1]}"
        self.variables = {
            "TRAPCHESS_STATE_DIR": str(folder / "state"),
            "TRAPCHESS_STATUS__LISTEN": self.status_url.removeprefix("http://"),
            "TRAPCHESS_LICHESS__URL": self.status_url,
        }

    def run(self, binary: Path, *arguments: str, stdin: str = "") -> str:
        command = [binary, *arguments]
        return subprocess.check_output(
            command, cwd=self.folder, env=self.variables, input=stdin, text=True, timeout=PATIENCE
        )

    def token(self, binary: Path, *arguments: str) -> dict[str, str]:
        """The headers of a request with a new token."""
        return {"Authorization": f"Bearer {self.run(binary, 'token', *arguments).strip()}"}

    @contextlib.contextmanager
    def serve(self, binary: Path, *flags: str, ending: signal.Signals = signal.SIGTERM) -> Iterator[str]:
        """Gives the server's address, once its bot is online."""
        command = [binary, "serve", "--listen", "127.0.0.1:0", *flags]
        with subprocess.Popen(command, cwd=self.folder, env=self.variables, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                address = re.search(r"http://\S+", server.stdout.readline())
                if not address:
                    raise ChildProcessError(f"{binary} did not start to serve")
                yield address.group()
            finally:
                server.send_signal(ending)


class Client:
    def __init__(self, url: str, headers: dict[str, str] | None = None) -> None:
        self.url = url
        self.headers = dict(headers or {})

    def open(self, method: str, path: str, body: dict[str, str] | str | None = None, **headers: str) -> Any:
        """The response, whatever its status."""
        data = (urllib.parse.urlencode(body) if isinstance(body, dict) else body or "").encode()
        request = urllib.request.Request(
            self.url + path, data if method == "POST" else None, self.headers | headers, method=method
        )
        try:
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE)
        except urllib.error.HTTPError as refusal:
            return refusal

    def ask(self, method: str, path: str, body: dict[str, str] | None = None, **headers: str) -> Any:
        """The first line of JSON in an answer that must be a success."""
        with self.open(method, path, body, **headers) as response:
            assert response.status < 300, f"{method} {path}: {response.status} {response.read()!r}"
            return next(messages(response))

    def become_guest(self) -> None:
        self.headers["X-Trapchess"] = "1"
        with self.open("POST", "/api/trap/guest") as response:
            self.headers["Cookie"] = response.headers["Set-Cookie"].split(";")[0]


def messages(response: Any) -> Iterator[Any]:
    """The lines of a stream. Its keep-alives would defeat the socket's own time-out."""
    deadline = time.monotonic() + PATIENCE
    for line in response:
        assert time.monotonic() < deadline, f"{response.url} never sent what was expected"
        if line.strip():
            yield json.loads(line)


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every value in a JSON document that holds no others, with the way to it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from leaves(inner, f"{path}[{index}]")
    else:
        yield path, value


def fields(name: str, document: Any) -> set[str]:
    """The fields of a JSON document, and the types of those that are not null."""
    found = set()
    for path, value in leaves(document):
        field = f"{name}: " + re.sub(r"\[\d+\]", "[]", path)
        found |= {field[: step.start()] for step in re.finditer(r"[.\[]|$", field) if step.start() > len(name) + 2}
        if value is not None:
            found.add(f"{field} is {'number' if type(value) in (int, float) else type(value).__name__}")
    return found


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "what was expected never happened"
        time.sleep(0.05)
