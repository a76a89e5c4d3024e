"""Checks that a static binary finds host names, certificates and users with only a few files in /etc.

Usage: unshare -rmn python3 bare.py COMMAND...
The namespaces give this script a private loopback interface, and let it mount a folder over /etc.
"""

import fcntl
import http.server
import json
import socket
import ssl
import struct
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

HOST = "chess.test"
TOKEN = "lip_unknown"
BAD_TOKEN = "does not accept the token: it is mistyped"


class FakeLichess(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps({TOKEN: None}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def serve_dns(server: socket.socket) -> None:
    """Answers every A query with 127.0.0.1, and every other query with no record."""
    while True:
        query, client = server.recvfrom(512)
        question = query[12 : query.index(0, 12) + 5]
        record = struct.pack("!3HIH4B", 0xC00C, 1, 1, 60, 4, 127, 0, 0, 1) if question[-4:-2] == b"\0\1" else b""
        server.sendto(query[:2] + struct.pack("!5H", 0x8180, 1, bool(record), 0, 0) + question + record, client)


def make_certificates(folder: Path) -> ssl.SSLContext:
    def openssl(name: str, options: str) -> None:
        key = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        command = f"openssl {key} -subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)

    openssl("root", "")
    leaf = f"-addext subjectAltName=DNS:{HOST} -addext basicConstraints=CA:FALSE"
    openssl("site", f"-CA root.pem -CAkey root.key {leaf}")
    openssl("other_root", "")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "site.pem", folder / "site.key")
    return context


def main(command: list[str], folder: Path) -> None:
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        sys.exit(__doc__)
    dns_socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    set_flags, up = 0x8914, 1
    fcntl.ioctl(dns_socket, set_flags, struct.pack("16sH22x", b"lo", up))
    dns_socket.bind(("127.0.0.53", 53))
    site = http.server.HTTPServer(("127.0.0.1", 443), FakeLichess)
    site.socket = make_certificates(folder).wrap_socket(site.socket, server_side=True)
    threading.Thread(target=serve_dns, args=[dns_socket], daemon=True).start()
    threading.Thread(target=site.serve_forever, daemon=True).start()

    def run(files: dict[str, str], *arguments: str) -> str:
        etc = Path(tempfile.mkdtemp(dir=folder))
        for name, text in (files | {"passwd": f"root:x:0:0::{folder}/home:/bin/sh\n"}).items():
            (etc / name).parent.mkdir(parents=True, exist_ok=True)
            (etc / name).write_text(text)
        variables = {"PATH": "/usr/bin:/bin", "LICHESS_BOT_TOKEN": TOKEN, "TRAPCHESS_LICHESS__URL": HOST}
        inside = ["unshare", "-m", "sh", "-c", 'mount --bind "$0" /etc && exec "$@"', etc, *command, *arguments]
        finished = subprocess.run(inside, cwd=folder, env=variables, capture_output=True, text=True)
        return finished.stdout + finished.stderr

    root, other_root = ((folder / f"{name}.pem").read_text() for name in ("root", "other_root"))
    dns, debian = {"resolv.conf": "nameserver 127.0.0.53\n"}, "ssl/certs/ca-certificates.crt"
    for case, files, expected in [
        ("DNS, and Debian's certificates", dns | {debian: root}, BAD_TOKEN),
        ("/etc/hosts, and Red Hat's", {"hosts": f"127.0.0.1 {HOST}\n", "pki/tls/certs/ca-bundle.crt": root}, BAD_TOKEN),
        ("a certificate of another root is refused", dns | {debian: other_root}, "UnknownIssuer"),
        ("without certificates it says what to install", dns, "install the ca-certificates package"),
    ]:
        output = run(files, "check")
        assert expected in output, f"{case}:\n{output}"
        print(f"ok: {case}")

    output = run({}, "token", "Ann")
    assert (folder / "home/.local/state/trapchess/server.db").exists(), output
    print("ok: without HOME, the home folder comes from /etc/passwd")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1:], Path(temporary))
