"""Checks that the nginx config in docs/hosting.md works, with only its ports and certificate changed."""

import http.client
import json
import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

from harness import ServerTest

MANUAL = (Path(__file__).parents[2] / "docs/hosting.md").read_text()
HOST = "chess.example.org"


def example(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL).group(1)


class Nginx(ServerTest):
    def setUp(self):
        super().setUp()
        url = self.serve("difficulty = 1\n" + example("toml") + "limits.guests_per_address = 1\n")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        openssl = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout privkey.pem -out fullchain.pem"
        subprocess.run(openssl.split(), cwd=self.folder, check=True, capture_output=True)
        self.tls = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
        self.tls.check_hostname = False

        site = example("nginx").replace("443", f"127.0.0.1:{self.port}").replace("http://127.0.0.1:8642", url)
        site = site.replace(f"/etc/letsencrypt/live/{HOST}/", "")
        temp_paths = "".join(f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        main = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        (self.folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {temp_paths}\n{site} }}")
        self.start(shutil.which("nginx") or "/usr/sbin/nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr")
        self.wait_until((self.folder / "nginx.pid").exists)

    def request(self, method, path, source="127.0.0.2", **headers):
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls, source_address=(source, 0))
        self.addCleanup(connection.close)
        page = {"Host": HOST, "Origin": f"https://{HOST}", "X-Trapchess": "1"}
        connection.request(method, path, headers=page | headers)
        return connection.getresponse()

    def test_a_guest_plays_and_each_line_comes_through_as_it_happens(self):
        self.assertEqual(self.request("GET", "/").status, 200)
        cookie = self.request("POST", "/api/trap/guest").headers["Set-Cookie"].split(";")[0]
        challenge = self.request("POST", "/api/challenge/TrapBot?color=white&keepAliveStream=true", Cookie=cookie)
        first, last = (json.loads(line) for line in challenge if line.strip())
        self.assertEqual((first["url"], last), (f"https://{HOST}/#{first['id']}", {"done": "accepted"}))

        # The move is sent only after the stream's first line arrives, so a buffering proxy would hang here.
        stream = self.request("GET", f"/api/board/game/stream/{first['id']}", Cookie=cookie)
        self.assertEqual(json.loads(stream.readline())["type"], "gameFull")
        self.assertEqual(self.request("POST", f"/api/board/game/{first['id']}/move/e2e4", Cookie=cookie).status, 200)
        events = (json.loads(line) for line in stream if line.strip())
        self.assertTrue(any(event.get("moves", "").startswith("e2e4 ") for event in events))

    def test_limits_apply_to_each_visitor_and_not_to_the_proxy(self):
        def sign_in(source, **headers):
            return self.request("POST", "/api/trap/guest", source, **headers).status

        self.assertEqual([sign_in("127.0.0.2"), sign_in("127.0.0.3"), sign_in("127.0.0.2")], [200, 200, 429])
        self.assertEqual(sign_in("127.0.0.2", **{"X-Forwarded-For": "192.0.2.1"}), 429)
