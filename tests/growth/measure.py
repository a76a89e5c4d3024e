"""Checks that the CPU time of starting the server and of listing games does not grow with the database.

Usage: measure.py BINARY [FEW]. Measures with FEW stored games, and with ten times as many. One real game is played,
and then copied in both databases, with creation times a minute apart. The oldest copies belong to the player `rare`,
who has no other games, so a query that scans the table for them shows up as slow.
"""

import json
import os
import re
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[1] / "service"))
import play  # noqa: E402

# A game of the usual length, so that the databases have the usual size.
play.MAX_PLIES = 60

BINARY = os.path.abspath(sys.argv[1])
FEW = int(sys.argv[2]) if len(sys.argv) > 2 else 10_000
CONFIG = 'difficulty = 1\nstate_dir = "state"\nclock.pace = false\nserve.limits.requests_per_second = 1000\n'
RARE_GAMES = 30
OPPONENTS = 500

COMMANDS = [
    "games --last 20",
    "games --last 20 --pgn",
    "games --last 20 --json",
    "games --last 20 --opponent rare",
    "games --last 20 --account nobody",
    "games g0000005",
    "games --since 1h",
    "stats --since 1h",
]
ROUTES = [
    "/api/trap/games?nb=20",
    "/api/account/playing",
    "/api/games/user/TrapBot?max=20",
    "/api/games/user/rare?max=20",
    "/api/games/user/TrapBot?max=20&vs=rare",
    "/api/user/TrapBot/current-game",
    "/api/trap/games?user=TrapBot",
    "/api/trap/lobby",
    "/api/trap/profile/TrapBot",
    "/api/trap/profile/rare",
    "/api/player/top/100/trap",
]


def run(home: Path, command: str) -> str:
    return subprocess.run([BINARY, *command.split()], cwd=home, check=True, capture_output=True, text=True).stdout


@contextmanager
def serving(home: Path) -> Iterator[tuple[str, int]]:
    """Runs the server. Yields its URL and process id once it is up and its bot has read its records."""
    with open(home / "log", "w") as log:
        process = subprocess.Popen(
            [BINARY, "serve", "--listen", "127.0.0.1:0"], cwd=home, stdout=subprocess.PIPE, stderr=log, text=True
        )
    try:
        address = re.search(r"http://\S+", process.stdout.readline())
        if not address:
            sys.exit(f"the server did not start: {(home / 'log').read_text()}")
        yield address[0], process.pid
    finally:
        process.terminate()
        process.communicate()


def copy_game(database: Path, count: int, changes: dict[str, str]) -> None:
    """Copies the only game until there are `count`. `changes` maps columns to SQL expressions of `i` and `player`."""
    changes = {"id": "printf('g%07d', i)", "created_at": f"created_at - ({count} - i) * 60000", **changes}
    with closing(sqlite3.connect(database)) as connection, connection:
        columns = [row[1] for row in connection.execute("PRAGMA table_info(games)")]
        connection.execute(
            f"""WITH RECURSIVE numbers(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers WHERE i < {count - 1}),
                copies AS (SELECT i, iif(i <= {RARE_GAMES}, 'rare', 'p' || (i % {OPPONENTS})) AS player FROM numbers)
                INSERT INTO games ({", ".join(columns)})
                SELECT {", ".join(changes.get(column, column) for column in columns)} FROM copies, games"""
        )


def play_one_game(home: Path) -> str:
    """Makes a state directory, and returns the token of the player whose games will be the oldest."""
    (home / "trapchess.toml").write_text(CONFIG)
    token = run(home, "token rare").strip()
    with serving(home) as (url, _):
        server = play.Server(url, run(home, "token Visitor").strip())
        play.play(server, "TrapBot", play.start(server, "TrapBot"))
        while json.loads(run(home, "games --json") or "{}").get("status", "started") == "started":
            time.sleep(0.1)
    return token


def fill(home: Path, count: int) -> None:
    with closing(sqlite3.connect(home / "state/server.db")) as connection, connection:
        rows = [{"id": f"p{number}"} for number in range(OPPONENTS)]
        connection.executemany("INSERT INTO accounts (id, name, kind, created_at) VALUES (:id, :id, 'person', 0)", rows)
        connection.execute("UPDATE accounts SET rated_games = 1, deviation = 60 WHERE id LIKE 'p%'")
        connection.execute("UPDATE site SET listed_since = 0")
    copy_game(home / "state/bot.db", count, {"opponent": "json_object('id', player, 'name', player)"})
    copy_game(home / "state/server.db", count, {"white": "player"})
    assert json.loads(run(home, "stats --json"))["games"] == count


def cpu_of_children(work: Callable[[], object], tries: int = 5) -> float:
    """The CPU time of the child processes that `work` runs, in milliseconds: the minimum over `tries` runs."""

    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        work()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000

    return min(once() for _ in range(tries))


def cpu_of_process(pid: int) -> float:
    """The CPU time that process `pid` has used so far, in milliseconds, from its Linux CPU clock."""
    return time.clock_gettime(~pid << 3 | 2) * 1000


def cpu_of_request(opener: urllib.request.OpenerDirector, url: str, pid: int) -> float:
    before = cpu_of_process(pid)
    assert opener.open(url).read(), f"{url} lists nothing"
    return cpu_of_process(pid) - before


def measure(original: Path, token: str, count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        shutil.copytree(original, home, dirs_exist_ok=True)
        fill(home, count)

        def start_and_stop() -> None:
            with serving(home):
                pass

        costs = {"serve, with its bot: start and stop": cpu_of_children(start_and_stop)}
        costs |= {command: cpu_of_children(lambda: run(home, command)) for command in COMMANDS}
        costs["stats"] = cpu_of_children(lambda: run(home, "stats"), tries=2)
        with serving(home) as (url, pid):
            opener = play.Server(url, token).opener
            for route in ROUTES:
                costs[f"GET {route}"] = min(cpu_of_request(opener, url + route, pid) for _ in range(10))
        return costs


with tempfile.TemporaryDirectory() as first:
    rare = play_one_game(Path(first))
    few, many = (measure(Path(first), rare, count) for count in (FEW, FEW * 10))
print(f"{'CPU in ms, with this many games':48}{FEW:>10}{FEW * 10:>10}")
missed = []
for name, cost in few.items():
    allowed = cost * (15 if name == "stats" else 1.5) + (1 if name.startswith("GET") else 10)
    print(f"{name:48}{cost:10.1f}{many[name]:10.1f}{'' if many[name] <= allowed else f'  over {allowed:.1f}'}")
    if many[name] > allowed:
        missed.append(name)
sys.exit(f"these grow with the database: {'; '.join(missed)}" if missed else 0)
