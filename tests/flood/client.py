"""A small HTTP client that chooses its loopback source address, and can stop reading at any point."""

import asyncio
import json
import socket
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from typing import Any


class Refused(Exception):
    """The server answered a request that had to succeed with an error."""


@dataclass(frozen=True)
class Visitor:
    port: int
    address: str
    name: str = ""
    cookie: str = ""

    def at(self, address: str) -> "Visitor":
        return replace(self, address=address)

    def encode(self, method: str, path: str, body: bytes = b"") -> bytes:
        head = f"{method} {path} HTTP/1.1\r\nhost: localhost\r\nx-trapchess: 1\r\ncookie: {self.cookie}\r\n"
        return f"{head}content-length: {len(body)}\r\n\r\n".encode()

    async def connect(self, receive_buffer: int | None = None) -> "Connection":
        raw = socket.socket()
        try:
            if receive_buffer:
                raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
            raw.bind((self.address, 0))
            raw.setblocking(False)
            await asyncio.get_running_loop().sock_connect(raw, ("127.0.0.1", self.port))
        except BaseException:
            raw.close()
            raise
        return Connection(self, *await asyncio.open_connection(sock=raw, limit=receive_buffer or 1 << 18))

    async def call(self, method: str, path: str, /, **fields: Any) -> Any:
        with await self.connect() as connection:
            return await connection.call(method, path, **fields)

    async def sign(self, way: str, **fields: Any) -> "Visitor":
        """Becomes a guest or a member."""
        with await self.connect() as connection:
            session = await connection.call("POST", f"/api/trap/{way}", **fields)
            cookie = self.cookie or connection.headers["set-cookie"].split(";")[0]
            return replace(self, name=session["user"]["id"], cookie=cookie)


class Connection:
    def __init__(self, visitor: Visitor, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.visitor, self.reader, self.writer = visitor, reader, writer
        self.headers: dict[str, str] = {}

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.writer.transport.abort()

    async def send(self, method: str, path: str, body: bytes = b"") -> None:
        self.writer.write(self.visitor.encode(method, path, body) + body)
        await self.writer.drain()

    async def status(self) -> int:
        """Reads the head of the answer."""
        first, *lines = (await self.reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        self.headers = dict(line.split(": ", 1) for line in reversed(lines))
        return int(first.split()[1])

    async def chunks(self) -> AsyncIterator[bytes]:
        if "transfer-encoding" not in self.headers:
            yield await self.reader.readexactly(int(self.headers.get("content-length", 0)))
            return
        while size := int(await self.reader.readline(), 16):
            yield (await self.reader.readexactly(size + 2))[:-2]
        await self.reader.readline()

    async def body(self) -> bytes:
        return b"".join([chunk async for chunk in self.chunks()])

    async def start(self, method: str, path: str, /, **fields: Any) -> None:
        await self.send(method, path, json.dumps(fields).encode() if fields else b"")
        if (status := await self.status()) >= 300:
            raise Refused(f"{method} {path[:80]}: {status} {(await self.body()).decode()}")

    async def call(self, method: str, path: str, /, **fields: Any) -> Any:
        await self.start(method, path, **fields)
        return json.loads(await self.body())

    async def insist(self, method: str, path: str, /, **fields: Any) -> Any:
        """Like `call`, but waits when it has been too fast."""
        while True:
            try:
                return await self.call(method, path, **fields)
            except Refused as refusal:
                if "Too many requests." not in str(refusal):
                    raise
                await asyncio.sleep(0.05)

    async def lines(self, method: str, path: str, /, **fields: Any) -> AsyncIterator[Any]:
        await self.start(method, path, **fields)
        async for chunk in self.chunks():
            if chunk.strip():
                yield json.loads(chunk)
