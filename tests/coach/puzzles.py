"""Checks 100 random puzzles that are not mates with a search of two million nodes at each of the solver's moves.

Usage: puzzles.py BINARY. The puzzles are fetched as a client would, from a server on loopback.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.request import urlopen

SAMPLE = 100
NODES = 2_000_000
LOSING = -200
TOO_CLOSE = 30
MOST_TOO_CLOSE = 2
MATE = 30_000

BINARY = sys.argv[1]
Json = dict[str, Any]


def sample() -> list[Json]:
    rows = [line.split() for line in Path("src/analysis/puzzle/puzzles.txt").read_text().splitlines()[1:]]
    ids = random.Random(1).sample([row[0] for row in rows if not row[2].isdigit()], SAMPLE)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trapchess.toml").write_text('state_dir = "state"\nserve.limits.requests_per_second = 10000\n')
        command = [BINARY, "serve", "--no-bot", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                url = next(url for line in server.stdout or [] for url in re.findall(r"http://[\d.:]+", line))
                return [json.load(urlopen(f"{url}/api/puzzle/{id}"))["puzzle"] for id in ids]
            finally:
                server.terminate()


def scores(fen: str, moves: list[str], lines: int) -> dict[str, int]:
    """The scores of the best moves, in centipawns."""
    script = f"setoption name MultiPV value {lines}\nposition fen {fen} moves {' '.join(moves)}\ngo nodes {NODES}\n"
    output = subprocess.run([BINARY, "uci"], input=script, capture_output=True, text=True, check=True).stdout
    found = re.findall(r"multipv (\d+) .*score (cp|mate) (-?\d+).* pv (\w+)", output)
    latest = {number: (move, int(value) if kind == "cp" else MATE * (1 if int(value) > 0 else -1)) for number, kind, value, move in found}
    return dict(latest.values())


def faults(puzzle: Json) -> set[str]:
    solution, found = puzzle["solution"], set()
    for ply in range(0, len(solution), 2):
        accepted = [solution[ply], *(puzzle["alternatives"] if ply == len(solution) - 1 else [])]
        best = scores(puzzle["fen"], solution[:ply], len(accepted) + 1)
        # A solution that is not among the lines is at best as good as the last of them.
        own = best.get(solution[ply], min(best.values()))
        if own <= LOSING:
            found.add("losing")
        if any(score >= own - TOO_CLOSE for move, score in best.items() if move not in accepted):
            found.add("too close")
    return found


def main() -> None:
    puzzles = sample()
    with ThreadPoolExecutor(os.cpu_count()) as workers:
        results = dict(zip((puzzle["id"] for puzzle in puzzles), workers.map(faults, puzzles)))
    losing, close = ([id for id, found in results.items() if fault in found] for fault in ("losing", "too close"))
    print(f"Of {len(results)} puzzles, these have a losing solution: {losing}; these refuse a move as good: {close}")
    if losing or len(close) > MOST_TOO_CLOSE:
        sys.exit(f"the targets are no losing solution, and at most {MOST_TOO_CLOSE} that refuse a move as good")


if __name__ == "__main__":
    main()
