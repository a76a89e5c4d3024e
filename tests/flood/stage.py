"""A server with default limits, and what one address can have gathered on it: accounts, long games and chat."""

import asyncio
import random
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from client import Visitor

# The bot's pause before a move would hide a delay.
CONFIG = 'state_dir = "state"\nclock.pace = false\n'
PASSWORD = "a-long-password"
# Signing in often ends an account's older sessions, so that is done with an account of its own.
SPARE_MEMBER = "spare"
LONGEST_CHAT_LINE = "\U0001f600" * 140
# Two hours' worth of new guests, all registered, which gives each twelve games instead of three.
MEMBERS = 60
FINISHED_GAMES = 200
# With its share of the bot, these are nearly all the games that one address may have.
RUNNING_GAMES = 200


class Stage:
    def __init__(self, binary: str, folder: Path) -> None:
        self.binary, self.folder = binary, folder
        self.members: list[Visitor] = []
        self.moves: list[str] = []
        # All are as long as a game can be. The first two members have played the finished ones.
        self.finished: list[str] = []
        self.running: dict[str, list[str]] = {}
        self.puzzles: list[str] = []
        (folder / "trapchess.toml").write_text(CONFIG)
        self.start()

    def start(self) -> None:
        command = [self.binary, "serve", "--listen", "127.0.0.1:0"]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, env={}, stdout=subprocess.PIPE, stderr=log, text=True)
        self.port = next(int(it[1]) for line in self.process.stdout or [] if (it := re.search(r"127\.0\.0\.1:(\d+)", line)))

    def stop(self) -> None:
        self.process.terminate()
        self.process.communicate()

    def visitor(self, address: str) -> Visitor:
        return Visitor(self.port, address)

    def take_peak_mb(self) -> float:
        """The most memory that the server has used since the last call."""
        process = Path(f"/proc/{self.process.pid}")
        peak = re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0]
        (process / "clear_refs").write_text("5")
        return int(peak) * 1024 / 1e6

    def stored_bytes(self) -> int:
        """The size of the log and of both databases, as they are once their write-ahead logs are folded in."""
        total = (self.folder / "log").stat().st_size
        for name in ("server.db", "bot.db"):
            with closing(sqlite3.connect(f"file:{self.folder}/state/{name}?mode=ro", uri=True)) as db:
                total += db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
        return total

    def write_ahead_bytes(self) -> int:
        return sum(path.stat().st_size for path in (self.folder / "state").glob("*-wal"))

    async def prepare(self) -> None:
        for number in range(MEMBERS):
            guest = await self.visitor(f"127.0.0.{2 + number // 30}").sign("guest")
            self.members.append(await guest.sign("register", name=f"flood{number}", password=PASSWORD))
        await self.visitor("127.0.0.4").sign("register", name=SPARE_MEMBER, password=PASSWORD)
        self.moves = await self.find_longest_game()
        running, finished = await asyncio.gather(self.play(*self.members[2:4]), self.play(*self.members[:2]))
        await self.members[0].call("POST", f"/api/board/game/{finished}/resign")
        for member in self.members[:40]:
            self.puzzles += [it["puzzle"]["id"] for it in (await member.call("GET", "/api/puzzle/batch/mix?nb=50"))["puzzles"]]
        self.stop()
        self.multiply(running, finished)
        self.start()
        self.members = [Visitor(self.port, it.address, it.name, it.cookie) for it in self.members]

    async def find_longest_game(self) -> list[str]:
        """598 plies that neither end the game nor repeat a position."""
        dice, moves, seen = random.Random(1), list[str](), set[str]()
        connections = [await member.connect() for member in self.members]
        here = await connections[0].call("POST", "/api/trap/position")
        while len(moves) < 598:
            fen = here["plies"][-1]["fen"]
            needs_pawn_move = int(fen.split()[4]) > 70
            legal = dice.sample(here["shown"]["legal"], len(here["shown"]["legal"]))
            for move in sorted(legal, key=lambda it: ("x" in it["san"], it["san"][0].islower() != needs_pawn_move)):
                after = await dice.choice(connections).insist("POST", "/api/trap/position", fen=fen, moves=move["uci"])
                board = after["plies"][-1]["fen"].split()[0]
                if len(after["shown"]["legal"]) > 8 and board not in seen:
                    break
            else:
                raise RuntimeError(f"no way to go on from {fen}")
            here = after
            seen.add(board)
            moves.append(move["uci"])
        for connection in connections:
            connection.writer.close()
        return moves

    async def play(self, white: Visitor, black: Visitor) -> str:
        terms = {"color": "white", "clock.limit": 10_800, "clock.increment": 180}
        game = str((await white.call("POST", f"/api/challenge/{black.name}", **terms))["id"])
        await black.call("POST", f"/api/challenge/{game}/accept")
        with await white.connect() as first, await black.connect() as second:
            for ply, move in enumerate(self.moves):
                await (first, second)[ply % 2].insist("POST", f"/api/board/game/{game}/move/{move}")
        return game

    def multiply(self, running: str, finished: str) -> None:
        """Copies the two games in the database, since playing them all would take an hour."""
        with closing(sqlite3.connect(self.folder / "state/server.db")) as db, db:
            db.row_factory = sqlite3.Row

            def copy(game: str, new_id: str, white: Visitor, black: Visitor) -> None:
                row = dict(db.execute("SELECT * FROM games WHERE id = ?", [game]).fetchone())
                row.update(id=new_id, white=white.name, black=black.name)
                db.execute(f"INSERT INTO games ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values()))

            self.finished = [f"done{number:04}" for number in range(FINISHED_GAMES)]
            for game in self.finished:
                copy(finished, game, *self.members[:2])
            chat = [(game, line + 1, self.members[line % 2].name, LONGEST_CHAT_LINE) for game in self.finished[:32] for line in range(400)]
            db.executemany("INSERT INTO chat (game, number, room, author, text) VALUES (?, ?, 'player', ?, ?)", chat)
            for number in range(RUNNING_GAMES):
                players = [self.members[(2 * number + side) % MEMBERS] for side in range(2)]
                copy(running, f"live{number:04}", *players)
                for player in players:
                    self.running.setdefault(player.name, []).append(f"live{number:04}")
